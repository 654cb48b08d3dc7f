"""`draftd doctor`."""

import typer
from rich.console import Console
from rich.text import Text

from draftd.daemon.cli.common import as_daemon, exit_unless
from draftd.daemon.cli.views import plain
from draftd.daemon.core.context import utc_now
from draftd.daemon.service.exits import BAD_SETUP
from draftd.daemon.setup.doctor import Doctor
from draftd.errors import SetupError
from draftd.findings import Severity

_COLOURS = {Severity.OK: "green", Severity.WARNING: "yellow", Severity.FAILED: "bold red"}


def command(cli: typer.Context) -> None:
    console, doctor = Console(soft_wrap=True), Doctor(as_daemon(cli), utc_now())
    for finding in doctor.findings():
        severity = (f"{finding.severity:9}", _COLOURS[finding.severity])
        console.print(Text.assemble(severity, (f"{finding.topic:12}", "bold"), plain(finding.text)))
    if any(isinstance(fault, SetupError) for fault in doctor.faults):
        raise SystemExit(BAD_SETUP)
    exit_unless(not doctor.faults)
