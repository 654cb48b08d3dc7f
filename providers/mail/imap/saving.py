"""Saves a draft and reads it back, since Proton Bridge and Exchange rebuild what they are given."""

import re

from draftd.providers.mail.headers import addresses_in, headers_of
from draftd.providers.mail.imap.session import ImapSession, Ref

_APPENDUID = re.compile(rb"\[APPENDUID (\d+) (\d+)\]", re.IGNORECASE)  # RFC 4315


class DraftSaver:
    def __init__(self, session: ImapSession, raw: bytes) -> None:
        self._session = session
        self._raw = raw
        self._folder = session.folders.drafts[0]
        self._before: set[Ref] | None = None
        self._answer = b""

    def append(self) -> None:
        session = self._session
        if not session.client.has_capability("UIDPLUS"):
            session.open(self._folder)
            self._before = set(session.search())
        self._answer = session.client.append(self._folder, self._raw, [b"\\Draft", b"\\Seen"])

    def read_back(self) -> bytes:
        """Return the draft as the server holds it, or as it was given if that is not certain."""
        refs = self._candidates(self._session.open(self._folder))
        stored = self._session.read(refs[0]) if len(refs) == 1 else None
        return stored.raw if stored else self._raw

    def _candidates(self, validity: int) -> list[Ref]:
        session, headers = self._session, headers_of(self._raw)
        if (named := _APPENDUID.search(self._answer)) and int(named[1]) == validity:
            return [Ref(validity, int(named[2]), self._folder)]
        if self._before is None:
            return session.with_message_id(str(headers["Message-ID"]))
        new = [ref for ref in session.search() if ref not in self._before]
        return session.addressed_to(min(addresses_in(headers, "To"), default=""), new)
