"""Removes mail text after `state.keep_days`. What was decided, and on which passages, stays."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import takewhile

from draftd.daemon.config.schema import Config
from draftd.daemon.leads.book import awaits_a_follow_up
from draftd.providers.evidence.source import PassageKind
from draftd.state.receipts import Asked, Receipt, Said
from draftd.state.store import Store

EXPIRED = "(expired)"
_BATCH = 200
_NOBODYS_WORDS = (PassageKind.PUBLIC, PassageKind.CODE)


def expire(store: Store, config: Config, now: datetime) -> None:
    before = now - timedelta(days=config.state.keep_days)
    store.own_answers.remove_before(before)
    while old := _next_to_expire(store, before):
        with store.transaction():
            for receipt in old:
                remove_text(receipt, store)
            store.upkeep.note_expired(old[-1].id)
    last_upkeep = store.upkeep.status().done_at
    if last_upkeep is None or config.day_of(last_upkeep) != config.day_of(now):
        _expire_notes(store, config.day_of(before))


def remove_text(receipt: Receipt, store: Store) -> None:
    """From the receipt, and from its mail and its draft."""
    store.receipts.rewrite(_without_text(receipt))
    message, latest = store.handled.get(receipt.key), store.receipts.latest_for(receipt.key)
    if message and latest and latest.id == receipt.id:  # or a later decision stored it anew
        store.handled.rewrite(replace(message, text="", quoted="", attachments=(), bot_answers=()))
    for draft in store.drafts.to(receipt.person or ""):
        if draft.receipt == receipt.id and draft.outreach:
            store.drafts.put(replace(draft, outreach=EXPIRED))


def _next_to_expire(store: Store, before: datetime) -> list[Receipt]:
    receipts = store.receipts.after(store.upkeep.status().expired_through, _BATCH)
    return list(takewhile(lambda receipt: receipt.at < before, receipts))


def _expire_notes(store: Store, before: date) -> None:
    """Remove the words that were copied from leads' mail, except what a follow-up still needs."""
    with store.transaction():
        for lead in store.leads.with_their_words_from(before):
            theirs = [note for note in lead.notes if note.is_theirs]
            needed = theirs[-1:] if awaits_a_follow_up(lead, store) else []
            old = [note for note in theirs if note.day and note.day <= before]
            notes = (note for note in lead.notes if note not in old or note in needed)
            store.leads.put(replace(lead, notes=tuple(notes)))


def _without_text(receipt: Receipt) -> Receipt:
    """A waiting draft is still kept true by the passages that it cites."""
    return replace(
        receipt,
        category_reason=receipt.category_reason and EXPIRED,
        instruction="",
        questions=tuple(
            Asked(EXPIRED, answered=each.answered or None) for each in receipt.questions
        ),
        sentences=tuple(filter(None, map(_as_its_sources, receipt.sentences))),
        struck=(),
        bot_errors=(),
        look_ups=(),
        searches=(),
        draft=None,
    )


def _as_its_sources(said: Said) -> Said | None:
    sources = tuple(each for each in said.sources if each.kind in _NOBODYS_WORDS)
    return Said(" ".join(each.text for each in sources), sources) if sources else None
