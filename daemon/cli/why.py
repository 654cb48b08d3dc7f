"""`draftd why`."""

import json
from typing import Annotated

import typer

from draftd.daemon.cli.common import AsJson, as_daemon
from draftd.daemon.cli.views import show_receipt
from draftd.daemon.config.load import load_config
from draftd.state.receipts import as_record
from draftd.state.store import existing_store


def command(
    cli: typer.Context,
    receipt: Annotated[int, typer.Argument(metavar="ID", help="A number from `draftd log`.")],
    as_json: AsJson = False,
) -> None:
    config = load_config(as_daemon(cli).config)
    with existing_store(config.state.dir) as store:
        found = store.receipts.require(receipt)
    if as_json:
        print(json.dumps(as_record(found)))
    else:
        show_receipt(found, config.owner.timezone)
