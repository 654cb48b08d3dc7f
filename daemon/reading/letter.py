"""What someone wrote, whether it came as a mail of its own or inside a forward."""

from dataclasses import dataclass, field

from draftd.daemon.reading import headers
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.body import body
from draftd.daemon.reading.mime import Part


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    """All of it, with quotes and signature."""
    attachments: tuple[str, ...]
    senders: Named = field(default_factory=list)
    reply_to: Named = field(default_factory=list)
    thread: tuple[str, ...] = ()
    """Of a mail that was forwarded as an attachment: its references, then its own id."""


def letter(message: Part) -> Letter:
    content = body(message)
    return Letter(
        subject=headers.subject(message),
        text=content.text,
        attachments=content.attachments,
        senders=headers.named(message, "from"),
        reply_to=headers.named(message, "reply-to"),
    )
