"""Follows Gmail's history, and rescans the mailbox when that has expired."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice, takewhile

from pydantic import BaseModel, ValidationError

from draftd.errors import MessageFault
from draftd.providers.mail.gmail import search
from draftd.providers.mail.gmail.api import GmailApi
from draftd.providers.mail.gmail.faults import NotFound, Rejected
from draftd.providers.mail.gmail.labels import LabelIds
from draftd.providers.mail.gmail.resources import GmailMessage, HistoryRecord, Profile
from draftd.providers.mail.mailbox import Changes, Label

_EVENTS = ["messageAdded", "labelAdded"]


class _Cursor(BaseModel):
    history: str
    redraft: tuple[str, ...]
    """The refs that carry Redraft, kept here so that an idle poll need not ask for them."""


class HistorySync:
    def __init__(self, api: GmailApi, labels: LabelIds, watched: Sequence[str]) -> None:
        self._api = api
        self._labels = labels
        self._watched = watched

    def changes(self, cursor: str | None, since: datetime) -> Changes:
        try:
            start = _Cursor.model_validate_json(cursor or "")
            pages = list(
                self._api.pages("history.list", startHistoryId=start.history, historyTypes=_EVENTS)
            )
        except (ValidationError, Rejected):  # none, IMAP's, or older than Gmail remembers
            return self._scan(since)
        history = pages[-1].history_id or start.history
        gained = self._labels_gained([record for page in pages for record in page.history])
        if not gained and not start.redraft:
            return _changes(history)

        def refs_that_gained(label_ids: list[str]) -> list[str]:
            return [ref for ref, labels in gained.items() if not labels.isdisjoint(label_ids)]

        self._labels.refresh()
        redraft = self._labels.ids([Label.REDRAFT.nested])
        candidates = dict.fromkeys([*start.redraft, *refs_that_gained(redraft)])
        marked = filter(None, map(self._peek, candidates))
        return _changes(
            history,
            arrived=refs_that_gained(self._labels.watched(self._watched)),
            sent=refs_that_gained(["SENT"]),
            redraft=[m.id for m in marked if m.is_mail and not m.label_ids.isdisjoint(redraft)],
        )

    def _labels_gained(self, records: list[HistoryRecord]) -> dict[str, set[str]]:
        """Return the label ids that each message gained."""
        gained: dict[str, set[str]] = defaultdict(set)
        for record in records:
            for added in (change.message for change in record.messages_added):
                if (message := self._with_labels(added)) and message.is_mail:
                    gained[message.id] |= message.label_ids
            for change in record.labels_added:
                gained[change.message.id] |= change.label_ids
                # Mail taken out of Spam is not added: it gains INBOX, and brings its labels.
                if "INBOX" in change.label_ids and (message := self._with_labels(change.message)):
                    gained[message.id] |= message.label_ids
        return gained

    def _with_labels(self, message: GmailMessage) -> GmailMessage | None:
        """Fetch the message's labels if it has none, since history.list promises only its ids."""
        return message if message.label_ids else self._peek(message.id)

    def _scan(self, since: datetime) -> Changes:
        history = "1"  # an emulator without profiles keeps all its history
        with suppress(NotFound):
            # First, so that what arrives during the scan is in the history after it.
            history = self._api.call("getProfile", Profile).history_id
        self._labels.refresh()
        watched = self._labels.watched(self._watched)
        redraft = self._labels.ids([Label.REDRAFT.nested])
        return _changes(
            history,
            arrived=[ref for label in watched for ref in self._since(label, since)],
            sent=self._since("SENT", since),
            redraft=[ref for label in redraft for ref in self._api.message_ids(label)],
        )

    def _since(self, label_id: str, since: datetime) -> list[str]:
        found = list(self._api.message_ids(label_id, search.after(since)))
        latest = islice(self._api.message_ids(label_id), search.LATEST_MAIL)
        unindexed = (self._peek(ref) for ref in latest if ref not in found)
        missed = takewhile(lambda message: message.arrived >= since, filter(None, unindexed))
        return [*(message.id for message in missed), *found][::-1]

    def _peek(self, ref: str) -> GmailMessage | None:
        try:
            return self._api.message(ref, "minimal")
        except MessageFault:  # taken for new mail, so that it is tried again and gets a receipt
            watched = frozenset(self._labels.watched(self._watched))
            return GmailMessage.model_construct(id=ref, label_ids=watched)


def _changes(
    history: str, arrived: Sequence[str] = (), sent: Sequence[str] = (), redraft: Sequence[str] = ()
) -> Changes:
    cursor = _Cursor(history=history, redraft=tuple(redraft))
    return Changes(
        cursor.model_dump_json(), tuple(dict.fromkeys(arrived)), tuple(sent), cursor.redraft
    )
