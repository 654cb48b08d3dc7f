"""Takes a command to the mailbox that `--config` or `--instance` names."""

import sys
from collections.abc import Callable
from typing import NoReturn

import typer

from draftd.daemon.exits import run_to_exit
from draftd.daemon.place import Place
from draftd.daemon.server.instance import entered_instance, find_place


def as_caller(context: typer.Context, work: Callable[[Place], bool]) -> NoReturn:
    """For a command that reads the caller's own files, which a service cannot see."""
    run_to_exit(lambda: work(find_place(*context.obj)))


def as_daemon(context: typer.Context, work: Callable[[Place], bool]) -> NoReturn:
    """On a server, the command is run again with the service's account, secrets and sandbox."""

    def here_or_there(place: Place) -> bool:
        if place.is_service and not entered_instance():
            raise SystemExit(place.run(*sys.argv[1:]))
        return work(place)

    as_caller(context, here_or_there)
