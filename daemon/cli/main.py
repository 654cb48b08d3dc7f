"""The command line. Only the module of the command that is run is imported, so it starts fast."""

import sys
from collections.abc import Container
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from draftd.daemon.core.terminal import log_events
from draftd.daemon.service.exits import run_to_exit

COMMANDS = {
    "demo": "Run the real pipeline on sample mail, or on an export. Needs no key and no account.",
    "init": "Set up a mailbox. It asks for whatever no flag gives.",
    "auth": "Sign in to the mailbox again. Needs no browser on this machine.",
    "doctor": "Check the config, the mailbox, the engine, each source and the last pass.",
    "run": "Watch the mailbox and draft replies.",
    "waiting": "List who is still owed a reply, pressing mail first and then the oldest.",
    "log": "List the receipts: what was done with each mail, and why.",
    "why": "Show one receipt, with each sentence beside its source.",
    "report": "Print the morning report, as it stands now.",
    "leads": "Keep leads, and draft their follow-ups.",
    "release": "Show a held text and, once you confirm, save it in Drafts as it stands.",
    "mcp": "Serve your own assistant over standard input and output. It has no tool that sends.",
    "stats": "Show what became of the drafts: the share sent unedited, the times and the cost.",
    "replay": "Show the drafts that past mail would get, beside what you sent. Changes nothing.",
    "learn": "Learn answers and your voice from your past replies. It tells the cost first.",
    "proposals": "List, approve, edit and reject the answers that were learnt.",
    "voice": "Show the guide to how you write, which drafts follow.",
    "forget": "Remove all that is stored of a person.",
    "inspect": "Show how saved mail is read. Uses the config if there is one, and no model.",
    "verify": "Check any text against your docs, sentence by sentence.",
    "eval": "Grade the engine's drafts, and score its triage and verification. Touches no mailbox.",
}
"""The help for each command, by the name of its module. That has the `command`."""


def main() -> None:
    log_events()
    run_to_exit(build_app(sys.argv))


def build_app(wanted: Container[str]) -> typer.Typer:
    """Return the command line with the `wanted` commands loaded, and the others only listed."""
    app = typer.Typer(
        help="Sorts your mail and leaves verified replies in Drafts. It cannot send.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, summary in COMMANDS.items():
        command = import_module(f".{name}", __package__).command if name in wanted else _listed
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command)
    return app


def _listed() -> None:
    """Stand in the help for a command that is not being run."""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"draftd {version('draftd')}")
        raise typer.Exit


def _options(
    cli: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(
            envvar="DRAFTD_CONFIG",
            metavar="FILE",
            help="The config file.",
            show_default="draftd.toml",
        ),
    ] = None,
    instance: Annotated[
        str | None,
        typer.Option(
            envvar="DRAFTD_INSTANCE", metavar="NAME", help="On a server with several mailboxes."
        ),
    ] = None,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    cli.obj = config, instance
