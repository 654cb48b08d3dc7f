"""Signs in to Google without a local browser: the owner opens a link and pastes the redirect."""

import os
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from google_auth_oauthlib.flow import Flow
from oauthlib.oauth2 import OAuth2Error
from pydantic import BaseModel, ValidationError
from requests import RequestException

from draftd.errors import Outage, SetupError
from draftd.providers.mail.gmail.token import Client, Token

_PREFIX = "https://www.googleapis.com/auth/gmail."
# `drafts` and `messages.modify` are new, so Google may refuse them. `insert` is for the report.
NARROW_SCOPES = tuple(
    _PREFIX + s for s in ("readonly", "drafts", "messages.modify", "labels", "insert")
)
BROAD_SCOPES = (f"{_PREFIX}modify",)
# Nothing listens there. Google offers Gmail no other flow that works without a browser.
_REDIRECT = "http://127.0.0.1:8765/"


class UnknownScope(SetupError):
    """Google does not offer the narrow scopes to this client."""


class _ClientFile(BaseModel):
    installed: Client


def parse_client(text: str) -> Client:
    try:
        return _ClientFile.model_validate_json(text).installed
    except ValidationError:
        raise SetupError(
            "That is not the JSON of an OAuth client of the type Desktop app",
            remedy="download one from https://console.cloud.google.com/auth/clients",
        ) from None


class Consent:
    def __init__(self, client: Client, address: str, scopes: tuple[str, ...]) -> None:
        self._client = client.model_dump(include=set(Client.model_fields))
        self._scopes = scopes
        self._flow = Flow.from_client_config(
            {"installed": self._client},
            scopes,
            redirect_uri=_REDIRECT,
            autogenerate_code_verifier=True,
        )
        # oauthlib's only switches. `Client` allows plain HTTP on this machine alone, and the
        # scopes are compared below.
        os.environ.update(OAUTHLIB_INSECURE_TRANSPORT="1", OAUTHLIB_RELAX_TOKEN_SCOPE="1")
        # Without "consent", a second sign-in gives no refresh token.
        self.url, self._state = self._flow.authorization_url(prompt="consent", login_hint=address)

    def finish(self, landed_on: str, now: datetime) -> Token:
        granted = self._exchange(self._code(landed_on))
        scopes = granted.get("scope") or self._scopes
        if not set(scopes).issuperset(self._scopes) or "refresh_token" not in granted:
            raise SetupError(
                "Not every permission was granted", remedy="open the link again, and tick every box"
            )
        life = granted.get("refresh_token_expires_in")
        return Token(
            **self._client,
            refresh_token=granted["refresh_token"],
            scopes=list(scopes),
            signed_in_at=now,
            refresh_token_expiry=now + timedelta(seconds=int(life)) if life else None,
        )

    def _code(self, landed_on: str) -> str:
        answer = dict(parse_qsl(landed_on.strip("'\" ").partition("?")[2]))
        if "invalid_scope" in landed_on:  # or typed, since Google may show it and lead nowhere
            raise UnknownScope("Google refused the scopes", remedy="use --broad-scope")
        if "error" in answer:
            raise SetupError(
                f"Google did not sign you in ({answer['error'][:40]})",
                remedy="open the link again, and allow access",
            )
        if "code" not in answer or answer.get("state") != self._state:
            raise SetupError(
                "That is not where this link led",
                remedy=f"paste the whole address from the browser, which starts with {_REDIRECT}",
            )
        return answer["code"]

    def _exchange(self, code: str) -> dict[str, str]:
        try:
            return dict(self._flow.fetch_token(code=code, timeout=60))
        except OAuth2Error as error:
            raise SetupError(
                f"Google did not take the code ({error.error})",
                remedy="open the link again, since a code works once and only for minutes",
            ) from None
        except RequestException as error:
            raise Outage(
                f"Google cannot be reached ({type(error).__name__})", remedy="check the network"
            ) from None
