"""Signs in to an IMAP server, and turns its failures into errors with a remedy."""

import logging
import re
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import (
    CapabilityError,
    IMAPClientAbortError,
    IMAPClientError,
    LoginError,
)

from draftd.errors import Outage, SetupError

_TIMEOUT = SocketTimeout(connect=15, read=60)
# The codes of RFC 5530, and how Gmail says that a day's traffic is used up.
BUSY = r"\[(UNAVAILABLE|INUSE|LIMIT|THROTTLED)\]|bandwidth limit"
_TRANSIENT_REFUSAL = re.compile(rf"{BUSY}|\[SERVERBUG\]|too many", re.IGNORECASE)
_IMAP_IS_OFF = re.compile(r"yet to enable IMAP|not enabled for IMAP", re.IGNORECASE)  # Zoho, Gmail
_NOT_CONNECTED = "authenticated but not connected"  # Exchange, to the command after the sign-in

logging.getLogger("imapclient").setLevel(logging.WARNING)  # below that, it logs whole messages


class SignInRefused(SetupError):
    """The server answered, and did not let the account in."""


class WrongPassword(SignInRefused):
    """The server refused the user name or the password."""


class NoSignInNow(Outage):
    """The server refused the sign-in, and said that this will pass."""


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    security: Literal["tls", "starttls", "none"]
    user: str
    password: str = field(repr=False)
    ca_file: Path | None = None
    token: Callable[[], str] | None = None
    """Returns an OAuth access token, which then takes the place of the password."""

    @property
    def server(self) -> str:
        return f"{self.host}:{self.port}"


def sign_in(account: Account) -> IMAPClient:
    client, token = None, account.token() if account.token else None
    try:
        context = _tls_context(account) if account.security != "none" else None
        client = IMAPClient(
            account.host,
            account.port,
            ssl=account.security == "tls",
            ssl_context=context,
            timeout=_TIMEOUT,
        )
        client.normalise_times = False
        # imapclient writes a search's line end apart, which would wait for a delayed ACK.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if account.security == "starttls":
            client.starttls(context)
        if token:
            client.oauth2_login(account.user, token)
            client.list_folders(pattern="INBOX")  # only now does Exchange tell of a refusal
        else:
            is_ascii = (account.user + account.password).isascii()  # LOGIN carries nothing else
            (client.login if is_ascii else client.plain_login)(account.user, account.password)
        if client.has_capability("ID"):
            client.id_({"name": "draftd"})  # some hosts open no folder for a nameless client
    except (OSError, IMAPClientError) as error:
        if client is not None:
            disconnect(client)
        raise _sign_in_error(error, account) from error
    return client


def disconnect(client: IMAPClient) -> None:
    """Drop the connection. CLOSE is never sent: it purges all that the owner marked as deleted."""
    with suppress(OSError, IMAPClientError):
        client.shutdown()


def _tls_context(account: Account) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=account.ca_file)
    except OSError as error:
        raise SetupError(
            f"{account.ca_file} holds no usable certificate",
            remedy="set mailbox.ca_file to a PEM file",
        ) from error


def _sign_in_error(error: Exception, account: Account) -> SetupError | Outage:
    if isinstance(error, ssl.SSLCertVerificationError):
        return SetupError(
            f"The certificate of {account.server} is not trusted ({error.verify_message})",
            remedy="check mailbox.host, or name a self-signed certificate in mailbox.ca_file",
        )
    if isinstance(error, CapabilityError) or "WRONG_VERSION_NUMBER" in str(error):
        return SetupError(
            f'{account.server} does not speak "{account.security}"',
            remedy='set mailbox.security to "tls" for port 993, or "starttls" for port 143',
        )
    if isinstance(error, LoginError) or _NOT_CONNECTED in str(error):
        return _refusal(error, account)
    return Outage(
        f"{account.server} cannot be reached ({getattr(error, 'strerror', None) or error})",
        remedy="check mailbox.host, mailbox.port, mailbox.security and the network",
    )


def _refusal(error: Exception, account: Account) -> SetupError | Outage:
    # imapclient also raises a LoginError for a connection that dropped while it signed in.
    dropped = isinstance(error.__context__, IMAPClientAbortError)
    if dropped or _TRANSIENT_REFUSAL.search(str(error)):
        kind = Outage if dropped else NoSignInNow
        return kind(f"{account.server} takes no sign-in just now", remedy="try again later")
    if _IMAP_IS_OFF.search(str(error)):
        return SignInRefused(
            f"IMAP is switched off for {account.user}",
            remedy="switch it on in the mailbox's settings (on Zoho that takes a paid plan)",
        )
    if account.token:
        return SignInRefused(
            f"{account.server} does not open the mailbox of {account.user} for this sign-in",
            remedy="see that IMAP is switched on for it, and sign in again with that very account",
        )
    return WrongPassword(
        f"{account.server} refused the password of {account.user}",
        remedy="check mailbox.user, and set DRAFTD_IMAP_PASSWORD anew with `draftd auth` "
        "(most hosts need an app password)",
    )
