"""The commands that put the verifier and the engine to the test."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from draftd.daemon.cli.context import (
    AsJson,
    as_caller,
    as_daemon,
    config_if_any,
    must_be_handed_over,
)
from draftd.daemon.place import Place

app = typer.Typer()


class Format(StrEnum):
    CLAIMS = "claims"
    TEXT = "text"
    MAIL = "mail"


@app.command()
def verify(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A text file, a saved draft (.eml) or claims (.jsonl). If none: standard input.",
            readable=False,
        ),
    ] = None,
    as_json: AsJson = False,
    format_: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="If draftd's guess is wrong."),
    ] = None,
) -> None:
    """Check any text against your docs, sentence by sentence."""
    from draftd.daemon.cli.verify import show_verification
    from draftd.daemon.cli.verify_input import read_input

    def work(place: Place) -> bool:
        data, guess = read_input(file, as_json=as_json)
        if must_be_handed_over(place):  # the service cannot see the caller's files
            flags = ["--json"] if as_json else []
            raise SystemExit(
                place.run("verify", f"--format={format_ or guess}", *flags, given=data)
            )
        config = config_if_any(context, place)
        return show_verification(data, format_ or guess, config, as_json=as_json)

    as_caller(context, work)


@app.command("eval")
def evaluate(
    context: typer.Context,
    sets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SET]...",
            help='A .jsonl or .eml file, a folder of them, or the built-in "report" or "tune".',
            show_default="report",
            readable=False,
        ),
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(help="The docs to answer from. If unset: the set's, else yours.")
    ] = None,
    first: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the first N cases of each kind.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Grade the engine's drafts, and score its triage and verification. Touches no mailbox."""
    from draftd.daemon.cli.evaluate import show_scores

    def work(place: Place) -> bool:
        config = config_if_any(context, place)
        return show_scores(sets or [Path("report")], config, docs, first, as_json=as_json)

    as_daemon(context, work)
