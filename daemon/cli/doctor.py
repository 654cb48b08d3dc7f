"""`draftd doctor`."""

from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from draftd.daemon.cli.common import as_daemon, exit_unless
from draftd.daemon.cli.views import plain
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.service.exits import BAD_SETUP
from draftd.daemon.setup.doctor import Doctor
from draftd.errors import SetupError
from draftd.findings import Finding, Severity

_COLOURS = {Severity.OK: "green", Severity.WARNING: "yellow", Severity.FAILED: "bold red"}


def command(
    cli: typer.Context,
    live: Annotated[
        bool,
        typer.Option(
            "--live", help="Prove the account and the model on a test mail, which is removed again."
        ),
    ] = False,
) -> None:
    installation = as_daemon(cli)
    if live:
        from draftd.daemon.setup.live import live_findings

        shown = list(
            map(_shown, live_findings(load_config(installation.config), installation.folder))
        )
        exit_unless(all(each.severity is not Severity.FAILED for each in shown))
        return
    doctor = Doctor(installation, utc_now())
    for finding in doctor.findings():
        _shown(finding)
    if any(isinstance(fault, SetupError) for fault in doctor.faults):
        raise SystemExit(BAD_SETUP)
    exit_unless(not doctor.faults)


def _shown(finding: Finding) -> Finding:
    severity, topic = (
        (f"{finding.severity:9}", _COLOURS[finding.severity]),
        (f"{finding.topic:12}", "bold"),
    )
    Console(soft_wrap=True).print(Text.assemble(severity, topic, plain(finding.text)))
    return finding
