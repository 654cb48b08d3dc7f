"""The owner's Gmail app: how tests put mail in and look at it, without going through the API."""

from functools import wraps

from tests.support.gmail import mime
from tests.support.mails import date_of, parsed


def _locked(method):
    @wraps(method)
    def locked(self, *args, **kwargs):
        with self._account.lock:
            return method(self, *args, **kwargs)

    return locked


class GmailPhone:
    def __init__(self, gmail):
        self.gmail = gmail
        self._account = gmail.account
        self._received = []

    @_locked
    def receive(self, raw, labels=("INBOX", "UNREAD")):
        self._received.append(id := self._put(raw, labels))
        return id

    @_locked
    def send(self, raw):
        return self._put(raw, ["SENT"])

    @_locked
    def write_draft(self, raw):
        return self._account.add_draft(raw, date_of(raw), self._account.thread_answered_by(raw))

    def received(self):
        return list(self._received)

    @_locked
    def sent(self):
        return [m.raw for m in self._account.messages.values() if "SENT" in m.labels]

    @_locked
    def drafts(self):
        return [draft.raw for draft in self._account.waiting_drafts().values()]

    @_locked
    def draft_threads(self):
        return [draft.thread for draft in self._account.waiting_drafts().values()]

    @_locked
    def delete_drafts(self):
        for draft in self._account.waiting_drafts().values():
            self._account.relabel(draft, add=["TRASH"])

    @_locked
    def discard(self, raw):
        for draft in self._account.waiting_drafts().values():
            if draft.raw == raw:
                self._account.relabel(draft, add=["TRASH"])

    def send_to_self(self, raw):
        self.receive(raw, ["INBOX", "SENT", "UNREAD"])

    @_locked
    def move(self, raw, place):
        """Move a received mail to "Junk", "Trash" or "Archive"."""
        added = {"Junk": ["SPAM"], "Trash": ["TRASH"], "Archive": []}[place]
        self.relabel(self._id_of(raw), added, ["INBOX"])

    @_locked
    def inbox(self):
        return [each.raw for each in self._account.messages.values() if "INBOX" in each.labels]

    def marks(self, raw):
        """Which of "starred", "read" and draftd's labels a mail has."""
        labels = self.labels(self._id_of(raw))
        ours = {name.removeprefix("draftd/") for name in labels if name.startswith("draftd/")}
        return (
            ours
            | ({"starred"} if "STARRED" in labels else set())
            | (set() if "UNREAD" in labels else {"read"})
        )

    def add_label(self, raw, label):
        self.relabel(self._id_of(raw), ["STARRED" if label == "starred" else f"draftd/{label}"])

    @_locked
    def _id_of(self, raw):
        return next(each.id for each in self._account.messages.values() if each.raw == raw)

    def relabel_received(self, position, add=(), remove=()):
        names = ([f"draftd/{label}" for label in labels] for labels in (add, remove))
        self.relabel(self._received[position], *names)

    @_locked
    def inbox_size(self):
        return sum("INBOX" in each.labels for each in self._account.messages.values())

    @_locked
    def our_labels(self, folder, position):
        sent = [m.id for m in self._account.messages.values() if "SENT" in m.labels]
        names = self.labels((sent if folder == "Sent" else self._received)[position])
        return {name.removeprefix("draftd/") for name in names if name.startswith("draftd/")}

    def is_unread(self, position):
        return "UNREAD" in self.labels(self._received[position])

    @_locked
    def edit_draft(self, text):
        """Save the only draft anew, with another Message-ID and no X- headers."""
        ((id, draft),) = self._account.waiting_drafts().items()
        edited = parsed(draft.raw)
        edited.clear_content()
        edited.set_content(text)
        for name in {name for name in edited if name.lower().startswith("x-")}:
            del edited[name]
        raw = mime.with_new_message_id(edited.as_bytes())
        self._account.replace_draft(id, raw, ["DRAFT"], date_of(raw))

    @_locked
    def send_draft(self):
        ((id, draft),) = self._account.waiting_drafts().items()
        self._account.replace_draft(id, draft.raw, ["SENT"], date_of(draft.raw))

    @_locked
    def delete_received(self):
        for id in self._received:
            self.relabel(id, add=["TRASH"], remove=["INBOX"])

    @_locked
    def everything_but_drafts(self):
        messages = self._account.messages.values()
        return [(m.raw, self.labels(m.id)) for m in messages if "DRAFT" not in m.labels]

    @_locked
    def labels(self, message_id):
        ids = self._account.messages[message_id].labels
        return {self._account.labels[id]["name"] for id in ids}

    @_locked
    def relabel(self, message_id, add=(), remove=()):
        message = self._account.messages[message_id]
        known = filter(self._account.label_named, remove)
        self._account.relabel(message, self._label_ids(add), self._label_ids(known))

    @_locked
    def label_thread(self, message_id, name):
        for message in self._account.thread(self.thread_of(message_id)):
            if "DRAFT" not in message.labels:
                self.relabel(message.id, add=[name])

    @_locked
    def thread_of(self, message_id):
        return self._account.messages[message_id].thread

    def _put(self, raw, labels):
        thread = self._account.thread_for(raw)
        return self._account.add(raw, self._label_ids(labels), date_of(raw), thread).id

    def _label_ids(self, names):
        account = self._account
        return [(account.label_named(n) or account.add_label({"name": n}))["id"] for n in names]
