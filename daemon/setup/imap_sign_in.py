"""Finds an IMAP server and a password that it takes."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from draftd.daemon.config.load import remedy_for
from draftd.daemon.config.schema import MailboxSettings
from draftd.daemon.config.secrets import IMAP_PASSWORD
from draftd.daemon.config.values import Host, Line, Port
from draftd.daemon.setup.answers import ask_for_secret, existing_path
from draftd.daemon.setup.hosts import Provider, host_for
from draftd.daemon.setup.interview import Interview, as_a, say
from draftd.daemon.wiring import imap_account
from draftd.errors import DraftdError, SetupError
from draftd.providers.mail.imap.connection import WrongPassword, hang_up, sign_in

_STARTTLS_PORTS = (143, 1143)
_TRIES = 3  # more could get the account locked
_FLAGGED = ("host", "port", "security", "user", "ca_file")


def sign_in_to_imap(
    interview: Interview, address: str, provider: Provider | None, folder: Path
) -> tuple[dict[str, Any], str]:
    """Return the mailbox's settings, and its password."""
    if provider:
        say(provider.password_help)
    server = _server(interview, address, provider)
    password = ask_for_secret(interview, IMAP_PASSWORD, "password_file", "Password", folder)
    for tries_left in reversed(range(_TRIES)):
        try:
            try_password(_checked(server), server["user"], password)
            break
        except DraftdError as error:
            if not tries_left or not interview.is_attended or interview.flags.get("password_file"):
                raise
            if not isinstance(error, WrongPassword):
                say(str(error))
                tried = ":".join(str(server[key]) for key in ("host", "port") if server[key])
                server |= interview.ask(None, "IMAP server", _host_and_port, tried)
                continue
            say("The server refused that. Most hosts want an app password, not your usual one.")
            server["user"] = interview.ask(None, "Sign in as", as_a(Line), server["user"])
            password = ask_for_secret(interview, IMAP_PASSWORD, "password_file", "Password", None)
    return server, password


def try_password(settings: MailboxSettings, user: str, password: str) -> None:
    hang_up(sign_in(imap_account(settings, user, password)))


def _server(interview: Interview, address: str, provider: Provider | None) -> dict[str, Any]:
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
    return {"kind": "imap", "user": address} | server | chosen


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


def _checked(server: dict[str, Any]) -> MailboxSettings:
    try:
        return MailboxSettings.model_validate(server)
    except ValidationError as error:
        raise SetupError("That server will not do", remedy=remedy_for(error.errors()[0])) from None
