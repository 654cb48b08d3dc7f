"""One signed-in connection, and the IMAP commands that draftd builds on."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from datetime import UTC, date, datetime, timedelta
from email.message import Message
from typing import Any, NamedTuple, Self

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, IMAPClientReadOnlyError

from draftd.errors import Outage
from draftd.findings import Finding
from draftd.providers.mail.attachments import WHOLE_BYTES
from draftd.providers.mail.headers import addresses_in, headers_of, is_from_or_answers, spellings_of
from draftd.providers.mail.imap.connection import BUSY
from draftd.providers.mail.imap.folders import Folders
from draftd.providers.mail.imap.labels import GmailLabels, KeywordLabels, is_gmail
from draftd.providers.mail.imap.large import PartialCopy
from draftd.providers.mail.mailbox import Label, RawMail

# How long a folder stays selected, by whether the server is known to tell of every change.
_TRUSTED_SECONDS, _DOUBTED_SECONDS = 60 * 60, 5 * 60
_UIDS_PER_COMMAND = 500  # servers limit a command's length
_SCANNED = 1_000  # the latest mails of a folder that stand in for a search of its headers
_JUST_PLACED = 20


class Ref(NamedTuple):
    """A message's UID, with the UIDVALIDITY that it depends on (RFC 9051, section 2.3.1.1)."""

    validity: int
    uid: int
    folder: str

    def __str__(self) -> str:
        return f"{self.validity}:{self.uid}:{self.folder}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a ref. One from another kind of mailbox gets an empty folder name."""
        found = re.fullmatch(r"(\d+):(\d+):(.*)", text)
        return cls(int(found[1]), int(found[2]), found[3]) if found else cls(0, 0, "")


class ImapSession:
    def __init__(self, client: IMAPClient, folders: Folders) -> None:
        self.client = client
        self.folders = folders
        self.labels = GmailLabels(client) if is_gmail(client) else KeywordLabels(client)
        self._selected: dict[bytes, Any] = {}
        self._folder = ""
        self._is_writable = False
        self._selected_at = 0.0
        # Gmail offers CONDSTORE, but is not trusted to tell of a new label.
        self._reports_flags = client.has_capability("CONDSTORE") and not is_gmail(client)
        self._redrafts: list[Ref] | None = None
        self._recipients: dict[Ref, tuple[str, ...]] = {}  # a stored message never changes
        self._message_ids: dict[Ref, str] = {}
        self._first_uids: dict[tuple[str, int, date], int] = {}
        self._searches_headers = True

    def open(self, folder: str, *, write: bool = False) -> int:
        """Bring a folder up to date and return its UIDVALIDITY.

        A SELECT takes longer the larger the folder, so it is skipped while NOOP reports no change.
        """
        is_open = folder == self._folder and (self._is_writable or not write)
        trusted = _TRUSTED_SECONDS if self._reports_flags else _DOUBTED_SECONDS
        if not is_open or time.monotonic() - self._selected_at > trusted or self._has_changed():
            self._folder, self._redrafts = "", None  # a SELECT that fails leaves none selected
            self._selected = self.client.select_folder(folder, readonly=not write)
            self._folder, self._is_writable, self._selected_at = folder, write, time.monotonic()
        return int(self._selected[b"UIDVALIDITY"])

    def open_at(self, ref: Ref, *, write: bool = False) -> bool:
        """Select the ref's folder, and tell whether the ref is still valid."""
        known = self.folders.watched + self.folders.drafts + self.folders.sent
        return ref.folder in known and self.open(ref.folder, write=write) == ref.validity

    def highest_uid(self) -> int:
        """Return the open folder's highest UID as of the last SELECT."""
        if b"UIDNEXT" in self._selected:
            return int(self._selected[b"UIDNEXT"]) - 1
        return max(self.client.search(["ALL"]), default=0)

    def search(self, *criteria: object) -> list[Ref]:
        return self._matching("UNDELETED", *criteria)

    def labelled(self, label: Label, since: datetime | None = None) -> list[Ref]:
        criteria = self.labels.criteria(label, self._selected)
        return self.search(*(_from_day_of(since) if since else ()), *criteria) if criteria else []

    def redrafts(self) -> list[Ref]:
        """Return the refs that carry Redraft in the open folder."""
        # The search reads the whole folder. A server that reports flags tells when it is needed.
        if self._redrafts is None or self._redrafts or not self._reports_flags:
            self._redrafts = self.labelled(Label.REDRAFT)
        return self._redrafts

    def relabel(self, uid: int, add: Set[Label], remove: Set[Label]) -> None:
        self.labels.change(uid, add, remove, self._selected)

    def require_writable_drafts(self) -> None:
        """Raise an `Outage` if the Drafts folder is read-only or the mailbox is full."""
        folder = self.folders.drafts[0]
        try:
            self.open(folder, write=True)
            is_read_only = self.client.has_capability("ACL") and b"i" not in self._rights(folder)
        except IMAPClientReadOnlyError:
            is_read_only = True
        if is_read_only:
            raise Outage(
                f'The folder "{folder}" is read-only',
                remedy="mail waits until you can write to it, or set mailbox.drafts_folder",
            )
        quotas = (
            self.client.get_quota_root(folder)[1] if self.client.has_capability("QUOTA") else []
        )
        if any(0 < each.limit <= each.usage for each in quotas):
            raise Outage("The mailbox is full", remedy="mail waits until you make room in it")

    def examine_labels(self) -> Finding:
        return self.labels.examine(self._selected)

    def arrived_since(self, since: datetime, *criteria: object) -> list[Ref]:
        return self._not_before(since, self.search(*_from_day_of(since), *criteria))

    def addressed_to(self, address: str, refs: list[Ref]) -> list[Ref]:
        """Filter refs by To and Cc. A server's search matches parts of addresses, or lags."""
        unread = [ref for ref in refs if ref not in self._recipients]
        for ref, headers in self._headers(unread, "TO CC"):
            self._recipients[ref] = tuple(addresses_in(headers, "To", "Cc"))
        return [ref for ref in refs if address.lower() in self._recipients.get(ref, ())]

    def may_be_addressed_to(self, address: str, since: datetime) -> list[Ref]:
        """Let the server narrow down a folder that is too large to compare whole."""
        term, recent = _search_term(address), f"{self._first_uid_since(since)}:*"
        return self.arrived_since(since, "UID", recent, "OR", "TO", term, "CC", term)

    def answers_from(self, address: str, ids: Collection[str], since: datetime) -> list[Ref]:
        keys = [("HEADER", name, each) for each in ids for name in ("In-Reply-To", "References")]
        either = [word for key in keys for word in ("OR", *key)]
        sender = ("FROM", _search_term(address))
        recent = ("UNDELETED", *_from_day_of(since))
        if (proposed := self._search_headers(*recent, *either, *sender)) is None:
            latest = self._matching(*recent)[-_SCANNED:] if ids else []
            proposed = sorted({*latest, *self._matching(*recent, *sender)})
        proposed = self._not_before(since, proposed)
        found = self._headers(proposed, "FROM IN-REPLY-TO REFERENCES")
        return [ref for ref, headers in found if is_from_or_answers(headers, address, ids)]

    def with_message_id(self, message_id: str, among: str = "UNDELETED") -> list[Ref]:
        found = self._search_headers(among, "HEADER", "Message-ID", message_id)
        return (
            self._having_id(message_id, self._latest(_SCANNED, among)) if found is None else found
        )

    def has_message(self, message_id: str | None) -> bool:
        return bool(message_id and self.with_message_id(message_id))

    def has_placed(self, message_id: str) -> bool:
        """Look for a mail, even one marked as deleted. A server's search may lag behind."""
        found = self.with_message_id(message_id, "ALL")
        return bool(found or self._having_id(message_id, self._latest(_JUST_PLACED, "ALL")))

    def latest_headers(self, names: str, count: int) -> list[Message]:
        return [headers for _, headers in self._headers(self._latest(count, "UNDELETED"), names)]

    def still_there(self, refs: Sequence[Ref]) -> set[Ref]:
        """Return those of these refs that the open folder has."""
        uids = [str(ref.uid) for ref in refs]
        starts = range(0, len(uids), _UIDS_PER_COMMAND)
        sets = (",".join(uids[start : start + _UIDS_PER_COMMAND]) for start in starts)
        return {ref for each in sets for ref in self.search("UID", each)}

    def read(self, ref: Ref) -> RawMail | None:
        items = {"FLAGS", "INTERNALDATE", "RFC822.SIZE", self.labels.fetch_item.decode()}
        data = dict(self._fetch([ref], *sorted(items))).get(ref)
        flags = {flag.lower() for flag in data[b"FLAGS"]} if data else set()
        if data is None or b"\\deleted" in flags:
            return None
        copy = PartialCopy(self.client, ref.uid)
        if data[b"RFC822.SIZE"] > WHOLE_BYTES:
            raw = copy.fetch()
        else:
            raw = dict(self._fetch([ref], "BODY.PEEK[]")).get(ref, {}).get(b"BODY[]")
        if raw is None:
            return None
        labels = self.labels.read(data)
        is_answered, is_starred = b"\\answered" in flags, b"\\flagged" in flags
        return RawMail(str(ref), raw, _arrival(data), labels, is_answered, copy.is_cut, is_starred)

    def gmail_thread(self, ref: Ref) -> str | None:
        data = dict(self._fetch([ref], "X-GM-THRID")).get(ref, {})
        return f"{int(data[b'X-GM-THRID']):x}" if b"X-GM-THRID" in data else None

    def erase(self, uid: int) -> None:
        self.client.delete_messages([uid])
        # A plain EXPUNGE would also purge what the owner has only marked as deleted.
        if self.client.has_capability("UIDPLUS"):
            self.client.uid_expunge([uid])

    def _matching(self, *criteria: object) -> list[Ref]:
        validity = self._selected[b"UIDVALIDITY"]
        return [Ref(validity, uid, self._folder) for uid in sorted(self.client.search(criteria))]

    def _latest(self, count: int, among: str) -> list[Ref]:
        first = int(self._selected[b"EXISTS"]) - count + 1
        return self._matching(among, *([f"{first}:*"] if first > 1 else []))[-count:]

    def _first_uid_since(self, since: datetime) -> int:
        """Return a UID below which all mail is older. It stays true, since UIDs only grow.

        A search by date reads the whole folder, so it is made once and not for each person.
        """
        key = self._folder, self._selected[b"UIDVALIDITY"], since.date()
        if key not in self._first_uids:
            found = self.client.search(_from_day_of(since))
            self._first_uids[key] = min(found) if found else max(1, self.highest_uid())
        return self._first_uids[key]

    def _not_before(self, since: datetime, refs: list[Ref]) -> list[Ref]:
        return [ref for ref, data in self._fetch(refs, "INTERNALDATE") if _arrival(data) >= since]

    def _search_headers(self, *criteria: object) -> list[Ref] | None:
        """Search with HEADER keys. Return None on a server that refuses those, as Yahoo has."""
        try:
            return self._matching(*criteria) if self._searches_headers else None
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) or re.search(BUSY, str(error)):
                raise
            self._searches_headers = False
            return None

    def _having_id(self, message_id: str, refs: list[Ref]) -> list[Ref]:
        unread = [ref for ref in refs if ref not in self._message_ids]
        for ref, headers in self._headers(unread, "MESSAGE-ID"):
            self._message_ids[ref] = str(headers["Message-ID"])
        return [ref for ref in refs if message_id in self._message_ids.get(ref, "")]

    def _rights(self, folder: str) -> bytes:
        """Return our rights to a folder (RFC 4314), a command that imapclient lacks."""
        _, lines = self.client._imap.myrights(self.client._normalise_folder(folder))
        return bytes(lines[0] or b"i").rpartition(b" ")[2]

    def _has_changed(self) -> bool:
        """Tell whether the open folder has changed since it was selected."""
        # A server may report a flag in answer to any command, and only imaplib keeps that.
        return bool(self.client._imap.untagged_responses.get("FETCH") or self.client.noop()[1])

    def _headers(self, refs: Iterable[Ref], names: str) -> Iterator[tuple[Ref, Message]]:
        for ref, data in self._fetch(refs, f"BODY.PEEK[HEADER.FIELDS ({names})]"):
            # Servers differ in how they echo the section's name.
            fields = b"".join(value or b"" for key, value in data.items() if b"BODY[" in key)
            yield ref, headers_of(fields)

    def _fetch(self, refs: Iterable[Ref], *items: str) -> Iterator[tuple[Ref, dict[bytes, Any]]]:
        by_uid = {ref.uid: ref for ref in refs}
        uids = list(by_uid)
        for start in range(0, len(uids), _UIDS_PER_COMMAND):
            found = self.client.fetch(uids[start : start + _UIDS_PER_COMMAND], items)
            yield from ((by_uid[uid], found[uid]) for uid in sorted(found) if uid in by_uid)


def _search_term(address: str) -> str:
    """Return the address, without its domain if that is internationalised and has two spellings."""
    return address if len(spellings_of(address)) == 1 else f"{address.rpartition('@')[0]}@"


def _from_day_of(since: datetime) -> list[object]:
    """Return a SINCE from a day earlier, as it takes only dates, in the server's time zone."""
    return ["SINCE", (since - timedelta(days=1)).date()]


def _arrival(data: dict[bytes, Any]) -> datetime:
    # imapclient gives None for a date that it cannot read. Such mail counts as new.
    return (data[b"INTERNALDATE"] or datetime.now(UTC)).astimezone(UTC)
