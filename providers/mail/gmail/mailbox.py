"""The `Mailbox` protocol over the Gmail API. A ref is a message id, also for a draft."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, cached_property

from draftd.errors import DraftdError, MessageFault, SetupError
from draftd.findings import Finding
from draftd.providers.mail.attachments import FileChoice, files_of_stream, text_of_stream
from draftd.providers.mail.gmail.api import GmailApi, Quota
from draftd.providers.mail.gmail.faults import NotFound, Rejected
from draftd.providers.mail.gmail.labels import LabelIds
from draftd.providers.mail.gmail.resources import Draft, GmailMessage, Listing, Profile, Resource
from draftd.providers.mail.gmail.search import Search
from draftd.providers.mail.gmail.sync import HistorySync
from draftd.providers.mail.gmail.token import Token
from draftd.providers.mail.gmail.transport import ALLOWED
from draftd.providers.mail.headers import headers_of
from draftd.providers.mail.mailbox import (
    Alias,
    Changes,
    Label,
    Location,
    RawMail,
    gmail_link,
    nested_labels_finding,
)

_REF = re.compile(r"[\w-]+", re.ASCII)  # the state may still hold refs from IMAP


class GmailMailbox:
    def __init__(self, token: Token, base_url: str, watched: Sequence[str], quota: Quota) -> None:
        self._api = GmailApi(token, base_url, quota)
        self._watched = watched
        self._labels = LabelIds(self._api)
        self._sync = HistorySync(self._api, self._labels, watched)
        self._search = Search(self._api, self._read)

    def changes(self, cursor: str | None, since: datetime) -> Changes:
        return self._sync.changes(cursor, since)

    def fetch(self, ref: str) -> RawMail | None:
        with _about_one_message():
            message = self._read(ref) if _REF.fullmatch(ref) else None
        if message is None or not message.is_mail:
            return None
        stored = self._stored(message)
        is_archived = message.label_ids.isdisjoint(["SENT", *self._labels.watched(self._watched)])
        return None if is_archived and Label.REDRAFT not in stored.labels else stored

    def fetch_with_files(self, ref: str, is_wanted: FileChoice) -> bytes | None:
        choice = cache(is_wanted)  # a download that is repeated must get the same answers

        def reduce(mime: Iterator[bytes]) -> tuple[bytes, bool]:
            return files_of_stream(mime, choice), False

        with _about_one_message():
            message = self._api.download(ref, reduce) if _REF.fullmatch(ref) else None
        return message.raw if message else None

    def sent_to(self, address: str, since: datetime) -> list[RawMail]:
        with _about_one_message():
            return [self._stored(message) for message in self._search.sent_to(address, since)]

    def drafts_to(self, address: str) -> list[RawMail]:
        with _about_one_message():
            return [self._stored(message) for message in self._search.drafts_to(address)]

    def find_sent(self, message_id: str) -> RawMail | None:
        with _about_one_message():
            ref = self._search.find("SENT", message_id)
        return self.fetch(ref) if ref else None

    def copied_to(self, address: str, since: datetime) -> list[RawMail]:
        with _about_one_message():
            return [self._stored(message) for message in self._search.copied_to(address, since)]

    def answers_from(self, address: str, sent: Mapping[str, str], since: datetime) -> list[RawMail]:
        known = {ref: message_id for ref, message_id in sent.items() if _REF.fullmatch(ref)}
        with _about_one_message():
            return list(map(self._stored, self._search.answers_from(address, known, since)))

    def moved(self, mails: Mapping[str, str | None], since: datetime) -> dict[str, Location]:
        watched, found = self._labels.watched(self._watched), {}
        with _about_one_message():
            listed = {ref for label in watched for ref in self._search.since(label, since)}
            for ref in filter(_REF.fullmatch, mails.keys() - listed):
                message = self._api.message(ref, "minimal")
                if message is None or "TRASH" in message.label_ids:
                    found[ref] = Location.TRASH
                elif "SPAM" in message.label_ids:
                    found[ref] = Location.JUNK
                elif message.label_ids.isdisjoint(watched):
                    found[ref] = Location.ELSEWHERE
        return found

    def draft_refs(self) -> set[str]:
        return {draft.message.id for draft in self._api.drafts()}

    def labelled(self, label: Label, since: datetime) -> set[str]:
        with _about_one_message():
            ids = self._labels.ids([label.nested])
            return {ref for each in ids for ref in self._search.since(each, since)}

    def received_since(self, since: datetime) -> Iterator[RawMail]:
        watched = self._labels.watched(self._watched)
        inbox, sent = (set(self._search.since(each, since)) for each in ("INBOX", "SENT"))
        only_sent = sent - inbox
        for label in [None] if "INBOX" in watched else watched:
            for ref in self._search.since(label, since):
                with suppress(MessageFault, Rejected):
                    message = None if ref in only_sent else self._read(ref)
                    if message and message.is_mail and message.arrived >= since:
                        yield self._stored(message)

    def aliases(self) -> list[Alias]:
        send_as = self._api.call("settings.sendAs.list", Listing).send_as
        return [
            Alias(each.send_as_email.lower(), each.display_name, each.signature)
            for each in sorted(send_as, key=lambda each: not each.is_default)
            if each.verification_status != "pending"
        ]

    def save_draft(self, raw: bytes, under: str | None = None) -> bytes:
        message = {"raw": base64.urlsafe_b64encode(raw).decode()}
        with _about_one_message():
            # In a thread whose headers it does not share, a draft can be invisible.
            is_reply = "In-Reply-To" in headers_of(raw)
            if under and is_reply and (parent := self._api.message(under, "minimal")):
                message["threadId"] = parent.thread_id
            draft = self._api.call("drafts.create", Draft, body={"message": message})
        with suppress(DraftdError):  # it is saved, so at worst it will count as edited
            if saved := self._api.message(draft.message.id, "raw"):
                return saved.raw
        return raw

    def remove_draft(self, ref: str) -> None:
        with _about_one_message(), suppress(NotFound):
            listed = next((draft for draft in self._api.drafts() if draft.message.id == ref), None)
            if listed is None:
                return
            # A draft's id outlives an edit and a send, and deleting it then destroys the owner's
            # reply. Its message's id does not, so this raises `NotFound` if the owner came first.
            self._move_to_trash(ref)
            # A window that was open may have saved it anew since.
            self._api.quota.wait_for(ALLOWED["drafts.get"].units + ALLOWED["drafts.delete"].units)
            now = self._api.call("drafts.get", Draft, id=listed.id, format="minimal").message
            if now.id == ref and "TRASH" in now.label_ids and "SENT" not in now.label_ids:
                self._api.call("drafts.delete", Resource, id=listed.id)

    def place_mail(self, raw: bytes) -> None:
        message = {"raw": base64.urlsafe_b64encode(raw).decode(), "labelIds": ["INBOX", "UNREAD"]}
        with _about_one_message():
            self._api.call("messages.insert", Resource, body=message)

    def remove_placed(self, ref: str) -> None:
        with _about_one_message():
            self._modify(ref, add=["TRASH"], remove=["INBOX"])

    def has_placed(self, message_id: str) -> bool:
        return self._search.find("INBOX", message_id) is not None

    def link_to(self, ref: str) -> str | None:
        with _about_one_message():
            message = self._api.message(ref, "minimal") if _REF.fullmatch(ref) else None
        return gmail_link(self._account, message.thread_id) if message else None

    @cached_property
    def _account(self) -> str:
        return self._api.call("getProfile", Profile).email_address

    def create_labels(self) -> None:
        self._labels.create()

    def label(
        self, ref: str, add: Set[Label], remove: Set[Label], *, star: bool | None = None
    ) -> None:
        def relabel() -> None:
            self._labels.create()
            added = self._labels.ids(label.nested for label in add) + (["STARRED"] if star else [])
            removed = self._labels.ids(label.nested for label in remove)
            self._modify(ref, added, removed + (["STARRED"] if star is False else []))

        with _about_one_message():
            try:
                relabel()
            except Rejected:  # as when the owner has deleted a label since it was listed
                self._labels.refresh()
                relabel()

    def mark_read(self, ref: str) -> None:
        with _about_one_message():
            self._modify(ref, add=[], remove=["UNREAD"])

    def archive(self, ref: str) -> None:
        with _about_one_message():
            self._modify(ref, add=[], remove=["INBOX"])

    def watch(self) -> Iterator[None]:
        return iter(())  # Gmail's push needs Cloud Pub/Sub

    def examine(self) -> Iterator[Finding]:
        addresses = ", ".join(alias.address for alias in self.aliases())
        yield Finding("sign-in", f"the Gmail API, as {addresses}")
        self._labels.watched(self._watched)
        yield Finding("folders", f"watching {', '.join(self._watched)}")
        yield nested_labels_finding(self._labels.missing())

    def close(self) -> None:
        self._api.close()

    def _read(self, ref: str) -> GmailMessage | None:
        return self._api.download(ref, text_of_stream)

    def _stored(self, message: GmailMessage) -> RawMail:
        labels = self._labels.draftd_labels(message.label_ids)
        return RawMail(
            message.id,
            message.raw,
            message.arrived,
            labels,
            is_cut=message.is_cut,
            is_starred="STARRED" in message.label_ids,
        )

    def _move_to_trash(self, ref: str) -> None:
        """Trash a draft by its label, or else by `messages.trash`.

        Gmail is reported to accept the label on a draft, though its guide says otherwise. The
        method that the guide allows comes second, since the narrow scopes do not cover it.
        """
        try:
            self._api.call("messages.modify", Resource, id=ref, body={"addLabelIds": ["TRASH"]})
        except NotFound:
            raise
        except Rejected as refusal:
            try:
                self._api.call("messages.trash", Resource, id=ref)
            except SetupError:
                raise refusal from None

    def _modify(self, ref: str, add: list[str], remove: list[str]) -> None:
        # By message, not by thread: Gmail merges the form mails of different customers.
        if (add or remove) and _REF.fullmatch(ref):
            body = {"addLabelIds": add, "removeLabelIds": remove}
            with suppress(NotFound):
                self._api.call("messages.modify", Resource, id=ref, body=body)


@contextmanager
def _about_one_message() -> Iterator[None]:
    """Raise a refusal as a `MessageFault`, since an outage would hold up all other mail."""
    try:
        yield
    except Rejected as fault:
        raise MessageFault(
            "Gmail refused a request about this message", remedy="look at it in Gmail"
        ) from fault
