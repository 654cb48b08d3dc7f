"""Keeps an access token in memory, and renews it with the saved sign-in.

google-auth's `Credentials` would do this too, but loads 10 MiB of cryptography that only a service
account needs. Its token client makes the same request (RFC 6749, section 6) without that.
"""

import math
import time
from http import HTTPStatus
from typing import Any, NamedTuple

from google.oauth2 import sts
from google.oauth2.utils import ClientAuthentication, ClientAuthType
from pydantic import BaseModel, Field
from requests import Session

from draftd.providers.mail.gmail import faults
from draftd.providers.mail.gmail.token import Token

TIMEOUT_SECONDS = (15, 60)  # to connect, and to read
_MARGIN_SECONDS = 4 * 60


class _Answer(NamedTuple):
    status: int
    data: bytes


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$", repr=False)
    expires_in: float = math.inf
    refresh_token: str | None = Field(default=None, repr=False)


class Access:
    def __init__(self, token: Token, session: Session) -> None:
        client = ClientAuthentication(
            ClientAuthType.request_body, token.client_id, token.client_secret
        )
        self._endpoint = sts.Client(token.token_uri, client)
        self._session = session
        self._refresh_token = token.refresh_token
        self._token = token.token
        self._good_until = math.inf

    def header(self) -> dict[str, str]:
        # Not the monotonic clock, which stands still while a laptop sleeps.
        if not self._token or time.time() >= self._good_until:
            self.renew()
        return {"authorization": f"Bearer {self._token}"}

    def renew(self) -> None:
        try:
            answer = self._endpoint.refresh_token(self._request, self._refresh_token)
            grant = _Grant.model_validate(answer)
        except ValueError:  # as from a network's sign-in page
            raise faults.sign_in_unavailable() from None
        self._token = grant.access_token
        self._refresh_token = grant.refresh_token or self._refresh_token
        self._good_until = time.time() + grant.expires_in - _MARGIN_SECONDS

    def _request(self, url: str, method: str, headers: Any, body: bytes) -> _Answer:
        answer = self._session.request(
            method, url, data=body, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False
        )
        if answer.status_code != HTTPStatus.OK:
            raise faults.from_refresh_error(answer)
        return _Answer(answer.status_code, answer.content)
