"""What each API method does to the account, and what it answers."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from email.utils import parseaddr

from tests.support.gmail import mime
from tests.support.gmail.errors import Invalid, NotFound, Refusal, Violation
from tests.support.gmail.search import matcher

_HISTORY_KEYS = {
    "messageAdded": "messagesAdded",
    "messageDeleted": "messagesDeleted",
    "labelAdded": "labelsAdded",
    "labelRemoved": "labelsRemoved",
}


class Methods:
    """One for each method served, named as in discovery: `drafts.create` is `drafts_create`."""

    def __init__(self, account, page_size):
        self._account, self._page_size = account, page_size

    def call(self, name, given):
        method = getattr(self, re.sub(r"\.|(?=[A-Z])", "_", name).lower(), None)
        if not method:
            raise Refusal(501, "notImplemented", f"The stand-in lacks {name}.")
        with self._account.lock:
            return _without_empty_lists(method(given))

    def get_profile(self, _):
        return {"emailAddress": self._account.address, "historyId": str(self._account.history_id)}

    def settings_send_as_list(self, _):
        return {"sendAs": self._account.send_as}

    def history_list(self, given):
        account, start = self._account, int(given["startHistoryId"])
        if not account.oldest_history_id <= start <= account.history_id:
            raise NotFound
        kinds, label = given.get("historyTypes", _HISTORY_KEYS), given.get("labelId")
        records = [
            _record(change, account.bare_history)
            for change in account.history
            if change.id > start and change.kind in kinds
            if not label or label in change.labels_then | change.labels_changed
        ]
        return self._page("history", records, given) | {"historyId": str(account.history_id)}

    def messages_list(self, given):
        labels, matches = self._known_labels(given.get("labelIds", ())), matcher(given.get("q"))
        hidden = set() if given.get("includeSpamTrash") == "true" else {"SPAM", "TRASH"}
        found = [
            message
            for message in self._account.messages.values()
            if labels <= message.labels and not hidden & message.labels and matches(message)
        ]
        found.sort(key=lambda message: (message.milliseconds, message.id), reverse=True)
        return self._page("messages", [_ids(message) for message in found], given)

    def messages_get(self, given):
        return _resource(self._message(given["id"]), given)

    def messages_insert(self, given):
        raw, labels = urlsafe_b64decode(given["body"]["raw"] + "=="), given["body"]["labelIds"]
        is_own = parseaddr(mime.header(raw, "From"))[1] == self._account.address
        return _labelled(self._account.add(raw, self._known_labels(labels + ["SENT"] * is_own)))

    def messages_modify(self, given):
        message = self._message(given["id"])
        add = self._known_labels(given["body"].get("addLabelIds", ()))
        remove = self._known_labels(given["body"].get("removeLabelIds", ()))
        if not add | remove or add & remove or (add | remove) & {"DRAFT", "SENT"}:
            raise Invalid("Invalid label change")
        may_be_trashed = add == {"TRASH"} and self._account.labels_drafts_as_trash
        if "DRAFT" in message.labels and not may_be_trashed:
            raise Invalid("A draft takes no labels")
        self._account.relabel(message, add, remove)
        return _labelled(message)

    def messages_trash(self, given):
        self._account.relabel(message := self._message(given["id"]), ["TRASH"])
        return _labelled(message)

    def threads_get(self, given):
        if not (messages := self._account.thread(given["id"])):
            raise NotFound
        return {"id": given["id"], "messages": [_resource(each, given) for each in messages]}

    def labels_list(self, _):
        return {"labels": list(self._account.labels.values())}

    def labels_create(self, given):
        name = given["body"].get("name", "")
        existing = self._account.label_named(name)
        if not 0 < len(name) <= 225 or (existing and existing["type"] == "system"):
            raise Invalid("Invalid label name")
        if existing:
            raise Refusal(409, "aborted", "Label name exists or conflicts")
        return self._account.add_label(given["body"])

    def drafts_list(self, given):
        matches, waiting = matcher(given.get("q")), self._account.waiting_drafts()
        found = [{"id": id, "message": _ids(m)} for id, m in waiting.items() if matches(m)]
        return self._page("drafts", found[::-1], given)

    def drafts_get(self, given):
        return {"id": given["id"], "message": _resource(self._draft(given["id"]), given)}

    def drafts_create(self, given):
        message = given["body"].get("message", {})
        if not message.get("raw"):
            raise Violation("body.message.raw is missing")
        raw = urlsafe_b64decode(message["raw"] + "==")
        thread = self._thread_joined(raw, message.get("threadId"))
        id = self._account.add_draft(self._as_stored(raw), thread=thread)
        return {"id": id, "message": _labelled(self._account.drafts[id])}

    def drafts_delete(self, given):
        # Whatever is behind the id goes, even a reply that has been sent.
        self._account.destroy(self._draft(given["id"]))
        del self._account.drafts[given["id"]]

    def _thread_joined(self, raw, id):
        if not id:
            return None
        if not (thread := self._account.thread(id)):
            raise NotFound
        is_reply = mime.header(raw, "In-Reply-To") and mime.header(raw, "References")
        return id if is_reply and mime.topic(raw) in {m.topic for m in thread} else None

    def _as_stored(self, raw):
        send_as = self._account.send_as
        allowed = {
            each["sendAsEmail"].lower()
            for each in send_as
            if each.get("isPrimary") or each.get("verificationStatus") == "accepted"
        }
        written = {name.lower(): value for name, value in mime.headers(raw)}
        sender = parseaddr(written.get("from", ""))[1]
        if sender.lower() not in allowed:
            defaults = (each["sendAsEmail"] for each in send_as if each.get("isDefault"))
            sender = next(defaults, self._account.address)
            raw = mime.with_header(raw, "From", sender)
        if self._account.rewrites_drafts:
            raw = mime.encoded_anew(mime.with_header(raw, "From", f"Name From Gmail <{sender}>"))
        return mime.with_new_message_id(raw)

    def _message(self, id):
        if not re.fullmatch(r"[0-9a-f]{1,16}", id):
            raise Invalid("Invalid id value")
        if id not in self._account.messages:
            raise NotFound
        return self._account.messages[id]

    def _draft(self, id):
        if id not in self._account.drafts:
            raise NotFound
        return self._account.drafts[id]

    def _known_labels(self, ids):
        if unknown := set(ids) - self._account.labels.keys():
            raise Invalid(f"Invalid label: {min(unknown)}")
        return set(ids)

    def _page(self, key, items, given):
        if not (token := re.fullmatch(r"from-(\d+)", given.get("pageToken") or "from-0")):
            raise Invalid("Invalid pageToken")
        start = int(token[1])
        end = start + min(int(given.get("maxResults", 0)) or 100, self._page_size)
        more = {"nextPageToken": f"from-{end}"} if end < len(items) else {}
        return {key: items[start:end]} | more


def _ids(message):
    return {"id": message.id, "threadId": message.thread}


def _labelled(message):
    return _ids(message) | {"labelIds": sorted(message.labels)}


def _resource(message, given):
    minimal = _labelled(message) | {
        "historyId": str(message.history_id),
        "internalDate": str(message.milliseconds),
        "sizeEstimate": len(message.raw),
    }
    match given.get("format"):
        case "minimal":
            return minimal
        case "raw":
            return minimal | {"raw": urlsafe_b64encode(message.raw).decode().rstrip("=")}
        case "metadata":
            wanted = {name.lower() for name in given.get("metadataHeaders", ())}
            headers = [
                {"name": name, "value": value}
                for name, value in mime.headers(message.raw)
                if not wanted or name.lower() in wanted
            ]
            return minimal | {"payload": {"headers": headers}}
    raise Refusal(501, "notImplemented", "The stand-in lacks the format full.")


def _record(change, is_bare):
    ids = _ids(change.message)
    message = ids if is_bare else ids | {"labelIds": sorted(change.labels_then)}
    entry = {"message": message, "labelIds": sorted(change.labels_changed)}
    return {"id": str(change.id), "messages": [ids], _HISTORY_KEYS[change.kind]: [entry]}


def _without_empty_lists(value):
    if isinstance(value, dict):
        return {key: _without_empty_lists(item) for key, item in value.items() if item != []}
    return [_without_empty_lists(item) for item in value] if isinstance(value, list) else value
