"""The passages that no search finds: the booking link, and the notices of what draftd has seen."""

from draftd.daemon.config.schema import Owner
from draftd.providers.evidence.source import Passage, PassageKind, plain_passage

_NOTICES = {
    PassageKind.ERROR: "We found a matching error in our error reports.",
    PassageKind.CHAT: "The answer that our chatbot gave you may have been wrong.",
}


def booking(owner: Owner) -> list[Passage]:
    text = f"A call with {owner.name} can be booked at {owner.booking_url}"
    passage = plain_passage(text, "owner.booking_url", PassageKind.PUBLIC)
    return [passage] if owner.booking_url else []


def notice(kind: PassageKind, where: str) -> Passage:
    """Return all that a draft may say of an error report or of the chatbot's mistake."""
    return plain_passage(_NOTICES[kind], where, kind)
