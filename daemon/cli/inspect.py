"""`draftd inspect`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from draftd.daemon.cli.common import AsJson, as_caller, config_if_any, exit_unless
from draftd.daemon.cli.views import facts
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import FAILS_DMARC, TOO_LONG, Identity, Screen
from draftd.errors import MessageFault
from draftd.providers.mail.files import read_message


def command(
    cli: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)],
    as_json: AsJson = False,
) -> None:
    config = config_if_any(cli, as_caller(cli))
    identity = config.identity if config else Identity()
    went_well = True
    for file in files:
        found = {"file": str(file), **_inspect(file, identity)}
        went_well &= "error" not in found
        if as_json:
            print(json.dumps(found))
        else:
            rows = [
                (name, ", ".join(v) if isinstance(v, tuple) else v) for name, v in found.items()
            ]
            Console().print(facts(rows), "")
    exit_unless(went_well)


def _inspect(file: Path, identity: Identity) -> dict[str, Any]:
    try:
        raw, is_cut = read_message(file)
        mail = read(raw, identity)
    except OSError as error:
        return {"error": f"It cannot be read ({error.strerror}); name a saved mail (.eml)."}
    except MessageFault as fault:
        return {"error": str(fault)}
    screened = mail.screened
    is_machine = screened and screened.kind not in (Screen.OWN, Screen.IGNORED)
    return {
        "person": mail.person.address if mail.person else None,
        "doubt": mail.doubt,
        "route": mail.route,
        "subject": mail.subject,
        "machine": screened.reason if screened and is_machine else None,
        "left_alone": screened.reason if screened and not is_machine else None,
        "warning": TOO_LONG if is_cut or mail.is_cut else FAILS_DMARC if mail.fails_dmarc else None,
        "attachments": mail.attachments,
        "text": mail.text,
    }
