"""Signs in to an IMAP server or the Gmail API from a terminal, such as one over SSH."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from draftd.daemon.config.load import read_text, remedy_for
from draftd.daemon.config.schema import MailboxSettings
from draftd.daemon.config.secrets import IMAP_PASSWORD
from draftd.daemon.config.values import Host, Line, Port
from draftd.daemon.core.context import utc_now
from draftd.daemon.setup.hosts import Provider, host_for, is_providers_own
from draftd.daemon.setup.interview import Interview, as_a, ask_for_secret, existing_path, say
from draftd.daemon.wiring.context import gmail_aliases, imap_account
from draftd.errors import DraftdError, SetupError
from draftd.providers.mail.gmail.consent import (
    BROAD_SCOPES,
    NARROW_SCOPES,
    Consent,
    UnknownScope,
    parse_client,
)
from draftd.providers.mail.gmail.token import Client, Token
from draftd.providers.mail.imap.connection import (
    Account,
    SignInRefused,
    WrongPassword,
    disconnect,
    sign_in,
)
from draftd.providers.mail.mailbox import Alias

_STARTTLS_PORTS = (143, 1143)
_TRIES = 3  # more could get the account locked
_FLAGGED = ("host", "port", "security", "user", "ca_file")
_MAKE_A_CLIENT = """\
The Gmail API needs an OAuth client of your own. At https://console.cloud.google.com:
  1. Make a project, and enable the Gmail API in it.
  2. Under Google Auth Platform > Audience, choose Internal if you have Workspace.
     Otherwise choose External. Under Branding, give a home page, a privacy policy and
     their domain as an authorised one. Then, under Audience, publish the app.
     An app that is left in Testing needs you as a test user, and is signed out
     every seven days.
  3. Under Clients, create a Desktop app, and download its JSON."""
_OPEN_THE_LINK = """\
Open this link in a browser on any device, sign in as {address}, and tick every box:

{url}

If Google says "invalid_scope", type that word here. Otherwise the browser ends
on a page that does not load. Copy that page's address."""


def sign_in_to_imap(
    interview: Interview, address: str, provider: Provider | None, folder: Path
) -> tuple[dict[str, Any], Account]:
    """Return the mailbox's settings, and the account that has signed in with them."""
    if provider:
        say(provider.password_help)
    server = ask_for_server(interview, address, provider)
    password = ask_for_secret(interview, IMAP_PASSWORD, "password_file", "Password", folder)
    for tries_left in reversed(range(_TRIES)):
        try:
            account = try_password(checked(server), server["user"], password)
            break
        except DraftdError as error:
            if not tries_left or not interview.is_attended or interview.flags.get("password_file"):
                raise
            if not isinstance(error, WrongPassword):
                if isinstance(error, SignInRefused):
                    raise
                say(str(error))
                tried = ":".join(str(server[key]) for key in ("host", "port") if server[key])
                server |= interview.ask(None, "IMAP server", _host_and_port, tried)
                continue
            say("The server refused that. Most hosts want an app password, not your usual one.")
            server["user"] = interview.ask(None, "Sign in as", as_a(Line), server["user"])
            password = ask_for_secret(interview, IMAP_PASSWORD, "password_file", "Password", None)
    return server, account


def try_password(settings: MailboxSettings, user: str, password: str) -> Account:
    disconnect(sign_in(account := imap_account(settings, user, password)))
    return account


def ask_for_server(interview: Interview, address: str, provider: Provider | None) -> dict[str, Any]:
    given = {key: value for key in _FLAGGED if (value := interview.flags.get(key)) is not None}
    if provider and "host" not in given:
        server = _at(host_for(provider, address), provider.port)
    else:
        server = interview.ask("host", "IMAP server, as name or name:port", _host_and_port)
    if "port" in given:
        server = _at(server["host"], given["port"])
    if "ca_file" in given or (provider and provider.is_self_signed):
        server["ca_file"] = os.fspath(interview.ask("ca_file", "Certificate file", existing_path))
    chosen = {key: given[key] for key in ("security", "user") if key in given}
    if provider and provider.name_question and not is_providers_own(provider, address):
        chosen["user"] = interview.ask("user", provider.name_question, as_a(Line))
    return {"kind": "imap", "user": address, "microsoft_app": None} | server | chosen


def _host_and_port(text: str) -> dict[str, Any]:
    with_port = re.fullmatch(r"([^:]+):(\d+)", text)
    host, port = with_port.groups() if with_port else (text, None)
    return _at(as_a(Host)(host), port and as_a(Port)(port))


def _at(host: str, port: Any) -> dict[str, Any]:
    return {
        "host": host,
        "port": port,
        "security": "starttls" if port in _STARTTLS_PORTS else "tls",
    }


def checked(server: dict[str, Any]) -> MailboxSettings:
    try:
        return MailboxSettings.model_validate(server)
    except ValidationError as error:
        raise SetupError("That server will not do", remedy=remedy_for(error.errors()[0])) from None


def sign_in_to_gmail(interview: Interview, address: str, known: Client | None = None) -> Token:
    if known is None or interview.flags.get("client"):
        if not interview.flags.get("client"):
            say(_MAKE_A_CLIENT)
        known = interview.ask("client", "Paste that JSON, or give its path", _client)
    if not interview.flags.get("broad_scope"):
        if token := _consent(interview, Consent(known, address, NARROW_SCOPES), address):
            return token
        say("Trying again with gmail.modify, which every client may ask for.")
    if token := _consent(interview, Consent(known, address, BROAD_SCOPES), address):
        return token
    raise SetupError("Google offers this client no Gmail", remedy="enable the Gmail API for it")


def own_aliases(settings: MailboxSettings, token: Token, addresses: Collection[str]) -> list[Alias]:
    aliases = gmail_aliases(settings, token)
    require_own(aliases, addresses)
    return aliases


def require_own(aliases: list[Alias], addresses: Collection[str]) -> None:
    """Raise if the sign-in is for another account, which a browser makes easy to pick."""
    if aliases and not any(alias.address in addresses for alias in aliases):
        raise SetupError(
            f"The sign-in is for {aliases[0].address}, which is none of your addresses",
            remedy="sign in again and pick your own account, or add it to owner.addresses",
        )


def _consent(interview: Interview, consent: Consent, address: str) -> Token | None:
    """Have the owner allow access. Return None if Google does not know the scopes."""

    def finish(pasted: str) -> Token | None:
        try:
            return consent.finish(pasted, utc_now())
        except UnknownScope:
            return None

    say(_OPEN_THE_LINK.format(address=address, url=consent.url))
    return interview.ask(None, "Paste it here", finish)


def _client(text: str) -> Client:
    is_pasted = text.startswith("{")
    return parse_client(text if is_pasted else read_text(existing_path(text), remedy="check it"))
