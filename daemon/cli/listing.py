"""Long lists: a table of the latest on a terminal, and one line for each record in a pipe."""

import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from draftd.printable import one_line

SHOWN_ON_A_TERMINAL = 20

Last = Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the latest N.")]


def print_lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a line for each row. Tabs part its cells, which hold neither a tab nor a line break."""
    print(*header, sep="\t")
    sys.stdout.writelines("\t".join(map(_cell, row)) + "\n" for row in rows)


def tell_of_more(count: int, plural: str, command: str) -> None:
    """Say how to get what a terminal was not shown, if there is any."""
    if count > SHOWN_ON_A_TERMINAL:
        print(
            f"These are the latest {SHOWN_ON_A_TERMINAL} of {count:,} {plural}. "
            f"`{command} --last N` shows more, and `{command} | less` all."
        )


def _cell(text: str) -> str:
    return text if text.isascii() and text.isprintable() else one_line(text)
