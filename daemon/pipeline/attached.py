"""Turns a customer's screenshots, PDFs and text files into words of theirs. None is stored."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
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
from draftd.providers.overlap import in_background
from draftd.providers.redaction import redact
from draftd.state.handled import Message

MAX_FILES = 4
MAX_FILE_BYTES = 10 * 1024 * 1024
_MAX_BYTES_IN_ALL = 12 * 1024 * 1024
_MAX_BYTES_HELD = 2 * 1024 * 1024  # a picture that was scaled down has about a fifth of that
_ENCODED_SIZE = 1.37  # base64, with its line breaks
_CHARACTERS = 6_000
_MAIL_CHARACTERS = 2_000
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


class _HeldFiles:
    """Keeps other mail's files from being fetched while large ones wait for the model."""

    def __init__(self) -> None:
        self._bytes = 0
        self._change = threading.Condition()

    def wait_for_room(self) -> None:
        # Not `wait_while`, which never wakes if the holder ends while it too is blocked.
        while not self._has_room():
            in_background(self._wait)

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        self._add(size)
        try:
            yield
        finally:
            self._add(-size)

    def _has_room(self) -> bool:
        return self._bytes <= _MAX_BYTES_HELD

    def _wait(self) -> None:
        with self._change:
            self._change.wait_for(self._has_room)

    def _add(self, size: int) -> None:
        with self._change:
            self._bytes += size
            self._change.notify_all()


_held = _HeldFiles()  # one for the process, whose memory it guards


@dataclass
class AttachmentReader:
    """Reads the attachments for one draft, within the limits that hold for them all."""

    context: Context
    unread: list[str] = field(default_factory=list)
    """A line on each file that was not read, or only in part."""
    _files_left: int = MAX_FILES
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
        files: list[AttachedText] = []
        left = list(turn.attachments)
        for name, text, is_cut in self._read(message, turn, reader, refusals):
            files += [AttachedText(name, without_credentials(printable(text)))] if text else []
            if is_cut:
                refusals[name] = "only part of it was read, since it is long"
            else:
                left.remove(name)
        self.unread += (f"{name}: {refusals.get(name, 'it could not be fetched')}" for name in left)
        return replace(turn, attachments=tuple(left), files=tuple(files))

    def _read(
        self, message: Message, turn: Turn, reader: FileReader, refusals: dict[str, str]
    ) -> Iterator[tuple[str, str, bool]]:
        """Yield each file's name, its words, and whether some were left out."""
        _held.wait_for_room()
        # All are made small before the first call, since other mail is read during that.
        files = _made_small(self._fetch(message, refusals), refusals)
        with _held.holding(sum(len(f.content) for _, f in files if isinstance(f, Media))):
            while files:
                name, file = files.popleft()
                try:
                    yield name, *_words_of(file, name, turn, reader)
                except Unreadable as fault:
                    refusals[name] = str(fault)
                except MessageFault:
                    refusals[name] = "the model refused it"

    def _fetch(self, message: Message, refusals: dict[str, str]) -> deque[tuple[Part, bytes]]:
        """Fetch only the files that will be read, and note why each of the others is not."""
        listed, chosen = list(message.attachments), list[str]()

        def is_wanted(head: bytes, encoded_bytes: int) -> bool:
            part = _part(head)
            if (name := attachment_name(part)) not in listed:
                return False
            listed.remove(name)
            if why := self._refusal(part, size := int(encoded_bytes / _ENCODED_SIZE)):
                refusals[name] = why
                return False
            self._files_left, self._bytes_left = self._files_left - 1, self._bytes_left - size
            chosen.append(name)
            return True

        with unless_refused("fetch an attachment"):
            raw = self.context.mailbox.fetch_with_files(message.ref, is_wanted)
            found = ((_part(head), head, pieces) for head, pieces in files_in(raw or b""))
            named = ((p, _decoded(h, c)) for p, h, c in found if attachment_name(p) in chosen)
            return deque(islice((each for each in named if each[1]), len(chosen)))
        return deque()

    def _refusal(self, part: Part, size: int) -> str | None:
        if _kind_of(part) is None:
            return "it is no picture, PDF or text file"
        if size > min(MAX_FILE_BYTES, self._bytes_left):
            return "it is too large"
        return None if self._files_left else f"only {MAX_FILES} files are read"


def _kind_of(part: Part) -> str | None:
    ending = PurePath(attachment_name(part)).suffix.lower()
    return _KIND_BY_ENDING.get(ending) or _KIND_BY_TYPE.get(part.get_content_type())


def _part(source: bytes) -> Part:
    return parse(b"Subject: part\n" + source)


def _decoded(head: bytes, pieces: Iterator[bytes]) -> bytes:
    """Return a file's content. The parser would take five times its size."""
    if is_base64(_part(head)):
        return from_base64(pieces)
    content = b"".join(pieces).removesuffix(b"\r")
    return content and _part(head.rstrip() + b"\n\n" + content).content()


def _made_small(
    fetched: deque[tuple[Part, bytes]], refusals: dict[str, str]
) -> deque[tuple[str, _Small]]:
    files = deque[tuple[str, _Small]]()
    while fetched:
        name = attachment_name(fetched[0][0])
        try:
            files.append((name, _small(*fetched.popleft())))
        except Unreadable as fault:
            refusals[name] = str(fault)
    return files


def _small(part: Part, content: bytes) -> _Small:
    if (kind := _kind_of(part)) == "text":
        text = decode(content, part.parameter("charset"))
        return redact(_both_ends(text)), len(text) > _CHARACTERS
    return (as_picture(content) if kind == "picture" else as_document(content)) or ("", False)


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


def _both_ends(text: str) -> str:
    """Shorten a text to its start and its end, which is where a log has its error."""
    start = _CHARACTERS // 4
    return (
        text if len(text) <= _CHARACTERS else f"{text[:start]}\n[…]\n{text[start - _CHARACTERS :]}"
    )
