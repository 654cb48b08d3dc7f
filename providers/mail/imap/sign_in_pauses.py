"""Spaces out the sign-ins after a refusal, for all processes that share a state folder.

Proton Bridge refuses everyone while it starts, and Yahoo and Microsoft do so now and then. So a
password that has worked is tried again, but too slowly to get the account locked.
"""

import fcntl
import hashlib
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from math import ceil
from pathlib import Path

from imapclient import IMAPClient
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from draftd.errors import Outage
from draftd.providers.mail.imap.connection import Account, NoSignInNow, SignInRefused, sign_in

PAUSES_NAME = "imap-sign-in.json"
_PAUSE_MINUTES = (1, 2, 5, 15, 30, 60)  # the last one repeats
_FILE_BYTES = 512
_ROUNDS = 50_000


class _Record(BaseModel):
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    worked: str = ""
    """The checksum of the account that last signed in."""
    refusals: int = Field(default=0, ge=0)
    refused_at: AwareDatetime | None = None

    def note_success(self, checksum: str) -> None:
        self.worked, self.refusals, self.refused_at = checksum, 0, None

    def time_to_wait(self, now: datetime) -> timedelta:
        if self.refused_at is None or now < self.refused_at:  # the clock was set back
            return timedelta()
        minutes = _PAUSE_MINUTES[min(self.refusals, len(_PAUSE_MINUTES)) - 1]
        return self.refused_at + timedelta(minutes=minutes) - now


@dataclass(frozen=True)
class SignInPauses:
    folder: Path
    now: Callable[[], datetime]

    def sign_in(self, account: Account) -> IMAPClient:
        """Sign in. For an account that has worked, a refusal is an outage and starts a pause."""
        with self._record() as record:
            checksum = _checksum(account, record.salt)
            has_worked = checksum == record.worked
            if has_worked and record.time_to_wait(self.now()) > timedelta():
                raise self._pausing(account, record)
            try:
                client = sign_in(account)
            except (SignInRefused, NoSignInNow) as refusal:
                if not has_worked:
                    raise
                record.refusals, record.refused_at = record.refusals + 1, self.now()
                raise self._pausing(account, record) from refusal
            record.note_success(checksum)
            return client

    def note_success(self, account: Account) -> None:
        """End any pause, since the owner has just signed in."""
        with self._record() as record:
            record.note_success(_checksum(account, record.salt))

    def _pausing(self, account: Account, record: _Record) -> Outage:
        minutes = ceil(record.time_to_wait(self.now()) / timedelta(minutes=1))
        return Outage(
            f"{account.server} refused the sign-in of {account.user}, which has worked before",
            remedy=f"draftd tries again in {minutes} min, but if it was changed or revoked, "
            "run `draftd auth`",
        )

    @contextmanager
    def _record(self) -> Iterator[_Record]:
        """Hold the record under a lock, and store any change. Without a file it is a blank one."""
        with ExitStack() as stack:
            record, file = _Record(), None
            with suppress(OSError, ValidationError):
                # A file made by another user would lock the daemon out.
                create = os.O_CREAT if self.folder.stat().st_uid == os.geteuid() else 0
                file = os.open(self.folder / PAUSES_NAME, os.O_RDWR | create, 0o600)
                stack.callback(os.close, file)
                fcntl.flock(file, fcntl.LOCK_EX)
                record = _Record.model_validate_json(os.read(file, _FILE_BYTES))
            before = record.model_copy()
            try:
                yield record
            finally:
                if file is not None and record != before:
                    with suppress(OSError):  # at a fixed size, so that a full disk loses nothing
                        os.pwrite(file, record.model_dump_json().encode().ljust(_FILE_BYTES), 0)


@cache
def _checksum(account: Account, salt: str) -> str:
    """Return 16 bits of a slow hash: enough to notice a new password, too few to confirm one."""
    known = ascii((account.server, account.user, account.password)).encode()
    return hashlib.pbkdf2_hmac("sha256", known, salt.encode(), _ROUNDS, dklen=2).hex()
