"""What someone wrote, whether it came as a mail of its own or inside a forward."""

from dataclasses import dataclass, field

from draftd.daemon.reading import headers
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.body import Body, body
from draftd.daemon.reading.mime import Part


@dataclass(frozen=True)
class Letter:
    subject: str
    body: Body
    senders: Named = field(default_factory=list)
    reply_to: Named = field(default_factory=list)
    thread: tuple[str, ...] = ()
    """Of a mail that was forwarded as an attachment: its references, then its own id."""
    is_inline: bool = False
    """It was forwarded as text, so nothing marks where the forwarder's own words begin again."""

    @property
    def text(self) -> str:
        """All of it, with quotes and signature."""
        return self.body.text


def letter(message: Part) -> Letter:
    senders, reply_to = headers.named(message, "from"), headers.named(message, "reply-to")
    return Letter(headers.subject(message), body(message), senders, reply_to)
