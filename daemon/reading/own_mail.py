"""How the mail that draftd places in the inbox is known again: reports, and answers to notes."""

import hashlib
import re
from collections.abc import Sequence
from datetime import date

from draftd.evidence import version_of
from draftd.providers.mail.headers import addresses_in, headers_of

# Not the owner's address, or Gmail would file it as sent. Nothing can be delivered to this one.
OWN_SENDER = "no-reply@draftd.invalid"
_OWN_ID = re.compile(r"<(?:report|answer)-[\w-]+?(?:\.(?P<receipt>\d{1,12}))?@draftd\.invalid>")


def report_message_id(day: date, account: str) -> str:
    digest = hashlib.sha256(account.lower().encode()).hexdigest()[:8]
    return f"<report-{day}-{digest}@draftd.invalid>"


def answer_message_id(key: str, receipt_id: int | None) -> str:
    """Return the id of an answer. It names the receipt that a reply to it would be about."""
    about = f".{receipt_id}" if receipt_id else ""
    return f"<answer-{version_of(key)}{about}@draftd.invalid>"


def is_own_mail(raw: bytes) -> bool:
    return OWN_SENDER in addresses_in(headers_of(raw), "From")


def answers_own_mail(references: Sequence[str]) -> bool:
    return any(map(_OWN_ID.fullmatch, references))


def receipt_named_by(references: Sequence[str]) -> int | None:
    found = _OWN_ID.fullmatch(references[-1]) if references else None
    return int(found["receipt"]) if found and found["receipt"] else None
