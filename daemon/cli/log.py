"""`draftd log`."""

import json
from typing import Annotated

import typer

from draftd.daemon.cli.common import AsJson, as_daemon
from draftd.daemon.cli.views import show_receipts
from draftd.daemon.config.load import load_config
from draftd.state.receipts import as_record
from draftd.state.store import existing_store


def command(
    cli: typer.Context,
    as_json: AsJson = False,
    last: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the latest N.")
    ] = None,
) -> None:
    config = load_config(as_daemon(cli).config)
    with existing_store(config.state.dir) as store:
        receipts = list(store.receipts.latest(last))
    if as_json:
        for receipt in receipts:
            print(json.dumps(as_record(receipt)))
    elif receipts:
        show_receipts(receipts, config.owner.timezone)
    else:
        print("No receipts yet. `draftd run --once` makes a first pass.")
