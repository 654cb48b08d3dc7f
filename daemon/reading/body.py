"""Extracts a message's content: its whole text, quotes included, and its attachments' names."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from draftd.daemon.reading import headers, limits, markup
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.mime import Part, without_smime_wrapping
from draftd.printable import paragraphs, printable
from draftd.providers.decoding import decode

_BODY_TYPES = ("text/plain", "text/html", "text/markdown", "text/enriched")
_SIGNING = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)")
_LOGO = re.compile(r"(?<![a-z])(?:logo|icon|signature|linkedin|facebook|twitter)(?![a-z])", re.I)
_WORD = re.compile(r"[^\W_]+")
_COMPARED_WORDS = 200


@dataclass(frozen=True)
class Body:
    text: str
    attachments: tuple[str, ...] = ()
    is_cut: bool = False
    has_added_part: bool = False
    """Whether it joins several texts, of which a gateway, a list or an app may have added one."""
    links: int = 0


@dataclass(frozen=True)
class MailContent:
    """What someone wrote, whether it came as a mail of its own or inside a forward."""

    subject: str
    body: Body
    senders: Named = field(default_factory=list)
    reply_to: Named = field(default_factory=list)
    thread: tuple[str, ...] = ()
    """The references and then the id of a mail that was forwarded as an attachment."""
    is_inline: bool = False
    """Whether it was forwarded as text, where nothing marks the forwarder's own words below it."""

    @property
    def text(self) -> str:
        """The whole text, with quotes and signature."""
        return self.body.text


def content_of(message: Part) -> MailContent:
    senders, reply_to = headers.named(message, "from"), headers.named(message, "reply-to")
    return MailContent(headers.subject(message), _body(message), senders, reply_to)


def _body(message: Part) -> Body:
    message = without_smime_wrapping(message)
    reader = _BodyReader(leaves := list(message.leaves()))
    text = reader.text_of(message)
    decorations = {image for page in reader.pages.values() for image in page.decorations}
    return Body(
        text=paragraphs(printable(text[: limits.MAX_BODY_CHARS]).split("\n")),
        attachments=tuple(
            attachment_name(part) for part in leaves if _is_attachment(part, decorations)
        ),
        is_cut=reader.is_cut or len(text) > limits.MAX_BODY_CHARS,
        has_added_part=reader.has_added_part,
        links=sum(page.links for page in reader.pages.values()),
    )


class _BodyReader:
    """Joins a message's text parts, and records whether any was cut or added."""

    def __init__(self, leaves: list[Part]) -> None:
        self.is_cut = self.has_added_part = False
        self.pages: dict[Part, markup.RenderedHtml] = {}
        tags_left = limits.MAX_HTML_TAGS
        for part in leaves:
            if _is_text(part) and part.get_content_type() == "text/html":
                html = self._decoded(part, limits.MAX_HTML_BYTES)
                self.pages[part] = page = markup.render(html, tags_left)
                self.is_cut |= page.is_cut
                tags_left = max(tags_left - html.count("<"), 0)

    def text_of(self, part: Part) -> str:
        if part in self.pages:
            return self.pages[part].text
        if _is_text(part):
            text = self._decoded(part, limits.MAX_PLAIN_BYTES)
            if part.parameter("format") == "flowed":
                return _unflow(text, delete_space=part.parameter("delsp") == "yes")
            return text
        if part.get_content_maintype() != "multipart":
            return ""
        if part.get_content_subtype() == "alternative":
            plain_first = sorted(part.children, key=lambda p: p.get_content_type() != "text/plain")
            texts = _choose_alternatives(
                [text for text in map(self.text_of, plain_first) if text.strip()]
            )
            self.has_added_part |= len(texts) > 1
            return "\n\n".join(texts)
        # Apple Mail goes on with the text after each attachment.
        texts = [self.text_of(child).strip("\r\n") for child in part.children]
        self.has_added_part |= any(a.strip() and b.strip() for a, b in pairwise(texts))
        return "\n\n".join(texts)

    def _decoded(self, part: Part, limit: int) -> str:
        data = part.content()
        self.is_cut |= len(data) > limit
        return decode(data[:limit], part.parameter("charset"))


def _choose_alternatives(alternatives: list[str]) -> list[str]:
    """Prefer plain text, which marks quotes best, unless it lacks words that mail apps show.

    If the two have little in common, one is a stub. Nothing tells which, so both are read.
    """
    if len(alternatives) < 2:
        return alternatives
    plain, *_, shown = alternatives
    in_plain, in_shown = _WORD.findall(plain.lower()), set(_WORD.findall(shown.lower()))
    # A word may only be split in another way, as where a line of Japanese was wrapped.
    unsplit, doubtful = "".join(in_plain), sorted(in_shown.difference(in_plain))
    lacking = sum(word not in unsplit for word in doubtful[:_COMPARED_WORDS])
    if not in_shown or (lacking < min(3, len(in_shown)) and shown.count("?") <= plain.count("?")):
        return [plain]
    is_an_excerpt = 2 * len(in_shown.intersection(in_plain)) > len(set(in_plain))
    return [shown] if is_an_excerpt else [shown, plain]


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that the sender's app wrapped (RFC 3676, section 4)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            # The space stays before a ">" that was typed, to tell it from a quote.
            space = " " if words.startswith(">") else ""
            pieces.append("\n" + "> " * depth + space)
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)


def _is_text(part: Part) -> bool:
    # A multipart whose boundary never comes is all one text.
    broken = part.get_content_maintype() == "multipart" and not part.children
    attached = part.get_content_disposition() == "attachment" or part.get_filename()
    return (broken or part.get_content_type() in _BODY_TYPES) and not attached


def _is_attachment(part: Part, decorations: set[str]) -> bool:
    if _is_text(part) or _SIGNING.fullmatch(part.get_content_type()):
        return False
    if part.get_content_disposition() == "attachment":
        return True
    if part.get_content_maintype() == "image" and "content-id" in part:
        image = part.header("content-id").strip("<>")
        return image not in decorations and not _LOGO.search(attachment_name(part))
    # Nameless text of another type is one more rendering of the body.
    return bool(part.get_filename()) or part.get_content_maintype() != "text"


def attachment_name(part: Part) -> str:
    return headers.phrase(part.get_filename() or f"unnamed {part.get_content_type()}")
