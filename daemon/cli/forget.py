"""`draftd forget`."""

from typing import Annotated

import typer

from draftd.daemon.cli.common import Yes, as_daemon, exit_unless
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.core.terminal import confirmed
from draftd.daemon.reading import addresses
from draftd.daemon.reading.company import Company
from draftd.daemon.service.exits import FAILED
from draftd.daemon.upkeep.privacy import forget, holdings_of
from draftd.errors import DraftdError
from draftd.state.store import open_store


def command(
    cli: typer.Context,
    typed: Annotated[str, typer.Argument(metavar="ADDRESS")],
    yes: Yes = False,
) -> None:
    config = load_config(as_daemon(cli).config)
    match addresses.in_text(typed):
        case [person] if person and not Company(config.identity).is_owner(person.address):
            address = person.address
        case _:
            raise DraftdError(
                f'"{typed}" is not the address of one other person',
                remedy="give one such as noor@bakery.example",
            )
    with open_store(config.state.dir) as store:
        held = ", ".join(f"{name} {n}" for name, n in holdings_of(address, store, config).items())
        print(f"Stored under {address}: {held or 'nothing, so check the spelling'}.", flush=True)
        if not (yes or confirmed("Remove that, and every mention elsewhere, for good?")):
            print("Nothing was removed.")
            raise SystemExit(FAILED)
        left = forget(address, store, config, utc_now())
    print("Forgotten." if held else "Any mention was removed.", end=" ")
    print("Their mail, and any draft to them, is still in your mailbox.")
    for file in left:
        print(f"{file} still has that address. Edit or delete it.")
    exit_unless(not left)
