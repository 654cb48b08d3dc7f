"""Tells a draft that is as draftd saved it from one that the owner has touched."""

import hashlib
from email import message_from_bytes


def fingerprint(raw: bytes) -> str:
    """Digest the sender, recipients, subject and every part. Line ends and folding do not count.

    It is stored, so a change here makes every waiting draft count as edited.
    """
    digest = hashlib.sha256()
    try:
        message = message_from_bytes(raw)
        for name in ("From", "To", "Cc", "Bcc", "Reply-To", "Subject"):
            digest.update(ascii([str(each).split() for each in message.get_all(name, [])]).encode())
        for part in message.walk():
            payload = part.get_payload(decode=True)
            lines = payload.rstrip().splitlines() if isinstance(payload, bytes) else []
            digest.update(ascii([part.get_content_type(), lines]).encode())
    except RecursionError:
        return ""  # nested without end, so none of ours
    return digest.hexdigest()
