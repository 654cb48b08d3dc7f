"""Passes every Gmail request through an allow-list, since a token that saves drafts can send."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qs

import httplib2
from google.auth.transport.requests import AuthorizedSession
from google.oauth2.credentials import Credentials

_TIMEOUT_SECONDS = (15, 60)  # to connect, and to read
_JSON = "application/json"  # a batch or an upload has another type
_ID = "[A-Za-z0-9_-]+"


class Method(NamedTuple):
    verb: str
    path: str
    units: int
    """The method's cost in quota units."""


ALLOWED = {
    "getProfile": Method("GET", "profile", 1),
    "history.list": Method("GET", "history", 2),
    "labels.list": Method("GET", "labels", 1),
    "labels.create": Method("POST", "labels", 5),
    "messages.list": Method("GET", "messages", 5),
    "messages.get": Method("GET", f"messages/{_ID}", 20),
    # It only stores. The `send` methods, and `import`, have paths of their own.
    "messages.insert": Method("POST", "messages", 25),
    "messages.modify": Method("POST", f"messages/{_ID}/modify", 5),
    "messages.trash": Method("POST", f"messages/{_ID}/trash", 20),
    "threads.get": Method("GET", f"threads/{_ID}", 40),
    "drafts.list": Method("GET", "drafts", 5),
    "drafts.get": Method("GET", f"drafts/{_ID}", 20),
    "drafts.create": Method("POST", "drafts", 10),
    "drafts.delete": Method("DELETE", f"drafts/{_ID}", 10),
    "settings.sendAs.list": Method("GET", "settings/sendAs", 1),
}
# Listed too, because a header or a parameter can override the verb or start an upload.
_HEADERS = frozenset(
    {"accept", "accept-encoding", "content-length", "content-type"}
    | {"user-agent", "x-goog-api-client"}
)
_PARAMETERS = frozenset(
    {"alt", "format", "metadataHeaders", "maxResults", "pageToken"}
    | {"q", "labelIds", "startHistoryId", "historyTypes", "includeSpamTrash"}
)


class NotAllowed(Exception):
    """A request that is not on the allow-list. Only a bug in draftd can make one."""


class Transport:
    """A stand-in for httplib2, which would retry a POST with a lost answer and double a draft."""

    def __init__(self, credentials: Credentials, base_url: str) -> None:
        self._session = AuthorizedSession(credentials)
        self.endpoint = f"{base_url.rstrip('/')}/"

    def request(
        self,
        uri: str,
        method: str = "GET",
        body: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> tuple[httplib2.Response, bytes]:
        if not self._is_allowed(uri, method, headers or {}):
            raise NotAllowed(f"{method} {uri.partition('?')[0]}")
        answer = self._session.request(
            method, uri, body, headers, timeout=_TIMEOUT_SECONDS, allow_redirects=False
        )
        return httplib2.Response({**answer.headers, "status": answer.status_code}), answer.content

    def close(self) -> None:
        self._session.close()

    def _is_allowed(self, uri: str, verb: str, headers: Mapping[str, str]) -> bool:
        path, _, query = uri.partition("?")
        root = re.escape(f"{self.endpoint}gmail/v1/users/me/")
        return (
            any(verb == m.verb and re.fullmatch(root + m.path, path) for m in ALLOWED.values())
            and _HEADERS.issuperset(map(str.lower, headers))
            and all(v == _JSON for name, v in headers.items() if name.lower() == "content-type")
            and _PARAMETERS.issuperset(parse_qs(query, keep_blank_values=True))
        )
