"""`draftd release`. It is a command and never a tool, so that only the owner can lift a guard."""

from typing import Annotated

import typer

from draftd.daemon.cli.common import Yes, as_daemon, exit_unless
from draftd.daemon.cli.views import show_receipt
from draftd.daemon.config.load import load_config
from draftd.daemon.core.company_mail import sent_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.terminal import confirmed
from draftd.daemon.service.exits import FAILED
from draftd.daemon.service.supplied import release_of, supplied
from draftd.daemon.wiring.context import open_applier
from draftd.errors import DraftdError
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Receipt
from draftd.state.store import Store


def command(
    cli: typer.Context,
    receipt_id: Annotated[int, typer.Argument(metavar="ID", help="The receipt of a held draft.")],
    yes: Yes = False,
) -> None:
    installation = as_daemon(cli)
    config, key = load_config(installation.config), IdempotencyKey(f"release {receipt_id}")
    with open_applier(config, installation.folder) as applier:
        context = applier.context
        held = _held(receipt_id, key, context.store)
        show_receipt(held, config.owner.timezone)
        for news in _since(held, context):
            print(f"Mind that {news}.")
        if not (yes or confirmed(f"Save this to {held.person} in Drafts, as it stands?")):
            print("Nothing was saved.")
            raise SystemExit(FAILED)
        body = supplied(held.draft or "", held.attachments, context)
        receipt = applier.submit(lambda: release_of(held, body, context), key)
    is_saved = receipt.action is Action.DRAFTED
    print(
        f"It is in Drafts (receipt {receipt.id})." if is_saved else f"Not saved: {receipt.reason}."
    )
    exit_unless(is_saved)


def _since(held: Receipt, context: Context) -> list[str]:
    """Say what the guards would catch now, since a release lifts them."""
    person = held.person or ""
    news = {
        "a draft to them is already waiting": context.mailbox.drafts_to(person),
        "you have written to them since": sent_to(person, held.at, context),
        "they have written since": any(
            each.arrived > held.at for each in context.store.handled.written_by(person)
        ),
    }
    return [text for text, applies in news.items() if applies]


def _held(receipt_id: int, key: IdempotencyKey, store: Store) -> Receipt:
    held = store.receipts.require(receipt_id)
    if held.action is not Action.HELD or not held.draft:
        raise DraftdError(
            f"Receipt {receipt_id} holds no text", remedy="`draftd log` shows those that are held"
        )
    if earlier := store.idempotency_keys.get(key.key):
        raise DraftdError("It has been released already", remedy=f"see receipt {earlier[1]}")
    return held
