"""Signs in to the Gmail API from a terminal, such as one over SSH."""

from collections.abc import Collection
from contextlib import closing

from draftd.daemon.config.load import read_text
from draftd.daemon.config.schema import MailboxSettings
from draftd.daemon.parts import utc_now
from draftd.daemon.setup.answers import existing_path
from draftd.daemon.setup.interview import Interview, say
from draftd.daemon.wiring import gmail_mailbox
from draftd.errors import SetupError
from draftd.providers.mail.gmail.consent import (
    BROAD_SCOPES,
    NARROW_SCOPES,
    Consent,
    UnknownScope,
    parse_client,
)
from draftd.providers.mail.gmail.token import Client, Token
from draftd.providers.mail.mailbox import Alias

_MAKE_A_CLIENT = """\
The Gmail API needs an OAuth client of your own. At https://console.cloud.google.com:
  1. Make a project, and enable the Gmail API in it.
  2. Under Google Auth Platform > Audience, choose Internal, or publish the app.
     An app that is left in Testing is signed out every seven days.
  3. Under Clients, create a Desktop app, and download its JSON."""
_OPEN_THE_LINK = """\
Open this link in a browser on any device, sign in as {address}, and tick every box:

{url}

If Google says "invalid_scope", type that word here. Otherwise the browser ends
on a page that does not load. Copy that page's address."""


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
    with closing(gmail_mailbox(settings, token)) as mailbox:
        aliases = mailbox.aliases()
    require_own(aliases, addresses)
    return aliases


def require_own(aliases: list[Alias], addresses: Collection[str]) -> None:
    """A browser that knows several accounts makes it easy to pick the wrong one."""
    if aliases and not any(alias.address in addresses for alias in aliases):
        raise SetupError(
            f"The sign-in is for {aliases[0].address}, which is none of your addresses",
            remedy="sign in again and pick your own account, or add it to owner.addresses",
        )


def _consent(interview: Interview, consent: Consent, address: str) -> Token | None:
    """Return None if Google does not know the scopes."""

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
