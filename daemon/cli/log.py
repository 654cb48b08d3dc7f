"""`draftd log`."""

import json
import sys
from datetime import tzinfo

import typer

from draftd.daemon.cli.common import AsJson, as_daemon
from draftd.daemon.cli.listing import SHOWN_ON_A_TERMINAL, Last, print_lines, tell_of_more
from draftd.daemon.cli.views import marks_of, show_receipts
from draftd.daemon.config.load import load_config
from draftd.state.receipts import Receipt, as_record
from draftd.state.store import existing_store

_HEADER = ("ID", "When", "Person", "Subject", "Action", "Labels", "Reason")


def command(cli: typer.Context, as_json: AsJson = False, last: Last = None) -> None:
    installation = as_daemon(cli)
    config = load_config(installation.config)
    zone = config.owner.timezone
    with existing_store(config.state.dir) as store:
        receipts = store.receipts
        if as_json:
            for receipt in receipts.latest(last):
                print(json.dumps(as_record(receipt)))
        elif not (count := receipts.count()):
            print("No receipts yet. `draftd run --once` makes a first pass.")
        elif not sys.stdout.isatty():
            print_lines(_HEADER, (_cells(each, zone) for each in receipts.latest(last)))
        else:
            show_receipts(list(receipts.latest(last or SHOWN_ON_A_TERMINAL)), zone)
            if not last:
                tell_of_more(count, "receipts", f"{installation.command} log")


def _cells(receipt: Receipt, zone: tzinfo) -> list[str]:
    return [
        str(receipt.id),
        f"{receipt.at.astimezone(zone):%Y-%m-%d %H:%M}",
        receipt.person or "(nobody to answer)",
        receipt.subject or "(no subject)",
        receipt.action,
        ", ".join(marks_of(receipt)),
        receipt.reason,
    ]
