"""How a report is known again, in the inbox and by draftd itself."""

import hashlib
from datetime import date

from draftd.providers.mail.headers import addresses_in, headers_of

# Not the owner's address, or Gmail would file it as sent. Nothing can be delivered to this one.
REPORT_SENDER = "no-reply@draftd.invalid"


def report_message_id(day: date, account: str) -> str:
    digest = hashlib.sha256(account.lower().encode()).hexdigest()[:8]
    return f"<report-{day}-{digest}@draftd.invalid>"


def is_a_report(raw: bytes) -> bool:
    return REPORT_SENDER in addresses_in(headers_of(raw), "From")
