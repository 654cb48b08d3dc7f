"""What the commands share: their common options, and finding the mailbox that they are for."""

import sys
from typing import Annotated

import typer

from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config
from draftd.daemon.service.exits import FAILED
from draftd.daemon.service.installation import Installation, entered_instance, find_installation

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Days = Annotated[int, typer.Option(min=1, max=36_500, metavar="N", help="How far back to look.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def as_caller(cli: typer.Context) -> Installation:
    """Find the installation, for a command that reads the caller's own files."""
    return find_installation(*cli.obj)


def as_daemon(cli: typer.Context) -> Installation:
    """Find the installation. On a server, run the command again as the service does, and exit."""
    if must_be_handed_over(installation := as_caller(cli)):
        raise SystemExit(installation.run(*sys.argv[1:]))
    return installation


def must_be_handed_over(installation: Installation) -> bool:
    return installation.is_service and not entered_instance()


def config_if_any(cli: typer.Context, installation: Installation) -> Config | None:
    """Load the config for a command that can do without one, unless one was named."""
    return (
        load_config(installation.config) if any(cli.obj) or installation.config.exists() else None
    )


def exit_unless(went_well: object) -> None:
    if not went_well:
        raise SystemExit(FAILED)
