"""A mailbox on disk: `.eml` files, a Maildir or an mbox export. The mail is never changed."""

import hashlib
import mailbox
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from draftd.errors import Outage, SetupError
from draftd.findings import Finding
from draftd.providers.disk import require_writable
from draftd.providers.mail.attachments import FileChoice, text_only, with_files
from draftd.providers.mail.headers import addresses_in, headers_of, is_from_or_answers
from draftd.providers.mail.mailbox import MAX_ANSWERS, Alias, Changes, Label, Location, RawMail

_MAX_BYTES = 50 * 1024 * 1024  # of one message; the rest is not read
_NOT_MAIL = {"drafts", "junk", "spam", "trash"}  # folders, and labels in Google's export
_SENT_FOLDER = re.compile(r"\.?sent(?: items| mail| messages)?(?:\.mbox)?", re.IGNORECASE)


@dataclass(frozen=True)
class _Entry:
    ref: str
    arrived: datetime
    answered: bool
    recipients: frozenset[str]
    sent: bool
    received: bool
    envelope: Message
    """The mail's From, Message-ID, In-Reply-To and References headers."""
    load: Callable[[], bytes]


class FilesMailbox:
    """A mailbox without labels, in which mail from one of the owner's addresses counts as sent."""

    def __init__(self, path: Path, drafts: Path, owner_addresses: Collection[str]) -> None:
        self._path = path
        self._drafts = drafts
        self._owner = frozenset(owner_addresses)
        self._scanned: dict[tuple[Path, int, int], list[_Entry]] = {}
        self._entries: dict[str, _Entry] | None = None
        self._mboxes: dict[Path, mailbox.mbox] = {}

    def changes(self, cursor: str | None, since: datetime) -> Changes:
        entries = self._scan()
        seen = set((cursor or "").split())
        new = [
            entry
            for entry in entries.values()
            if entry.ref not in seen and (cursor is not None or entry.arrived >= since)
        ]
        return Changes(
            cursor=" ".join(entries),
            arrived=tuple(entry.ref for entry in new if entry.received),
            sent=tuple(entry.ref for entry in new if entry.sent),
        )

    def fetch(self, ref: str) -> RawMail | None:
        for index in (self._index, self._scan):  # a Maildir renames a file when it is read
            if (entry := index().get(ref)) is None:
                break
            with _disk_errors_as_outage(), suppress(FileNotFoundError):
                raw, is_cut = _text_of(entry.load())
                return RawMail(ref, raw, entry.arrived, answered=entry.answered, is_cut=is_cut)
        return None

    def fetch_with_files(self, ref: str, is_wanted: FileChoice) -> bytes | None:
        with _disk_errors_as_outage(), suppress(FileNotFoundError):
            if entry := self._index().get(ref):
                return with_files(entry.load(), is_wanted)
        return None

    def sent_to(self, address: str, since: datetime) -> list[RawMail]:
        return self._fetch_matching(
            lambda each: each.sent and address.lower() in each.recipients, since
        )

    def find_sent(self, message_id: str) -> RawMail | None:
        sent = (each for each in self._scan().values() if each.sent)
        refs = (each.ref for each in sent if message_id in str(each.envelope["Message-ID"]))
        return next(map(self.fetch, refs), None)

    def copied_to(self, address: str, since: datetime) -> list[RawMail]:
        return self._fetch_matching(
            lambda each: each.received and address in each.recipients, since
        )

    def answers_from(self, address: str, sent: Mapping[str, str], since: datetime) -> list[RawMail]:
        def is_wanted(entry: _Entry) -> bool:
            return entry.received and is_from_or_answers(entry.envelope, address, sent.values())

        return self._fetch_matching(is_wanted, since)[-MAX_ANSWERS:]

    def drafts_to(self, address: str) -> list[RawMail]:
        with _disk_errors_as_outage():
            drafts = [
                RawMail(ref, _read_file(file), _modified(file))
                for ref, file in self._draft_files().items()
            ]
        drafts.sort(key=lambda draft: draft.arrived)
        return [d for d in drafts if address.lower() in addresses_in(headers_of(d.raw), "To", "Cc")]

    def moved(self, mails: Mapping[str, str | None], since: datetime) -> dict[str, Location]:
        return dict.fromkeys(mails.keys() - self._scan().keys(), Location.ELSEWHERE)

    def draft_refs(self) -> set[str]:
        return set(self._draft_files())

    def labelled(self, label: Label, since: datetime) -> set[str]:
        return set()

    def received_since(self, since: datetime) -> Iterator[RawMail]:
        return filter(None, map(self.fetch, self.changes(None, since).arrived[::-1]))

    def aliases(self) -> list[Alias]:
        return []

    def save_draft(self, raw: bytes, under: str | None = None) -> bytes:
        recipient = re.sub(r"[^\w@.-]", "_", min(addresses_in(headers_of(raw), "To")))[:100]
        # Mail programs open a file with this header for editing.
        _write(self._drafts / f"{recipient}-{_digest(raw)[:8]}.eml", b"X-Unsent: 1\r\n" + raw)
        return raw

    def place_mail(self, raw: bytes) -> None:
        _write(self._report_file(str(headers_of(raw)["Message-ID"])), raw)

    def remove_placed(self, ref: str) -> None:
        """Do nothing: what is placed is never among the mail."""

    def has_placed(self, message_id: str) -> bool:
        return self._report_file(message_id).exists()

    def link_to(self, ref: str) -> None:
        return None

    def remove_draft(self, ref: str) -> None:
        with _disk_errors_as_outage():
            if file := self._draft_files().get(ref):
                file.unlink(missing_ok=True)

    def create_labels(self) -> None:
        """Do nothing: files have no labels."""

    def label(
        self, ref: str, add: Set[Label], remove: Set[Label], *, star: bool | None = None
    ) -> None:
        """Do nothing: files are never changed, and the receipts keep the labels."""

    def mark_read(self, ref: str) -> None:
        """Do nothing: files are never changed."""

    def archive(self, ref: str) -> None:
        """Do nothing: files are never moved."""

    def watch(self) -> Iterator[None]:
        return iter(())

    def examine(self) -> Iterator[Finding]:
        text = f"{len(self._scan())} mails in {self._path}; drafts go to {self._drafts}"
        yield Finding("folders", text)
        require_writable(self._drafts, "mailbox.drafts")

    def close(self) -> None:
        while self._mboxes:
            self._mboxes.popitem()[1].close()
        self._scanned, self._entries = {}, None

    def _fetch_matching(
        self, is_wanted: Callable[[_Entry], bool], since: datetime
    ) -> list[RawMail]:
        entries = (each for each in self._scan().values() if each.arrived >= since)
        return [stored for each in filter(is_wanted, entries) if (stored := self.fetch(each.ref))]

    def _draft_files(self) -> dict[str, Path]:
        """Return the draft files by ref. An edit keeps a file's name, so refs hold the mtime."""
        with _disk_errors_as_outage():
            files = sorted(self._drafts.glob("*.eml"))
            return {f"{file.name} {file.stat().st_mtime_ns}": file for file in files}

    def _report_file(self, message_id: str) -> Path:
        """Return a report's path. It is below the drafts, as the mail is never changed."""
        return self._drafts / "reports" / f"{message_id.strip('<').partition('@')[0]}.eml"

    def _index(self) -> dict[str, _Entry]:
        return self._scan() if self._entries is None else self._entries

    def _scan(self) -> dict[str, _Entry]:
        """Index the mail, oldest first, reading only the files that changed."""
        if not self._path.exists():
            raise SetupError(
                f"There is no mail at {self._path}",
                remedy="name an .eml file, an mbox, or a folder of them",
            )
        scanned = {}
        with _disk_errors_as_outage():
            for file in self._files():
                with suppress(FileNotFoundError):
                    version = (file, (stat := file.stat()).st_mtime_ns, stat.st_size)
                    known = self._scanned.get(version)
                    scanned[version] = list(self._entries_in(file)) if known is None else known
        self._scanned = scanned
        entries = (entry for entries in scanned.values() for entry in entries)
        self._entries = {entry.ref: entry for entry in sorted(entries, key=lambda e: e.arrived)}
        return self._entries

    def _files(self) -> Iterator[Path]:
        if self._path.is_file():
            yield self._path
        drafts = self._drafts.resolve()
        for file in sorted(self._path.rglob("*")):
            folders = {name.lstrip(".").lower() for name in file.relative_to(self._path).parts[:-1]}
            is_mail = file.suffix.lower() in (".eml", ".mbox") or file.name == "mbox"
            if (
                (is_mail or file.parent.name in ("cur", "new"))
                and file.is_file()
                and not file.name.startswith(".")
                and folders.isdisjoint(_NOT_MAIL)
                and file.parent.resolve() not in (drafts, drafts / "reports")
                and set(_maildir_flags(file)).isdisjoint("DT")  # a draft, or trashed
            ):
                yield file

    def _entries_in(self, file: Path) -> Iterator[_Entry]:
        for load in self._loaders(file):
            headers = headers_of(raw := load())
            labels = set(str(headers.get("X-Gmail-Labels", "")).lower().split(","))
            if labels & _NOT_MAIL or "X-Unsent" in headers:
                continue
            recipients = addresses_in(headers, "To", "Cc")
            by_owner = bool(addresses_in(headers, "From") & self._owner)
            received = not by_owner or bool(recipients & self._owner)
            # Anyone can forge From, so mail to the owner alone needs a better sign.
            is_sent = not recipients <= self._owner or "sent" in labels or self._is_in_sent(file)
            yield _Entry(
                ref=_digest(raw),
                arrived=_date(headers) or _modified(file),
                answered="R" in _maildir_flags(file) or "A" in str(headers.get("X-Status", "")),
                recipients=recipients,
                sent=by_owner and is_sent and bool(recipients),
                received=received,
                envelope=_envelope(headers),
                load=load,
            )

    def _is_in_sent(self, file: Path) -> bool:
        return any(map(_SENT_FOLDER.fullmatch, file.relative_to(self._path).parts))

    def _loaders(self, file: Path) -> list[Callable[[], bytes]]:
        with file.open("rb") as opened:
            if file.suffix.lower() == ".eml" or opened.read(5) != b"From ":
                return [partial(_read_file, file)]
        if outdated := self._mboxes.pop(file, None):
            outdated.close()
        box = self._mboxes[file] = mailbox.mbox(file, create=False)
        return [partial(_read_from_mbox, box, key) for key in box.iterkeys()]


@contextmanager
def _disk_errors_as_outage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Outage(
            f"{error.filename or 'A mail file'} cannot be used ({error.strerror})",
            remedy="check its permissions and the free disk space",
        ) from error


def _write(path: Path, content: bytes) -> None:
    with _disk_errors_as_outage():
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
            file.write(content)
        Path(file.name).replace(path)


def read_message(file: Path) -> tuple[bytes, bool]:
    """Return a saved mail as a mailbox would, and whether its text was cut."""
    return _text_of(_read_file(file))


def _text_of(raw: bytes) -> tuple[bytes, bool]:
    text, is_cut = text_only(raw)
    return text, is_cut or len(raw) >= _MAX_BYTES


def _envelope(headers: Message) -> Message:
    envelope = Message()
    for name, value in headers.raw_items():
        if name.lower() in ("from", "message-id", "in-reply-to", "references"):
            envelope.set_raw(name, value)
    return envelope


def _read_file(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(_MAX_BYTES)


def _read_from_mbox(box: mailbox.mbox, key: str) -> bytes:
    return box.get_file(key).read(_MAX_BYTES)


def _digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()[:24]


def _maildir_flags(file: Path) -> str:
    return file.name.partition(":2,")[2]


def _modified(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def _date(headers: Message) -> datetime | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(str(headers.get("Date")))
        if date.year > 1970:  # or the sender's clock was never set
            return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
    return None
