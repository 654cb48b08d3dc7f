"""Finds the owner's own replies to customers, each with the question that it answered."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import getaddresses

from draftd.daemon.core.company_mail import CompanyMail, read_own_mail
from draftd.daemon.core.context import Context
from draftd.daemon.core.terminal import progress
from draftd.daemon.reading.company import Company, matches
from draftd.daemon.reading.headers import parties
from draftd.daemon.reading.mime import parse
from draftd.daemon.reading.read import read
from draftd.daemon.reading.subjects import FORWARD, is_a_reply
from draftd.errors import MessageFault, unless_refused
from draftd.evidence import version_of
from draftd.providers.mail.headers import headers_of
from draftd.state.drafts import DraftStatus
from draftd.state.journal import IdempotencyKey

_QUESTION_CHARACTERS = 1_500
_REPLY_CHARACTERS = 4_000
_ASKED_WITHIN = timedelta(days=60)


@dataclass(frozen=True)
class Exchange:
    person: str
    name: str
    asked: str
    reply: str
    at: datetime
    keys: tuple[IdempotencyKey, ...]
    """What marks it as learnt: its ref, and its Message-ID in case the ref changes."""


def exchanges_since(
    since: datetime, limit: int, context: Context, *, only_new: bool
) -> list[Exchange]:
    """Return the latest exchanges, oldest first. `only_new` passes over those already learnt."""
    found: dict[IdempotencyKey, Exchange] = {}
    used = context.store.idempotency_keys
    refs = [
        ref
        for ref in context.mailbox.changes(None, since).sent
        if not (only_new and used.get(_key(ref).key))
    ]
    for ref in progress(refs[::-1], "Reading your replies"):
        with unless_refused("read a sent mail"):
            exchange = exchange_at(ref, context)
            if exchange and not (only_new and is_learnt(exchange, context)):
                found.setdefault(exchange.keys[-1], exchange)
        if len(found) >= limit:
            break
    return sorted(found.values(), key=lambda each: each.at)


def is_learnt(exchange: Exchange, context: Context) -> bool:
    return any(context.store.idempotency_keys.get(each.key) for each in exchange.keys)


def exchange_at(ref: str, context: Context) -> Exchange | None:
    """Return the exchange that a sent mail ends, if it is a reply in the owner's own words."""
    if (stored := context.mailbox.fetch(ref)) is None:
        return None
    sent, identity = read_own_mail(stored, context.config), context.identity
    to = getaddresses([str(headers_of(stored.raw).get("To", ""))])
    outsiders = sorted(filter(Company(identity).is_outsider, sent.readers))
    person = next((address.lower() for _, address in to if address.lower() in outsiders), None)
    is_reply = (sent.references or is_a_reply(sent.subject)) and not FORWARD.match(sent.subject)
    is_served = not identity.only_to or matches(sent.sender, identity.only_to)
    if not person or not sent.text or not is_reply or not is_served or sent.is_auto_reply:
        return None
    drafts = context.store.drafts.to(person)
    is_ours = any(
        d.status is DraftStatus.SENT and not d.is_steered and d.reply and d.reply.ref == ref
        for d in drafts
    )
    if (
        is_ours
        or matches(person, identity.ignore)
        or context.store.forgotten.covers(person, sent.at)
    ):
        return None
    name = next(
        (party.name for party in parties(parse(stored.raw), "to") if party.address == person), ""
    )
    asked = f"{sent.subject}\n{_question(sent, person, context)}"[:_QUESTION_CHARACTERS]
    keys = tuple(map(_key, filter(None, [ref, sent.message_id])))
    return Exchange(person, name, asked, sent.text[:_REPLY_CHARACTERS], sent.at, keys)


def _question(sent: CompanyMail, person: str, context: Context) -> str:
    """Return their words: as stored, or as the reply quotes them, or else from the mailbox."""
    if known := [
        each.text for each in context.store.handled.with_ids(sent.references[-1:]) if each.text
    ]:
        return known[-1]
    if quoted := sent.whole.rpartition(sent.text.splitlines()[-1])[2].strip():
        return re.sub(r"(?m)^[> ]+", "", quoted)
    for stored in context.mailbox.answers_from(person, {}, sent.at - _ASKED_WITHIN):
        with suppress(MessageFault):
            if (mail := read(stored.raw, context.identity)).message_id in sent.references[
                -1:
            ] and not mail.screened:
                return mail.text
    return ""


def _key(name: str) -> IdempotencyKey:
    return IdempotencyKey(f"learnt {version_of(name)}")


def has_a_name_from(names: str, text: str) -> bool:
    """Tell whether a text has one of the capitalised words in `names`."""
    return not set(re.findall(r"\b[A-Z]\w{2,}", names)).isdisjoint(re.findall(r"\w+", text))
