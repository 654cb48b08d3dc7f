"""`draftd doctor`."""

from rich.console import Console
from rich.text import Text

from draftd.daemon.cli.views import plain
from draftd.daemon.exits import BAD_SETUP
from draftd.daemon.parts import utc_now
from draftd.daemon.place import Place
from draftd.daemon.setup.doctor import Doctor
from draftd.errors import SetupError
from draftd.findings import Grade

_COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAILED: "bold red"}


def show_findings(place: Place) -> bool:
    console, doctor = Console(soft_wrap=True), Doctor(place, utc_now())
    for finding in doctor.findings():
        grade = (f"{finding.grade:9}", _COLOURS[finding.grade])
        console.print(Text.assemble(grade, (f"{finding.topic:12}", "bold"), plain(finding.text)))
    if any(isinstance(fault, SetupError) for fault in doctor.faults):
        raise SystemExit(BAD_SETUP)
    return not doctor.faults
