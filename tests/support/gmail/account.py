"""What one Gmail account holds. Callers take `lock` around each change or look."""

import threading
import time
from dataclasses import dataclass
from email.utils import parseaddr
from functools import cached_property
from itertools import count

from tests.support.gmail import mime
from tests.support.mails import OWNER, SUPPORT

SYSTEM_LABELS = ["INBOX", "SENT", "DRAFT", "SPAM", "TRASH", "UNREAD", "STARRED", "IMPORTANT"]
SYSTEM_LABELS += [
    f"CATEGORY_{tab}" for tab in ("PERSONAL", "SOCIAL", "PROMOTIONS", "UPDATES", "FORUMS")
]


@dataclass
class Message:
    id: str
    thread: str
    raw: bytes
    labels: set
    milliseconds: int
    indexed: bool
    history_id: int = 0

    @cached_property
    def topic(self):
        return mime.topic(self.raw)

    @cached_property
    def sender(self):
        return parseaddr(mime.header(self.raw, "From"))[1].lower()

    @cached_property
    def message_id(self):
        return mime.header(self.raw, "Message-ID")


@dataclass
class Change:
    id: int
    kind: str
    message: Message
    labels_then: set
    labels_changed: set


class Account:
    def __init__(self):
        self.lock = threading.RLock()
        self.address = OWNER
        self.send_as = [
            {"sendAsEmail": OWNER, "displayName": "", "isPrimary": True, "isDefault": True},
            {"sendAsEmail": SUPPORT, "displayName": "", "verificationStatus": "accepted"},
        ]
        self.rewrites_drafts = self.search_lags = self.bare_history = False
        self.labels_drafts_as_trash = True  # As users report. Google's guide says otherwise.
        self.messages = {}
        self.drafts = {}  # Draft id to its latest message, even once sent or discarded.
        self.labels = {name: {"id": name, "name": name, "type": "system"} for name in SYSTEM_LABELS}
        self.history = []
        self.history_id = self.oldest_history_id = 9950  # Soon a digit longer: text sorts wrongly.
        self._numbers = count(1)

    def add(self, raw, labels, when=None, thread=None):
        """Store a message; without a thread it starts one."""
        id = f"{0x19A0C0FFEE000000 + next(self._numbers):016x}"
        milliseconds = int((when.timestamp() if when else time.time()) * 1000)
        message = Message(id, thread or id, raw, set(labels), milliseconds, not self.search_lags)
        self.messages[id] = message
        self._record("messageAdded", message)
        return message

    def destroy(self, message):
        del self.messages[message.id]
        self._record("messageDeleted", message)

    def relabel(self, message, add=(), remove=()):
        if added := set(add) - message.labels:
            message.labels |= added
            self._record("labelAdded", message, added)
        if removed := set(remove) & message.labels:
            message.labels -= removed
            self._record("labelRemoved", message, removed)

    def thread(self, id):
        return [message for message in self.messages.values() if message.thread == id]

    def thread_answered_by(self, raw):
        references = mime.header(raw, "References").split()
        return self._thread_with(mime.topic(raw), lambda other: other.message_id in references)

    def thread_for(self, raw):
        """Where a mail lands: with what it answers, else with its sender's like-named mail."""
        sender = parseaddr(mime.header(raw, "From"))[1].lower()
        return self.thread_answered_by(raw) or self._thread_with(
            mime.topic(raw), lambda other: other.sender == sender and "DRAFT" not in other.labels
        )

    def _thread_with(self, topic, is_related):
        related = (m for m in self.messages.values() if m.topic == topic and is_related(m))
        return next((message.thread for message in related), None)

    def add_draft(self, raw, when=None, thread=None):
        id = f"r-{next(self._numbers)}"
        self.drafts[id] = self.add(raw, {"DRAFT"}, when, thread)
        return id

    def replace_draft(self, id, raw, labels, when=None):
        """Saving and sending alike put a new message behind the same draft id."""
        old = self.drafts[id]
        self.drafts[id] = self.add(raw, labels, when, old.thread)
        self.destroy(old)

    def waiting_drafts(self):
        return {
            id: message
            for id, message in self.drafts.items()
            if message.labels.isdisjoint({"SENT", "TRASH"})
        }

    def label_named(self, name):
        same = (label for label in self.labels.values() if label["name"].lower() == name.lower())
        return next(same, None)

    def add_label(self, resource):
        id = f"Label_{next(self._numbers)}"
        self.labels[id] = resource | {"id": id, "type": "user"}
        return self.labels[id]

    def label_names(self):
        with self.lock:
            return {each["name"]: each for each in self.labels.values() if each["type"] == "user"}

    def delete_label(self, name):
        with self.lock:
            id = self.label_named(name)["id"]
            for message in self.messages.values():
                self.relabel(message, remove=[id])
            del self.labels[id]

    def catch_up(self):
        with self.lock:
            for message in self.messages.values():
                message.indexed = True

    def expire_history(self):
        with self.lock:
            self.history_id = self.oldest_history_id = self.history_id + 100
            self.history.clear()

    def _record(self, kind, message, labels=()):
        self.history_id = message.history_id = self.history_id + 7
        self.history.append(Change(self.history_id, kind, message, {*message.labels}, {*labels}))
