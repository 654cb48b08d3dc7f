"""Turns a customer's screenshots, PDFs and text files into words of theirs. None is stored."""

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
from draftd.providers.engines.media import Unreadable, as_document, as_picture
from draftd.providers.redaction import redact
from draftd.state.handled import Message

MAX_FILES = 4
MAX_FILE_BYTES = 10 * 1024 * 1024
_MAX_BYTES_IN_ALL = 12 * 1024 * 1024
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
        for part in self._fetch(message, refusals):
            name = attachment_name(part)
            try:
                text, is_cut = _words_of(part, turn, reader)
            except (Unreadable, MessageFault) as fault:
                refusals[name] = (
                    str(fault) if isinstance(fault, Unreadable) else "the model refused it"
                )
                continue
            files += [AttachedText(name, without_credentials(printable(text)))] if text else []
            if is_cut:
                refusals[name] = "only part of it was read, since it is long"
            else:
                left.remove(name)
        self.unread += (f"{name}: {refusals.get(name, 'it could not be fetched')}" for name in left)
        return replace(turn, attachments=tuple(left), files=tuple(files))

    def _fetch(self, message: Message, refusals: dict[str, str]) -> list[Part]:
        """Fetch only the files that will be read, and note why each of the others is not."""
        listed, chosen = list(message.attachments), list[str]()

        def is_wanted(head: bytes, encoded_bytes: int) -> bool:
            part = parse(b"Subject: part\n" + head)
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
            parts = parse(raw).walk() if raw else ()
            named = [p for p in parts if isinstance(p, Part) and attachment_name(p) in chosen]
            return [part for part in named if part.get_payload()][: len(chosen)]
        return []

    def _refusal(self, part: Part, size: int) -> str | None:
        if _kind_of(part) is None:
            return "it is no picture, PDF or text file"
        if size > min(MAX_FILE_BYTES, self._bytes_left):
            return "it is too large"
        return None if self._files_left else f"only {MAX_FILES} files are read"


def _kind_of(part: Part) -> str | None:
    ending = PurePath(attachment_name(part)).suffix.lower()
    return _KIND_BY_ENDING.get(ending) or _KIND_BY_TYPE.get(part.get_content_type())


def _words_of(part: Part, turn: Turn, reader: FileReader) -> tuple[str, bool]:
    """Return what a file says, and whether some of it was left out. A logo says nothing."""
    if (kind := _kind_of(part)) == "text":
        text = decode(part.content(), part.parameter("charset"))
        return redact(_both_ends(text)), len(text) > _CHARACTERS
    media = as_picture(part.content()) if kind == "picture" else as_document(part.content())
    if media is None:
        return "", False
    reading = reader.read_file(media, attachment_name(part), turn.text[:_MAIL_CHARACTERS])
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
