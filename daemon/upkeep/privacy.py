"""Removes stored text: all of it once it is old, and all of one person when they are forgotten."""

import mmap
import re
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from draftd.daemon.apply.outside import remove_answers
from draftd.daemon.config.schema import Config
from draftd.daemon.core.plan import Outcome
from draftd.daemon.core.saved_answers import answers_matching
from draftd.evidence import PassageKind
from draftd.state.forgotten import mentions_of
from draftd.state.handled import Message
from draftd.state.receipts import EXPIRED, Asked, Origin, Reason, Receipt, Said
from draftd.state.store import DATABASE_NAME, INDEX_NAME, Store

_BATCH = 200
_NOBODYS_WORDS = (PassageKind.PUBLIC, PassageKind.CODE, PassageKind.CALENDAR)


def expire(store: Store, before: datetime) -> None:
    store.proposals.remove_verbatim_before(before)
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
        unread=(),
        before=None,
        draft=None,
    )


def _as_its_sources(said: Said) -> Said | None:
    sources = tuple(each for each in said.sources if each.kind in _NOBODYS_WORDS)
    return Said(" ".join(each.text for each in sources), sources) if sources else None


def holdings_of(address: str, store: Store, config: Config) -> dict[str, int]:
    """Count each kind of record that is stored of a person, if there is any."""
    counts = {
        "mails": len(store.handled.written_by(address)),
        "receipts": store.receipts.count_for(address),
        "drafts": len(store.drafts.to(address)),
        "leads": int(store.leads.at(address) is not None),
        "saved answers": len(answers_matching(mentions_of(address), config)),
    }
    return {name: count for name, count in counts.items() if count}


def forget(address: str, store: Store, config: Config, now: datetime) -> list[Path]:
    """Remove a person, and return the files of the owner's in the state folder that name them."""
    with store.lock("pass"), store.lock("round"), store.lock("apply"):
        if answers := answers_matching(mentions_of(address), config):
            remove_answers(answers, config)
            (config.state.dir / INDEX_NAME).unlink(missing_ok=True)
        with store.transaction():
            for message in _probably_theirs(address, store):
                for receipt in store.receipts.for_key(message.key):
                    remove_text(replace(receipt, subject=""), store)
                store.handled.rewrite(
                    replace(store.handled.get(message.key) or message, subject="", name="")
                )
            store.forgotten.add(address, now, store.leads.stopped(address))
            outcome = Outcome(Reason.FORGOTTEN, "all that was stored of one person was removed")
            store.receipts.add(
                replace(outcome.receipt(now, "forget", None, ""), origin=Origin.OWNER)
            )
        store.compact()
        if _holds(index := config.state.dir / INDEX_NAME, address):
            index.unlink()  # it is built again, from the docs as they are now
    return [
        file
        for file in sorted(config.state.dir.rglob("*"))
        if file.name != DATABASE_NAME and _holds(file, address)
    ]


def _probably_theirs(address: str, store: Store) -> list[Message]:
    """Return their chats from before they gave an address, and unclear forms that name them."""
    refs = {message.ref for message in store.handled.written_by(address)}
    beside = (each for ref in refs for each in store.handled.at(ref) if each.person is None)
    naming = (
        each
        for each in store.handled.by_nobody_like(address)
        if mentions_of(address).search(f"{each.subject} {each.text}")
    )
    return list({each.key: each for each in (*beside, *naming)}.values())


def _holds(file: Path, address: str) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as content:
        # A search that begins with a plain character is many times faster, and rules out most.
        domain = re.escape(address.rpartition("@")[2])
        patterns = f"@(?i:{domain})", f"(?i){mentions_of(address).pattern}"
        return all(re.search(each.encode(), content) for each in patterns)
