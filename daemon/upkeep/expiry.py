"""Removes mail text after `state.keep_days`. What was decided, and on which passages, stays."""

from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from draftd.providers.evidence.source import PassageKind
from draftd.state.receipts import Asked, Receipt, Said
from draftd.state.store import Store

EXPIRED = "(expired)"
_BATCH = 200
_NOBODYS_WORDS = (PassageKind.PUBLIC, PassageKind.CODE)


def expire(store: Store, before: datetime) -> None:
    store.own_answers.remove_before(before)
    while old := _next_to_expire(store, before):
        with store.transaction():
            for receipt in old:
                remove_text(receipt, store)
            store.status.set(expired_through=old[-1].id)


def remove_text(receipt: Receipt, store: Store) -> None:
    """Remove the text from a receipt, and from its mail and its draft."""
    store.receipts.rewrite(_without_text(receipt))
    message, latest = store.handled.get(receipt.key), store.receipts.latest_for(receipt.key)
    if message and latest and latest.id == receipt.id:  # or a later decision stored it anew
        store.handled.rewrite(replace(message, text="", quoted="", attachments=(), bot_answers=()))
    for draft in store.drafts.to(receipt.person or ""):
        if draft.receipt == receipt.id and draft.outreach:
            store.drafts.put(replace(draft, outreach=EXPIRED))


def _next_to_expire(store: Store, before: datetime) -> list[Receipt]:
    receipts = store.receipts.after(store.status.get().expired_through, _BATCH)
    return list(takewhile(lambda receipt: receipt.at < before, receipts))


def _without_text(receipt: Receipt) -> Receipt:
    """Return a receipt with only its sources, by which a waiting draft is still kept true."""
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
