"""Signs in to Microsoft 365 and Outlook.com by OAuth, for a token that opens IMAP and cannot send.

msal is imported only when it is used, since it would cost every other mailbox memory.
"""

import fcntl
import os
import re
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from draftd.errors import DraftdError, Outage, SetupError
from draftd.providers.disk import save_text

MICROSOFT_TOKEN_NAME = "microsoft-token.json"
REDIRECT = "http://localhost"
SCOPE = "https://outlook.office.com/IMAP.AccessAsUser.All"  # sending would need SMTP.Send
_TIMEOUT_SECONDS = 30
_RENEWED_SECONDS_EARLY = 5 * 60
_PASSING = ("temporarily_unavailable", "server_error")
_SIGN_IN_AGAIN = "run `draftd auth`"
# By the numbers in Microsoft's list of AADSTS error codes.
_FAULTS = {
    "65001|90094|90095": (
        "Microsoft wants an administrator's approval for the app",
        'have one press "Grant admin consent" under its API permissions at '
        "https://entra.microsoft.com, then sign in again",
    ),
    "65004": (
        "Access was not allowed",
        "sign in again and accept, once an administrator has approved the app if one must",
    ),
    "700016": (
        "Microsoft does not know the app",
        "set mailbox.microsoft_app to its Application (client) ID",
    ),
    "50194|50020": (
        "The app does not take this kind of account",
        "allow any organization and personal accounts in it, or end mailbox.sign_in_url "
        "with your tenant's id",
    ),
    "50011|7000218|9002327": (
        "The app is not registered as a desktop app",
        f'give it the redirect address {REDIRECT} under "Mobile and desktop applications" only',
    ),
}


@dataclass(frozen=True)
class App:
    """The owner's own registration with Microsoft."""

    client_id: str
    sign_in_url: str

    def client(self, cache: Any) -> Any:
        import msal

        return msal.PublicClientApplication(
            self.client_id,
            authority=self.sign_in_url,
            token_cache=cache,
            timeout=_TIMEOUT_SECONDS,
            instance_discovery=False,  # so that no server but the configured one is asked
        )


@dataclass(frozen=True)
class Granted:
    access_token: str = field(repr=False)
    cache: str = field(repr=False)
    """What is to be saved, once the token has opened the mailbox."""


class MicrosoftConsent:
    """The authorization code flow with PKCE, since security defaults block the device code."""

    def __init__(self, app: App, address: str) -> None:
        import msal

        self._app, self._cache = app, msal.SerializableTokenCache()
        # msal advises a posted form, whose answer could not be copied from the browser.
        with _reaching(app), warnings.catch_warnings(action="ignore"):
            self._client = app.client(self._cache)
            self._flow = self._client.initiate_auth_code_flow(
                [SCOPE], redirect_uri=REDIRECT, login_hint=address
            )
        self.url = str(self._flow["auth_uri"])

    def finish(self, pasted: str) -> Granted:
        """Redeem the address that the browser ended on."""
        answer: dict[str, str] = {}
        with suppress(ValueError):
            answer = dict(parse_qsl(urlsplit(pasted.strip()).query))
        if "error" in answer:
            raise _fault(answer, "Microsoft refused the sign-in", "open the link again")
        if "code" not in answer or answer.get("state") != self._flow["state"]:
            raise SetupError(
                "That is not where this link ended",
                remedy=f"paste the whole address, which begins with {REDIRECT}",
            )
        with _reaching(self._app):
            result = self._client.acquire_token_by_auth_code_flow(self._flow, answer)
        if "access_token" not in result:
            raise _fault(result, "Microsoft refused the sign-in", "open the link again")
        return Granted(result["access_token"], self._cache.serialize())


@dataclass(frozen=True)
class SavedSignIn:
    app: App
    folder: Path

    def access_token(self) -> str:
        """Return a token that is still good. One process at a time renews it, for all."""
        import msal

        cache, path = msal.SerializableTokenCache(), self.folder / MICROSOFT_TOKEN_NAME
        if not os.access(path, os.R_OK):
            raise SetupError(f"There is no Microsoft sign-in at {path}", remedy=_SIGN_IN_AGAIN)
        with holding_the_sign_in(self.folder):
            try:
                cache.deserialize(path.read_text(encoding="utf-8"))
                if token := self._unexpired(cache):
                    return token
            except (OSError, ValueError, AttributeError, KeyError) as error:
                raise SetupError(f"{path} is damaged", remedy=_SIGN_IN_AGAIN) from error
            with _reaching(self.app):
                client = self.app.client(cache)
                account = next(iter(client.get_accounts()), None)
                result = client.acquire_token_silent_with_error([SCOPE], account) or {}
            if "access_token" not in result:
                problem = "The Microsoft sign-in has expired or was revoked"
                raise _fault(result, problem, _SIGN_IN_AGAIN)
            with suppress(SetupError):  # the refresh token before this one stays valid
                save_text(path, cache.serialize(), private=True)
            return str(result["access_token"])

    def _unexpired(self, cache: Any) -> str | None:
        """Look in the cache directly, since making a client already costs a request."""
        tokens = list(cache.search("AccessToken", query={"client_id": self.app.client_id}))
        soon = time.time() + _RENEWED_SECONDS_EARLY
        return next((each["secret"] for each in tokens if int(each["expires_on"]) > soon), None)


@contextmanager
def holding_the_sign_in(folder: Path) -> Iterator[None]:
    """Lock the folder, since the file in it is replaced whole."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _reaching(app: App) -> Iterator[None]:
    from msal.exceptions import MsalError

    try:
        yield
    except (MsalError, OSError, ValueError, RuntimeError, KeyError) as error:
        raise Outage(
            f"{app.sign_in_url} gives no usable answer ({type(error).__name__})",
            remedy="if this lasts, check mailbox.sign_in_url and the network",
        ) from error


def _fault(answer: Mapping[str, Any], problem: str, remedy: str) -> DraftdError:
    if answer.get("error") in _PASSING:
        return Outage("Microsoft takes no sign-in just now", remedy="try again later")
    found = re.search(r"AADSTS(\d+)", str(answer.get("error_description")))
    known = (words for codes, words in _FAULTS.items() if found and found[1] in codes.split("|"))
    problem, remedy = next(known, (problem, remedy))
    return SetupError(f"{problem} ({found[0]})" if found else problem, remedy=remedy)
