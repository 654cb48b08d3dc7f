"""Takes a command to the mailbox that `--config` or `--instance` names."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from draftd.daemon.exits import run_to_exit
from draftd.daemon.place import Place
from draftd.daemon.server.instance import entered_instance, find_place

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def as_caller(context: typer.Context, work: Callable[[Place], bool]) -> NoReturn:
    """For a command that reads the caller's own files, which a service cannot see."""
    run_to_exit(lambda: work(find_place(*context.obj)))


def must_be_handed_over(place: Place) -> bool:
    return place.is_service and not entered_instance()


def config_if_any(context: typer.Context, place: Place) -> Path | None:
    """For a command that can do without a config, unless one was named."""
    return place.config if any(context.obj) or place.config.exists() else None


def as_daemon(context: typer.Context, work: Callable[[Place], bool]) -> NoReturn:
    """On a server, the command is run again with the service's account, secrets and sandbox."""

    def here_or_there(place: Place) -> bool:
        if must_be_handed_over(place):
            raise SystemExit(place.run(*sys.argv[1:]))
        return work(place)

    as_caller(context, here_or_there)
