"""Stores draftd's labels on an IMAP server: as keywords or, on Gmail, as its real labels."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from draftd.findings import Finding, Severity
from draftd.providers.mail.mailbox import NESTED_LABELS, Label, nested_labels_finding

Selected = Mapping[bytes, Any]
"""The server's response to the SELECT of the open folder."""


class KeywordLabels:
    fetch_item = b"FLAGS"

    def __init__(self, client: IMAPClient) -> None:
        self._client = client

    def read(self, fetched: Mapping[bytes, Any]) -> frozenset[Label]:
        flags = _lowered(fetched[self.fetch_item])
        return frozenset(label for label in Label if _keyword(label) in flags)

    def criteria(self, label: Label, folder: Selected) -> list[object] | None:
        """Return search criteria, or None for an unknown keyword, which some servers refuse."""
        return ["KEYWORD", _keyword(label)] if _knows(folder, label) else None

    def create(self) -> None:
        """Do nothing: a keyword is created when it is first set."""

    def change(self, uid: int, add: Set[Label], remove: Set[Label], folder: Selected) -> None:
        if added := [_keyword(label) for label in add if _keeps(folder, label)]:
            self._client.add_flags([uid], added, silent=True)
        if removed := [_keyword(label) for label in remove if _knows(folder, label)]:
            self._client.remove_flags([uid], removed, silent=True)

    def examine(self, folder: Selected) -> Finding:
        if all(_keeps(folder, label) for label in Label):
            return Finding("labels", "kept as keywords, such as draftd-urgent")
        text = "The server keeps no keywords, so go by stars and the report, and redraft by a note."
        return Finding("labels", text, Severity.WARNING)


class GmailLabels:
    """Gmail's own labels, which IMAP lists as folders. Gmail keeps keywords too, but shows none."""

    fetch_item = b"X-GM-LABELS"

    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._are_made = False

    def read(self, fetched: Mapping[bytes, Any]) -> frozenset[Label]:
        # imapclient gives a label such as 2026 as a number.
        names = _lowered(n for n in fetched.get(self.fetch_item, ()) if isinstance(n, bytes))
        return frozenset(label for label in Label if label.nested.lower().encode() in names)

    def criteria(self, label: Label, folder: Selected) -> list[object]:
        return ["X-GM-LABELS", label.nested]

    def create(self) -> None:
        for name in () if self._are_made else self._missing():
            with suppress(IMAPClientError):  # one that is hidden from IMAP exists all the same
                self._client.create_folder(name)
        self._are_made = True

    def change(self, uid: int, add: Set[Label], remove: Set[Label], folder: Selected) -> None:
        self.create()
        if add:
            self._client.add_gmail_labels([uid], [each.nested for each in add], silent=True)
        if remove:
            self._client.remove_gmail_labels([uid], [each.nested for each in remove], silent=True)

    def examine(self, folder: Selected) -> Finding:
        return nested_labels_finding(self._missing())

    def _missing(self) -> list[str]:
        listed = {name.lower() for *_, name in self._client.list_folders()}
        return [name for name in NESTED_LABELS if name.lower() not in listed]


def is_gmail(client: IMAPClient) -> bool:
    return bool(client.has_capability("X-GM-EXT-1"))


def _keyword(label: Label) -> bytes:
    return f"draftd-{label.lower()}".encode()


def _keeps(folder: Selected, label: Label) -> bool:
    """Tell whether the folder, opened for writing, would remember this keyword."""
    permanent = _lowered(folder.get(b"PERMANENTFLAGS", [b"\\*"]))
    return _keyword(label) in permanent or b"\\*" in permanent


def _knows(folder: Selected, label: Label) -> bool:
    """Tell whether the folder lists the keyword, or takes any as Stalwart does, listing none."""
    takes_any = b"\\*" in folder.get(b"PERMANENTFLAGS", ())
    return takes_any or _keyword(label) in _lowered(folder.get(b"FLAGS", []))


def _lowered(names: Iterable[bytes]) -> set[bytes]:
    return {name.lower() for name in names}
