"""Takes the owner through Microsoft's sign-in from a terminal, such as one over SSH."""

from dataclasses import replace

from draftd.daemon.config.schema import MailboxSettings, MicrosoftApp
from draftd.daemon.setup.interview import Interview, as_a, say
from draftd.daemon.wiring.context import imap_account, microsoft_app
from draftd.providers.mail.imap.connection import Account, disconnect, sign_in
from draftd.providers.mail.microsoft import REDIRECT, MicrosoftConsent

_REGISTER_AN_APP = f"""\
Microsoft takes no password over IMAP, so draftd needs an app of your own.
At https://entra.microsoft.com (a personal account first needs a free Azure account):
  1. Under App registrations, choose New registration. Allow accounts in any
     organization and personal Microsoft accounts.
  2. As its redirect URI, choose "Public client/native" and enter {REDIRECT}
  3. Under API permissions, add Microsoft Graph > Delegated > IMAP.AccessAsUser.All,
     and nothing that sends. On Microsoft 365, press "Grant admin consent".
  4. See that IMAP is switched on for your mailbox.
  5. Copy the Application (client) ID from the app's Overview."""
_OPEN_THE_LINK = """\
Open this link in a browser on any device, and sign in as {address}:

{url}

If Microsoft says "Need admin approval", an administrator must first press "Grant admin consent"
under the app's API permissions. Otherwise the browser ends on a page that does not load.
Copy that page's address."""


def ask_for_app(interview: Interview, earlier: str | None) -> str:
    if not earlier and not interview.flags.get("microsoft_app"):
        say(_REGISTER_AN_APP)
    return str(interview.ask("microsoft_app", "The app's ID", as_a(MicrosoftApp), earlier))


def sign_in_to_microsoft(
    interview: Interview, settings: MailboxSettings, user: str
) -> tuple[Account, str]:
    """Return the account and the sign-in to save, once that has opened this very mailbox."""
    consent = MicrosoftConsent(microsoft_app(settings), user)
    say(_OPEN_THE_LINK.format(address=user, url=consent.url))
    granted = interview.ask(None, "Paste it here", consent.finish)
    account = replace(imap_account(settings, user, ""), token=lambda: granted.access_token)
    disconnect(sign_in(account))
    return account, granted.cache
