"""Turns a customer's screenshots, PDFs and text files into words of theirs. None is stored."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from draftd.daemon.core.context import Context
from draftd.daemon.reading.body import attachment_name
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.mime import Part, parse
from draftd.errors import MessageFault, unless_refused
from draftd.printable import printable
from draftd.providers.decoding import decode
from draftd.providers.engines.engine import AttachedText, FileReader, Turn
from draftd.providers.engines.media import Media, Unreadable, as_document, as_picture
from draftd.providers.mail.attachments import files_in, from_base64, is_base64
from draftd.providers.overlap import wait_while
from draftd.providers.redaction import redact
from draftd.state.handled import Message

MAX_FILES = 4
MAX_FILE_BYTES = 10 * 1024 * 1024
_MAX_BYTES_IN_ALL = 12 * 1024 * 1024
_MAX_BYTES_HELD = 2 * 1024 * 1024  # a picture that was scaled down has about a fifth of that
_ICON_BYTES = 16 * 1024
_ENCODED_SIZE = 1.37  # base64, with its line breaks
_CHARACTERS = 6_000
_MAIL_CHARACTERS = 2_000
_TOO_MANY = f"only {MAX_FILES} files are read"
_KIND_BY_ENDING = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp"), "picture"),
    ".pdf": "document",
    **dict.fromkeys(
        (".txt", ".log", ".csv", ".json", ".xml", ".yml", ".yaml", ".toml", ".md"), "text"
    ),
}
_KIND_BY_TYPE = {
    **dict.fromkeys(("image/png", "image/jpeg", "image/gif", "image/webp"), "picture"),
    "application/pdf": "document",
    "text/plain": "text",
}

_Small = Media | tuple[str, bool]
"""A file as the model will be shown it, or else its words and whether some were left out."""

_held_bytes: list[int] = []
"""What each mail's files take while they wait for the model. It guards this process's memory."""


@dataclass
class AttachmentReader:
    """Reads the attachments for one draft, within the limits that hold for them all."""

    context: Context
    unread: list[str] = field(default_factory=list)
    """A line on each file that was not read, or only in part."""
    _files_left: int = MAX_FILES
    _fetches_left: int = MAX_FILES
    """Of files that are too large for an icon. A smaller one counts once it proves to be none."""
    _bytes_left: int = _MAX_BYTES_IN_ALL

    def with_files(self, turn: Turn, message: Message) -> Turn:
        """Return a message's turn with the words of its files, and only the unread ones by name."""
        if not turn.attachments:
            return turn
        reader = self.context.engine.file_reader if self.context.config.model.attachments else None
        if reader is None or not message.ref or message.is_chat or message.fails_dmarc:
            self.unread += turn.attachments
            return turn
        refusals: dict[str, str] = {}
        read = list(self._read(message, turn, reader, refusals))
        seen = {name for name, _ in read}
        left = [n for n in dict.fromkeys(turn.attachments) if n in refusals or n not in seen]
        self.unread += (f"{name}: {refusals.get(name, 'it could not be fetched')}" for name in left)
        files = (AttachedText(n, without_credentials(printable(text))) for n, text in read if text)
        return replace(turn, attachments=tuple(left), files=tuple(files))

    def _read(
        self, message: Message, turn: Turn, reader: FileReader, refusals: dict[str, str]
    ) -> Iterator[tuple[str, str]]:
        """Yield each file's name and words, and note why one is not read whole."""
        wait_while(lambda: sum(_held_bytes) > _MAX_BYTES_HELD)
        # All are made small before the first call, since other mail is read during that.
        files = self._made_small(self._fetch(message, refusals), refusals)
        _held_bytes.append(held := sum(len(f.content) for _, f in files if isinstance(f, Media)))
        try:
            while files:
                name, file = files.popleft()
                try:
                    text, is_cut = _words_of(file, name, turn, reader)
                    if is_cut:
                        refusals[name] = "only part of it was read, since it is long"
                    yield name, text
                except Unreadable as fault:
                    refusals[name] = str(fault)
                except MessageFault:
                    refusals[name] = "the model refused it"
        finally:
            _held_bytes.remove(held)

    def _fetch(self, message: Message, refusals: dict[str, str]) -> deque[tuple[Part, bytes]]:
        """Fetch only the files that may be read, and note why each of the others is not.

        Every part of a listed name is taken, since a logo and a screenshot may both be image.png.
        """
        chosen = set[str]()

        def is_wanted(head: bytes, encoded_bytes: int) -> bool:
            part = _part(head)
            if (name := attachment_name(part)) not in message.attachments:
                return False
            if why := self._refusal(part, size := int(encoded_bytes / _ENCODED_SIZE)):
                refusals[name] = why
                return False
            self._fetches_left -= size > _ICON_BYTES
            self._bytes_left -= size
            chosen.add(name)
            return True

        with unless_refused("fetch an attachment"):
            raw = self.context.mailbox.fetch_with_files(message.ref, is_wanted)
            found = ((_part(head), head, pieces) for head, pieces in files_in(raw or b""))
            named = ((p, _decoded(p, h, c)) for p, h, c in found if attachment_name(p) in chosen)
            return deque(each for each in named if each[1])
        return deque()

    def _refusal(self, part: Part, size: int) -> str | None:
        if _kind_of(part) is None:
            return "it is no picture, PDF or text file"
        if size > min(MAX_FILE_BYTES, self._bytes_left):
            return "it is too large"
        return _TOO_MANY if size > _ICON_BYTES and not self._fetches_left else None

    def _made_small(
        self, fetched: deque[tuple[Part, bytes]], refusals: dict[str, str]
    ) -> deque[tuple[str, _Small]]:
        files = deque[tuple[str, _Small]]()
        while fetched:
            name = attachment_name(fetched[0][0])
            try:
                if (file := _small(*fetched.popleft())) and not self._files_left:
                    raise Unreadable(_TOO_MANY)
                self._files_left -= bool(file)
                files.append((name, file or ("", False)))
            except Unreadable as fault:
                refusals[name] = str(fault)
        return files


def _kind_of(part: Part) -> str | None:
    ending = PurePath(attachment_name(part)).suffix.lower()
    return _KIND_BY_ENDING.get(ending) or _KIND_BY_TYPE.get(part.get_content_type())


def _part(source: bytes) -> Part:
    return parse(b"Subject: part\n" + source)


def _decoded(part: Part, head: bytes, pieces: Iterator[bytes]) -> bytes:
    """Return a file's content. The parser would take five times its size."""
    if is_base64(part):
        return from_base64(pieces)
    content = b"".join(pieces).removesuffix(b"\r")
    return content and _part(head.rstrip() + b"\n\n" + content).content()


def _small(part: Part, content: bytes) -> _Small | None:
    """Return a file as it will be shown, or None if it is a mere icon."""
    if (kind := _kind_of(part)) == "text":
        text = decode(content, part.parameter("charset"))
        # Secrets are hidden before the last cut, since half of one would not be known for one.
        hidden = redact(_both_ends(text, 4 * _CHARACTERS))
        return _both_ends(hidden, _CHARACTERS), len(text) > _CHARACTERS
    return as_picture(content) if kind == "picture" else as_document(content)


def _words_of(media: _Small, name: str, turn: Turn, reader: FileReader) -> tuple[str, bool]:
    """Return what a file says, and whether some of it was left out. A logo says nothing."""
    if not isinstance(media, Media):
        return media
    reading = reader.read_file(media, name, turn.text[:_MAIL_CHARACTERS])
    if reading.is_decoration:
        return "", False
    if not reading.is_legible:
        raise Unreadable("it is not legible")
    return f"{reading.shows}\n\n{reading.text}"[:_CHARACTERS], media.is_cut


def _both_ends(text: str, length: int) -> str:
    """Shorten a text to its start and its end, which is where a log has its error."""
    start = length // 4
    return text if len(text) <= length else f"{text[:start]}\n[…]\n{text[start - length :]}"
