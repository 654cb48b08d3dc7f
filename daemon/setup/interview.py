"""Asks questions. A flag answers one in advance, and without a terminal the default does."""

import getpass
import os
import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from draftd.daemon.config.load import read_text, remedy_for
from draftd.daemon.config.secrets import ENV_FILE, stored_secret, usable_secret
from draftd.daemon.config.values import Address, ConfidentialUrl
from draftd.errors import SetupError
from draftd.printable import printable
from draftd.providers.evidence.docs.files import DocsRoot

T = TypeVar("T")


def say(text: str) -> None:
    print(printable(text), flush=True)


def as_a(kind: Any) -> Callable[[str], Any]:
    """Return a reader for one of the config's kinds of value."""

    def read(text: str) -> Any:
        try:
            return TypeAdapter(kind).validate_python(text)
        except ValidationError as error:
            remedy = remedy_for(error.errors()[0])
            raise SetupError(f'"{text}" will not do', remedy=remedy) from None

    return read


class Interview:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        self.flags = flags
        self.is_attended = sys.stdin.isatty()

    def ask(
        self,
        flag: str | None,
        question: str,
        read: Callable[[str], T],
        default: str | None = None,
        *,
        hidden: bool = False,
    ) -> T:
        """Ask until `read` takes the answer without raising a `SetupError`.

        Only the question's last line is the prompt. The lines above it explain.
        """
        if flag and self.flags.get(flag) is not None:
            return read(str(self.flags[flag]))
        *explanation, question = question.split("\n")
        if self.is_attended:
            prompt = f"{question} [{default}]: " if default else f"{question}: "
            for line in explanation:
                say(line)
            while True:
                try:
                    return read(_typed(printable(prompt), hidden=hidden) or default or "")
                except SetupError as error:
                    say(str(error))
        # A script's input may be its own next lines, so it is read only where no flag could do.
        if default is None and flag:
            raise SetupError(
                f'"{question}" has no answer', remedy=f"give --{flag.replace('_', '-')}"
            )
        return read(sys.stdin.readline().strip() if default is None else default)

    def given(self, flag: str, read: Callable[[str], T]) -> T | None:
        return None if self.flags.get(flag) is None else read(self.flags[flag])

    def confirm(self, flag: str | None, question: str, *, default: bool) -> bool:
        return self.ask(flag, f"{question} (y/n)", _yes_or_no, "y" if default else "n")

    def choose(self, flag: str, question: str, choices: Mapping[str, str]) -> str:
        """Ask for a choice, by its name or its number. The first is the default."""
        names = {str(n): name for n, name in enumerate(choices, 1)}

        def read(text: str) -> str:
            if (name := names.get(text, text.lower())) not in choices:
                raise SetupError(f'"{text}" is no choice', remedy=f"give {' or '.join(choices)}")
            return name

        listed = [f"  {number}. {name}: {choices[name]}" for number, name in names.items()]
        return self.ask(flag, "\n".join(["", *listed, question]), read, names["1"])

    def ask_secret(self, flag: str, question: str, read: Callable[[str], T]) -> T:
        """Ask for a secret. Its flag names a file, since anyone can see a command's arguments."""
        if file := self.flags.get(flag):
            return read(read_text(Path(file), remedy="check the path").strip("\r\n"))
        return self.ask(flag, f"{question} (not shown)", read, hidden=True)

    def confirm_overwrite(self, what: str) -> None:
        if not self.confirm("overwrite", f"{what} exists.\nReplace it?", default=False):
            raise SetupError(
                f"{what} exists, and nothing was changed", remedy="give --overwrite to replace it"
            )


def _typed(prompt: str, *, hidden: bool) -> str:
    import readline  # noqa: F401 (importing it gives `input` its line editing)

    try:
        return getpass.getpass(prompt) if hidden else input(prompt).strip()
    except EOFError:
        raise KeyboardInterrupt from None


def _yes_or_no(text: str) -> bool:
    try:
        return TypeAdapter(bool).validate_python(text)
    except ValidationError:
        raise SetupError(f'"{text}" is no answer', remedy="type y or n") from None


def existing_path(text: str) -> Path:
    """Read a path. One that is dragged into a terminal comes in quotes, or with escaped spaces."""
    typed = os.path.expanduser(text.strip("'\"").replace("\\ ", " "))  # noqa: PTH111
    if not typed or not os.path.exists(typed):  # noqa: PTH110 (Path's raises on a long name)
        raise SetupError(f'There is nothing at "{text}"', remedy="give a path on this machine")
    return Path(os.path.abspath(typed))  # noqa: PTH100 (Path's keeps "..")


def docs_place(text: str) -> Path | str | None:
    if not text:
        return None
    if "://" in text:
        return str(as_a(ConfidentialUrl)(text))
    root = DocsRoot(existing_path(text))
    root.check()
    if next(root.files(), None) is None:
        raise SetupError(
            f"{root.path} holds no docs",
            remedy="name a folder of .md, .html or .rst files, or a PDF, Word, CSV or zip file",
        )
    return root.path


def address_list(text: str) -> list[str]:
    return [as_a(Address)(each) for each in re.split(r"[\s,;]+", text.strip(" ,;"))]


def ask_for_secret(
    interview: Interview, name: str, flag: str, question: str, folder: Path | None
) -> str:
    """Ask for a secret. With a config's `folder`, offer first one that is already at hand."""
    if folder and not interview.flags.get(flag):
        if from_environment := os.environ.get(name):
            return usable_secret(name, from_environment)
        offer = f"{folder / ENV_FILE} has {name}.\nUse that?"
        if (stored := stored_secret(name, folder)) and interview.confirm(None, offer, default=True):
            return usable_secret(name, stored)
    return interview.ask_secret(flag, question, partial(_typed_secret, name))


def _typed_secret(name: str, text: str) -> str:
    if not text.strip():
        raise SetupError("That was empty", remedy="paste it, then press Enter")
    return usable_secret(name, text)
