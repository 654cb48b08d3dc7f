"""The `Mailbox` protocol over IMAP."""

import json
import re
import select
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from datetime import datetime
from email.message import Message
from functools import partial

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, IMAPClientReadOnlyError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from draftd.errors import MessageFault, Outage
from draftd.findings import Finding
from draftd.providers.mail.attachments import FileChoice
from draftd.providers.mail.imap.connection import BUSY, Account, disconnect, sign_in
from draftd.providers.mail.imap.folders import FolderChoice, find_folders
from draftd.providers.mail.imap.labels import is_gmail
from draftd.providers.mail.imap.large import PartialCopy
from draftd.providers.mail.imap.saving import DraftSaver
from draftd.providers.mail.imap.session import ImapSession, Ref
from draftd.providers.mail.mailbox import (
    MAX_ANSWERS,
    Alias,
    Changes,
    Label,
    Location,
    RawMail,
    gmail_link,
)

_IDLE_SECONDS = 5 * 60  # RFC 2177 allows 29 minutes, but routers forget a quiet connection sooner
_WHOLE_MAILBOX = re.compile(f"quota|disk space|no space|disk full|{BUSY}", re.IGNORECASE)

_retried = retry(
    retry=retry_if_exception_type(Outage),
    stop=stop_after_attempt(3),
    wait=wait_exponential(multiplier=0.25),
    reraise=True,
)


class ImapMailbox:
    def __init__(
        self,
        account: Account,
        folders: FolderChoice,
        sign_in: Callable[[Account], IMAPClient] = sign_in,
    ) -> None:
        self._sign_in = sign_in
        self._account = account
        self._choice = folders
        self._sessions: dict[bool, ImapSession] = {}

    @_retried
    def changes(self, cursor: str | None, since: datetime) -> Changes:
        positions: dict[str, list[int]] = json.loads(cursor or "{}")
        arrived: list[str] = []
        sent: list[str] = []
        redraft: list[str] = []
        with self._connected() as session:
            watched = session.folders.watched
            followed = watched + session.folders.sent
        for folder in followed:
            with self._connected(folder) as session:
                new = _advance(session, folder, positions, since)
                (arrived if folder in watched else sent).extend(new)
                redraft += map(str, session.redrafts())
        cursor = json.dumps({folder: positions[folder] for folder in followed})
        return Changes(cursor, tuple(arrived), tuple(sent), tuple(redraft))

    @_retried
    def fetch(self, ref: str) -> RawMail | None:
        with self._connected((target := Ref.parse(ref)).folder) as session:
            if not session.open_at(target):
                return None
            with _about_one_message():
                return session.read(target)

    def fetch_with_files(self, ref: str, is_wanted: FileChoice) -> bytes | None:
        with self._connected((target := Ref.parse(ref)).folder) as session, _about_one_message():
            is_there = session.open_at(target)
            return PartialCopy(session.client, target.uid, is_wanted).fetch() if is_there else None

    @_retried
    def sent_to(self, address: str, since: datetime) -> list[RawMail]:
        with self._connected() as session:
            recent = partial(session.arrived_since, since)
            found = _mail_to(address, session, session.folders.sent, among=recent)
        return sorted(found, key=lambda stored: stored.arrived)

    @_retried
    def drafts_to(self, address: str) -> list[RawMail]:
        with self._connected() as session:
            return _mail_to(address, session, session.folders.drafts, among=session.search)

    @_retried
    def find_sent(self, message_id: str) -> RawMail | None:
        with self._connected() as session, _about_one_message():
            search = partial(session.with_message_id, message_id)
            return next(map(session.read, _across(session.folders.sent, session, search)), None)

    @_retried
    def copied_to(self, address: str, since: datetime) -> list[RawMail]:
        with self._connected() as session:
            folders = session.folders.watched_and_archive
        found: list[RawMail] = []
        for folder in folders:
            with self._connected(folder) as session, _about_one_message():
                proposed = partial(session.may_be_addressed_to, address, since)
                found += _mail_to(address, session, [folder], among=proposed)
        return sorted(found, key=lambda stored: stored.arrived)

    @_retried
    def answers_from(self, address: str, sent: Mapping[str, str], since: datetime) -> list[RawMail]:
        found: list[RawMail] = []
        with self._connected() as session, _about_one_message():
            for folder in session.folders.received:
                try:
                    with _about_one_message():
                        session.open(folder)
                except MessageFault:  # listed, but not ours to read
                    continue
                refs = session.answers_from(address, sent.values(), since)
                found += filter(None, map(session.read, refs[-MAX_ANSWERS:]))
        return sorted(found, key=lambda stored: stored.arrived)[-MAX_ANSWERS:]

    @_retried
    def moved(self, mails: Mapping[str, str | None], since: datetime) -> dict[str, Location]:
        refs, gone = list(map(Ref.parse, mails)), list[str]()
        for folder in {ref.folder for ref in refs}:
            with self._connected(folder) as session, _about_one_message():
                if folder in session.folders.watched:
                    validity = session.open(folder)
                    own = [ref for ref in refs if ref.folder == folder and ref.validity == validity]
                    gone += map(str, set(own) - session.still_there(own))
        found = dict.fromkeys(gone, Location.ELSEWHERE)
        with self._connected() as session, _about_one_message():
            folders = session.folders
            bins = dict.fromkeys(folders.trash, Location.TRASH) | dict.fromkeys(
                folders.junk, Location.JUNK
            )
            for folder, location in bins.items() if gone else ():
                session.open(folder)
                found |= {ref: location for ref in gone if session.has_message(mails[ref])}
        return found

    @_retried
    def draft_refs(self) -> set[str]:
        with self._connected() as session:
            return set(map(str, _across(session.folders.drafts, session, session.search)))

    @_retried
    def labelled(self, label: Label, since: datetime) -> set[str]:
        with self._connected(self._choice.watched[0]) as session, _about_one_message():
            search = partial(session.labelled, label, since)
            return set(map(str, _across(session.folders.watched, session, search)))

    def received_since(self, since: datetime) -> Iterator[RawMail]:
        with self._connected() as session:
            for folder in session.folders.watched_and_archive:
                session.open(folder)
                for ref in reversed(session.arrived_since(since)):
                    session.open(folder)  # the caller may have looked elsewhere
                    with suppress(MessageFault), _about_one_message():
                        yield from filter(None, [session.read(ref)])

    def aliases(self) -> list[Alias]:
        return []

    @_retried
    def latest_headers(self, names: str, count: int) -> tuple[list[Message], list[Message]]:
        """Return some headers of the latest sent mail, and of the latest watched mail."""

        def of(folders: list[str]) -> Iterator[Message]:
            for folder in folders:
                session.open(folder)
                yield from session.latest_headers(names, count)

        with self._connected() as session:
            return list(of(session.folders.sent)), list(of(session.folders.watched))

    def save_draft(self, raw: bytes, under: str | None = None) -> bytes:
        with self._connected() as session:
            saver = DraftSaver(session, raw)
            try:
                with _about_one_message():
                    saver.append()
            except MessageFault:
                session.require_writable_drafts()  # or it is no fault of this draft's
                raise
            with suppress(MessageFault), _about_one_message():  # it is saved all the same
                return saver.read_back()
        return raw

    @_retried
    def remove_draft(self, ref: str) -> None:
        target = Ref.parse(ref)
        with self._connected() as session, _about_one_message():
            if target.folder in session.folders.drafts and session.open_at(target, write=True):
                session.erase(target.uid)

    def place_mail(self, raw: bytes) -> None:
        with self._connected() as session, _about_one_message():
            session.client.append("INBOX", raw)

    @_retried
    def remove_placed(self, ref: str) -> None:
        with self._connected((target := Ref.parse(ref)).folder) as session, _about_one_message():
            if session.open_at(target, write=True):
                if (
                    is_gmail(session.client) and session.folders.trash
                ):  # or it would stay in All Mail
                    session.client.copy([target.uid], session.folders.trash[0])
                session.erase(target.uid)

    @_retried
    def has_placed(self, message_id: str) -> bool:
        with self._connected() as session:
            session.open("INBOX")
            return session.has_placed(message_id)

    @_retried
    def link_to(self, ref: str) -> str | None:
        with self._connected() as session, _about_one_message():
            if not is_gmail(session.client) or not session.open_at(target := Ref.parse(ref)):
                return None
            thread = session.gmail_thread(target)
        return thread and gmail_link(self._account.user, thread)

    @_retried
    def create_labels(self) -> None:
        with self._connected() as session, _about_one_message():
            session.labels.create()

    @_retried
    def label(
        self, ref: str, add: Set[Label], remove: Set[Label], *, star: bool | None = None
    ) -> None:
        with self._connected((target := Ref.parse(ref)).folder) as session, _about_one_message():
            if not session.open_at(target, write=True):
                return
            if star is not None:
                change = session.client.add_flags if star else session.client.remove_flags
                change([target.uid], [b"\\Flagged"], silent=True)
            session.relabel(target.uid, add, remove)

    @_retried
    def mark_read(self, ref: str) -> None:
        with self._connected((target := Ref.parse(ref)).folder) as session, _about_one_message():
            if session.open_at(target, write=True):
                session.client.add_flags([target.uid], [b"\\Seen"], silent=True)

    def archive(self, ref: str) -> None:
        with self._connected((target := Ref.parse(ref)).folder) as session, _about_one_message():
            if not session.open_at(target, write=True) or not session.search("UID", target.uid):
                return
            if not session.folders.archive:
                return
            if session.client.has_capability("MOVE"):
                session.client.move([target.uid], session.folders.archive[0])
            else:
                session.client.copy([target.uid], session.folders.archive[0])
                session.erase(target.uid)

    def watch(self) -> Iterator[None]:
        with self._connected() as session:
            while session.client.has_capability("IDLE"):
                session.open(session.folders.watched[0])
                session.client.idle()
                yield  # only now, so that nothing can arrive between a look and the next IDLE
                # imapclient's own idle_check fails on a line that is split across packets.
                select.select([session.client.socket()], [], [], _IDLE_SECONDS)
                session.client.idle_done()

    def examine(self) -> Iterator[Finding]:
        with self._connected() as session:
            folders = session.folders
            yield Finding("sign-in", f"{self._account.user} on {self._account.server}")
            watched, sent = ", ".join(folders.watched), ", ".join(folders.sent)
            text = f"watching {watched}; drafts go to {folders.drafts[0]}; sent mail is in {sent}"
            yield Finding("folders", text)
            session.open(folders.watched[0], write=True)
            yield session.examine_labels()
            session.require_writable_drafts()

    def close(self) -> None:
        while self._sessions:
            disconnect(self._sessions.popitem()[1].client)

    @contextmanager
    def _connected(self, folder: str = "") -> Iterator[ImapSession]:
        """Yield a session. The first watched folder has its own, so that it can stay selected."""
        is_dedicated = folder.lower() == self._choice.watched[0].lower()
        try:
            if is_dedicated not in self._sessions:
                self._sessions[is_dedicated] = self._connect()
            yield self._sessions[is_dedicated]
        except (OSError, IMAPClientError) as error:
            self.close()
            raise Outage(
                f"{self._account.server} failed ({error})",
                remedy="the mail waits, but if this lasts, check the network and the quota",
            ) from error

    def _connect(self) -> ImapSession:
        client = self._sign_in(self._account)
        try:
            return ImapSession(client, find_folders(client, self._choice))
        except BaseException:
            disconnect(client)
            raise


@contextmanager
def _about_one_message() -> Iterator[None]:
    """Raise a refusal as a `MessageFault`, since an outage would hold up all other mail."""
    try:
        yield
    except IMAPClientError as error:
        is_read_only = isinstance(error, IMAPClientReadOnlyError)  # a kind of abort, to imaplib
        dropped = isinstance(error, IMAPClientAbortError) and not is_read_only
        if dropped or _WHOLE_MAILBOX.search(str(error)):
            raise
        raise MessageFault(
            f"The server refused a command for this message ({error})",
            remedy="look at it in your mail program",
        ) from error


def _across(
    folders: list[str], session: ImapSession, search: Callable[[], list[Ref]]
) -> Iterator[Ref]:
    for folder in folders:
        session.open(folder)
        yield from search()


def _mail_to(
    address: str, session: ImapSession, folders: list[str], among: Callable[[], list[Ref]]
) -> list[RawMail]:
    """Return the mail to an address. `among` lists the candidates in the open folder."""
    found: list[RawMail] = []
    for folder in folders:
        session.open(folder)
        refs = session.addressed_to(address, among())
        with _about_one_message():
            found += filter(None, map(session.read, refs))
    return found


def _advance(
    session: ImapSession, folder: str, positions: dict[str, list[int]], since: datetime
) -> list[str]:
    """Return the refs that are new in a folder, and move its position past them."""
    validity = session.open(folder)
    known_validity, last = positions.get(folder, (None, 0))
    if known_validity == validity:
        # "UID 99:*" matches the last message even if its UID is lower.
        new = [ref for ref in session.search("UID", f"{last + 1}:*") if ref.uid > last]
    else:
        last = session.highest_uid()
        new = session.arrived_since(since)
    positions[folder] = [validity, max([last, *(ref.uid for ref in new)])]
    return [str(ref) for ref in new]
