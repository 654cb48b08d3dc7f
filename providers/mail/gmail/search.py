"""Finds mail by address, thread or id. Gmail's search is loose and lags, so hits are checked."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from email.message import Message as Headers
from functools import lru_cache
from itertools import islice

from draftd.errors import MessageFault
from draftd.providers.mail.gmail.api import GmailApi
from draftd.providers.mail.gmail.faults import NotFound
from draftd.providers.mail.gmail.resources import GmailMessage, Listing
from draftd.providers.mail.headers import addresses_in, is_from_or_answers, spellings_of
from draftd.providers.mail.mailbox import MAX_ANSWERS

# This many of the newest are looked at one by one, whatever the search says.
LATEST_MAIL = 20
_LATEST_DRAFTS = 50
_CACHED_ENVELOPES = 2_000
_CACHED_MAILS = 100
_CACHED_BYTES = 2 * 1024 * 1024
_ENVELOPE = ["From", "To", "Cc", "Message-ID", "In-Reply-To", "References"]


def after(moment: datetime) -> str:
    return f"after:{max(1, int(moment.timestamp()) - 1)}"


class Search:
    def __init__(self, api: GmailApi, read: Callable[[str], GmailMessage | None]) -> None:
        self._api = api
        self._read = read
        # What stands under a message id never changes: an edited draft gets a new one.
        self._mails: dict[str, GmailMessage] = {}
        self._envelope = lru_cache(_CACHED_ENVELOPES)(self._fetch_envelope)

    def sent_to(self, address: str, since: datetime) -> list[GmailMessage]:
        def listed(query: str | None) -> Iterator[str]:
            return self._api.message_ids("SENT", query and f"{query} {after(since)}")

        found = self._addressed_to(address, listed, LATEST_MAIL, self._read_cached)
        return [message for message in found if message.arrived >= since]

    def drafts_to(self, address: str) -> list[GmailMessage]:
        def listed(query: str | None) -> Iterator[str]:
            return (draft.message.id for draft in self._api.drafts(query))

        found = self._addressed_to(address, listed, _LATEST_DRAFTS, self._read)
        # Ids rise with time, whereas a draft's date may be that of its header.
        return sorted((each for each in found if each.is_waiting_draft), key=lambda each: each.id)

    def copied_to(self, address: str, since: datetime) -> list[GmailMessage]:
        def listed(query: str | None) -> Iterator[str]:
            if query is None:
                return self._api.message_ids("INBOX")
            return self._api.message_ids(None, f"{query} {after(since)}")

        found = self._addressed_to(address, listed, LATEST_MAIL, self._read_cached)
        return [m for m in found if m.arrived >= since and m.is_mail and "SENT" not in m.label_ids]

    def answers_from(
        self, address: str, sent: Mapping[str, str], since: datetime
    ) -> list[GmailMessage]:
        query = f"{_any_of(address, 'from')} {after(since)}"
        pages = self._api.pages("messages.list", q=query, includeSpamTrash=True)
        refs = [
            *(each.id for each in next(pages).messages[:MAX_ANSWERS]),
            *islice(self._api.message_ids("INBOX"), LATEST_MAIL),
            *self._received_in_threads_of(sent),
        ]
        wanted = (r for r in refs if is_from_or_answers(self._envelope(r), address, sent.values()))
        found = filter(None, map(self._read, dict.fromkeys(wanted)))
        recent = (m for m in found if m.arrived >= since and "DRAFT" not in m.label_ids)
        return sorted(recent, key=lambda message: message.arrived)[-MAX_ANSWERS:]

    def since(self, label_id: str | None, moment: datetime) -> list[str]:
        """Return a label's refs since a moment, newest first, and its latest ones however old."""
        latest = islice(self._api.message_ids(label_id), LATEST_MAIL)
        return list(dict.fromkeys([*latest, *self._api.message_ids(label_id, after(moment))]))

    def find(self, label_id: str, message_id: str) -> str | None:
        """Return the ref of the mail that has this label and this Message-ID."""
        proposed = self._api.message_ids(label_id, f"rfc822msgid:{message_id.strip('<>')}")
        refs = [*proposed, *islice(self._api.message_ids(label_id), LATEST_MAIL)]
        return next((r for r in refs if message_id in str(self._envelope(r)["Message-ID"])), None)

    def _received_in_threads_of(self, sent: Mapping[str, str]) -> Iterator[str]:
        known = filter(None, (self._api.message(ref, "minimal") for ref in sent))
        for thread_id in dict.fromkeys(message.thread_id for message in known):
            with suppress(NotFound):
                thread = self._api.call("threads.get", Listing, id=thread_id, format="minimal")
                latest = thread.messages[-MAX_ANSWERS:]
                yield from (m.id for m in latest if m.label_ids.isdisjoint({"SENT", "DRAFT"}))

    def _addressed_to(
        self,
        address: str,
        listed: Callable[[str | None], Iterator[str]],
        latest: int,
        read: Callable[[str], GmailMessage | None],
    ) -> list[GmailMessage]:
        def is_to_them(ref: str) -> bool:
            return address.lower() in addresses_in(self._envelope(ref), "To", "Cc")

        refs = list(filter(is_to_them, listed(_any_of(address, "to", "cc")))) if address else []
        for ref in islice(listed(None), latest):
            with suppress(MessageFault):  # nothing says that it is to this address
                if is_to_them(ref):
                    refs.append(ref)
        return sorted(filter(None, map(read, dict.fromkeys(refs))), key=lambda each: each.arrived)

    def _read_cached(self, ref: str) -> GmailMessage | None:
        mails = self._mails
        if message := mails.pop(ref, None) or self._read(ref):
            mails[ref] = message
        while len(mails) > _CACHED_MAILS or sum(len(m.raw) for m in mails.values()) > _CACHED_BYTES:
            del mails[next(iter(mails))]
        return message

    def _fetch_envelope(self, ref: str) -> Headers:
        message = self._api.message(ref, "metadata", metadataHeaders=_ENVELOPE)
        envelope = Headers()
        for header in message.payload.headers if message else ():
            envelope.set_raw(header.name, header.value)
        return envelope


def _any_of(address: str, *fields: str) -> str:
    """Return a query for an address in any of the fields, with search operators taken out of it."""
    spelled = (re.sub(r'[\s"\\{}()]+', " ", each).strip() for each in spellings_of(address.lower()))
    return "{" + " ".join(f'{field}:"{each}"' for each in spelled for field in fields) + "}"
