"""Tells whether a sentence of a waiting draft still has the passage that it rested on."""

from contextlib import suppress

from draftd.daemon.parts import Parts
from draftd.daemon.research.given import booking
from draftd.providers.evidence.code import CheckoutFault
from draftd.providers.evidence.source import PassageKind
from draftd.state.drafts import DraftRecord
from draftd.state.receipts import Citation, Said


def grounds_of(draft: DraftRecord, parts: Parts) -> list[Said]:
    """Return its sentences that have a source, as they were last verified."""
    receipt = parts.store.receipts.get(draft.checked or draft.receipt)
    return [said for said in receipt.sentences if said.sources] if receipt else []


def is_stale(said: Said, parts: Parts) -> bool:
    return any(_has_changed(source, parts) for source in said.sources)


def _has_changed(source: Citation, parts: Parts) -> bool:
    """What was said or found stays so. A source that is down is not known to have changed."""
    if source.kind == PassageKind.PUBLIC:
        is_booking = any(each.version == source.version for each in booking(parts.config.owner))
        return not is_booking and not parts.engine.docs.has(source.version)
    with suppress(CheckoutFault):
        checkouts = parts.checkouts if source.kind == PassageKind.CODE else ()
        return any(each.has_lost(source.where, source.text) for each in checkouts)
    return False
