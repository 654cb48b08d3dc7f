"""Takes past mail through the path as of the moment it came, and shows that on one HTML page."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import cast

from jinja2 import Environment, PackageLoader, StrictUndefined

from draftd.daemon.config.schema import Config, DraftSettings
from draftd.daemon.core.company_mail import CLOCK_SKEW, CompanyMail, read_own_mail, sent_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.plan import failed
from draftd.daemon.core.terminal import progress
from draftd.daemon.inbox.mail import ParsedMail, parse_mail, plan_mail
from draftd.daemon.reading.own_mail import is_own_mail
from draftd.errors import MessageFault, message_fault_text
from draftd.printable import printable, shortened
from draftd.providers.mail.attachments import FileChoice
from draftd.providers.mail.mailbox import Alias, MailboxReader, RawMail
from draftd.providers.overlap import run_together
from draftd.state.handled import Message
from draftd.state.receipts import Receipt
from draftd.state.store import Store, blank_store
from draftd.usage import cost_of

_CHARACTERS = 5_000


@dataclass(frozen=True)
class Replayed:
    message: Message
    receipt: Receipt
    reply: CompanyMail | None
    """What the owner really sent."""


@dataclass(frozen=True)
class _AsItWas:
    """The mailbox as it was before a mail came, with only the methods that the path calls."""

    context: Context
    message: Message

    def sent_to(self, address: str, since: datetime) -> list[RawMail]:
        return self._earlier(self.context.mailbox.sent_to(address, since))

    def copied_to(self, address: str, since: datetime) -> list[RawMail]:
        return self._earlier(self.context.mailbox.copied_to(address, since))

    def fetch_with_files(self, ref: str, is_wanted: FileChoice) -> bytes | None:
        return self.context.mailbox.fetch_with_files(ref, is_wanted)

    def find_sent(self, message_id: str) -> RawMail | None:
        return self.context.mailbox.find_sent(message_id)

    def _earlier(self, found: list[RawMail]) -> list[RawMail]:
        return [
            each
            for each in found
            if each.arrived < self.message.arrived
            # With clocks that disagree, an answer can seem older than its question.
            and self.message.message_id not in read_own_mail(each, self.context.config).references
        ]

    def drafts_to(self, address: str) -> list[RawMail]:
        return []

    def aliases(self) -> list[Alias]:
        return self.context.aliases


def past_mail(since: datetime, limit: int, context: Context) -> list[ParsedMail]:
    """Return mail that a model would see, oldest first, as if nothing had been done with it."""
    found: dict[str, ParsedMail] = {}
    for stored in context.mailbox.received_since(since):
        with suppress(MessageFault):
            parsed = parse_mail(replace(stored, labels=frozenset(), answered=False), context)
            message = parsed.message
            is_forgotten = context.store.forgotten.covers(message.person, message.arrived)
            if not (parsed.mail.screened or is_own_mail(stored.raw) or is_forgotten):
                found.setdefault(message.key, parsed)
        if len(found) >= limit:
            break
    return sorted(found.values(), key=lambda parsed: parsed.message.arrived)


def rerun(mails: Sequence[ParsedMail], context: Context, into: list[Replayed]) -> None:
    """Replay mail. What was replayed before an error is kept, since it is paid for."""
    with blank_store() as store:
        replayed = {parsed.message.key for parsed in mails}
        corrections = context.store.corrections.latest()[::-1]
        for correction in (each for each in corrections if each.key not in replayed):
            store.corrections.put(correction)
        store.voice.put(context.store.voice.get())

        def replay(parsed: ParsedMail) -> None:
            receipt = _receipt(parsed, _as_of(parsed.message, store, context))
            receipt = replace(receipt, calls=context.meter.calls)
            context.meter.reset()
            if own := context.store.corrections.get(parsed.message.key):
                store.corrections.put(own)
            store.handled.put(parsed.message, needs_owner=False)
            into.append(Replayed(parsed.message, receipt, _reply_to(parsed.message, context)))

        turns = (
            (each.message.person, partial(replay, each)) for each in progress(mails, "Replaying")
        )
        run_together(turns, context.config.model.lanes)


def _as_of(message: Message, store: Store, context: Context) -> Context:
    return replace(
        context,
        # A new user may well have drafts off until this has convinced them.
        config=context.config.model_copy(update={"drafts": DraftSettings()}),
        mailbox=cast(MailboxReader, _AsItWas(context, message)),
        store=store,
        calendars=None,  # which no longer shows what was free then
        load_engine=lambda: context.engine,
        now=lambda: message.arrived,
    )


def _receipt(parsed: ParsedMail, context: Context) -> Receipt:
    try:
        return plan_mail(parsed, (), context).receipt
    except Exception as error:
        return failed(message_fault_text(error)).receipt_about(parsed.message, context.now())


def _reply_to(message: Message, context: Context) -> CompanyMail | None:
    sent = sent_to(message.person, message.arrived - CLOCK_SKEW, context) if message.person else []
    direct = (mail for mail in sent if message.message_id in mail.references[-1:])
    in_thread = (mail for mail in sent if message.message_id in mail.references)
    fresh = (mail for mail in sent if not mail.references and mail.at >= message.arrived)
    return next(direct, None) or next(in_thread, None) or next(fresh, None)


def as_page(replayed: Sequence[Replayed], days: int, caveats: Sequence[str], config: Config) -> str:
    """Return the replay as a page that loads nothing and runs nothing."""
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = _text
    # Newest first, but what can be compared before what cannot.
    ordered = sorted(replayed, key=lambda it: (bool(it.reply), it.message.arrived), reverse=True)
    drafted = [each for each in ordered if each.receipt.action == "drafted"]
    rest = [each for each in ordered if each.receipt.action != "drafted"]
    return environment.get_template("replay.html").render(
        days=days,
        caveats=caveats,
        engine=config.model.engine,
        zone=config.owner.timezone,
        drafted=drafted,
        left=[each for each in rest if each.receipt.category != "noise"],
        noise=[each for each in rest if each.receipt.category == "noise"],
        cost=cost_of([call for each in replayed for call in each.receipt.calls]),
    )


def _text(text: str, characters: int = _CHARACTERS) -> str:
    return shortened(printable(text).strip(), characters)
