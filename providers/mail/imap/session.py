"""One signed-in connection, and the IMAP commands that draftd builds on."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from imapclient import IMAPClient

from draftd.providers.mail.headers import addresses_in, headers_of
from draftd.providers.mail.imap.folders import Folders
from draftd.providers.mail.imap.large import TextOnlyCopy
from draftd.providers.mail.mailbox import Label, Stored

_WHOLE_BYTES = 1024 * 1024  # a larger message comes without its attachments' content
_UIDS_PER_COMMAND = 500  # servers limit a command's length


class Ref(NamedTuple):
    """A UID means something only under its folder's UIDVALIDITY (RFC 9051, section 2.3.1.1)."""

    validity: int
    uid: int
    folder: str

    def __str__(self) -> str:
        return f"{self.validity}:{self.uid}:{self.folder}"

    @classmethod
    def parse(cls, text: str) -> Self:
        validity, uid, folder = text.split(":", 2)
        return cls(int(validity), int(uid), folder)


def keyword(label: Label) -> bytes:
    return f"draftd-{label.lower()}".encode()


class Session:
    def __init__(self, client: IMAPClient, folders: Folders) -> None:
        self.client = client
        self.folders = folders
        self._selected: dict[bytes, Any] = {}
        self._folder = ""
        self._recipients: dict[Ref, frozenset[str]] = {}  # a stored message never changes

    def open(self, folder: str, *, write: bool = False) -> int:
        """Select a folder and return its UIDVALIDITY. Only a fresh SELECT shows all new mail."""
        self._selected = self.client.select_folder(folder, readonly=not write)
        self._folder = folder
        return int(self._selected[b"UIDVALIDITY"])

    def open_at(self, ref: Ref, *, write: bool = False) -> bool:
        """Select the ref's folder, and tell whether the ref still means anything."""
        known = self.folders.watched + self.folders.drafts + self.folders.sent
        return ref.folder in known and self.open(ref.folder, write=write) == ref.validity

    def keeps(self, flag: bytes) -> bool:
        """Tell whether the folder, opened for writing, would remember this flag."""
        permanent = {each.lower() for each in self._selected.get(b"PERMANENTFLAGS", [b"\\*"])}
        return flag.lower() in permanent or b"\\*" in permanent

    def knows(self, flag: bytes) -> bool:
        """Tell whether the folder has such a keyword; some servers refuse a search for others."""
        return flag.lower() in {each.lower() for each in self._selected.get(b"FLAGS", [])}

    def highest_uid(self) -> int:
        if b"UIDNEXT" in self._selected:
            return int(self._selected[b"UIDNEXT"]) - 1
        return max(self.client.search(["ALL"]), default=0)

    def search(self, *criteria: object) -> list[Ref]:
        validity = self._selected[b"UIDVALIDITY"]
        uids = self.client.search(["UNDELETED", *criteria])
        return [Ref(validity, uid, self._folder) for uid in sorted(uids)]

    def arrived_since(self, since: datetime) -> list[Ref]:
        # SINCE knows only days, in a time zone of the server's choosing.
        refs = self.search("SINCE", (since - timedelta(days=1)).date())
        return [ref for ref, data in self._fetch(refs, "INTERNALDATE") if _arrival(data) >= since]

    def addressed_to(self, address: str, refs: list[Ref]) -> list[Ref]:
        """Compare the headers here: a server's own search matches parts of addresses, or lags."""
        unread = [ref for ref in refs if ref not in self._recipients]
        for ref, data in self._fetch(unread, "BODY.PEEK[HEADER.FIELDS (TO CC)]"):
            # Servers differ in how they echo the section's name.
            fields = b"".join(value or b"" for key, value in data.items() if b"BODY[" in key)
            self._recipients[ref] = addresses_in(headers_of(fields), "To", "Cc")
        return [ref for ref in refs if address.lower() in self._recipients.get(ref, ())]

    def read(self, ref: Ref) -> Stored | None:
        data = dict(self._fetch([ref], "FLAGS", "INTERNALDATE", "RFC822.SIZE")).get(ref)
        flags = {flag.lower() for flag in data[b"FLAGS"]} if data else set()
        if data is None or b"\\deleted" in flags:
            return None
        if data[b"RFC822.SIZE"] > _WHOLE_BYTES:
            raw = TextOnlyCopy(self.client, ref.uid).fetch()
        else:
            raw = dict(self._fetch([ref], "BODY.PEEK[]")).get(ref, {}).get(b"BODY[]")
        if raw is None:
            return None
        labels = frozenset(label for label in Label if keyword(label) in flags)
        return Stored(str(ref), raw, _arrival(data), labels, answered=b"\\answered" in flags)

    def erase(self, uid: int) -> None:
        self.client.delete_messages([uid])
        # A plain EXPUNGE would also purge what the owner has only marked as deleted.
        if self.client.has_capability("UIDPLUS"):
            self.client.uid_expunge([uid])

    def _fetch(self, refs: Iterable[Ref], *items: str) -> Iterator[tuple[Ref, dict[bytes, Any]]]:
        by_uid = {ref.uid: ref for ref in refs}
        uids = list(by_uid)
        for start in range(0, len(uids), _UIDS_PER_COMMAND):
            found = self.client.fetch(uids[start : start + _UIDS_PER_COMMAND], items)
            yield from ((by_uid[uid], found[uid]) for uid in sorted(found) if uid in by_uid)


def _arrival(data: dict[bytes, Any]) -> datetime:
    # imapclient gives None for a date that it cannot read. Such mail counts as new.
    return (data[b"INTERNALDATE"] or datetime.now(UTC)).astimezone(UTC)
