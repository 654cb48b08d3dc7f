"""Passes every Gmail request through an allow-list, since a token that saves drafts can send."""

import json
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, urlencode

from requests import Response, Session

from draftd.providers.mail.gmail.access import TIMEOUT_SECONDS, Access
from draftd.providers.mail.gmail.token import Token

_JSON = "application/json"  # a batch or an upload has another type
_ID = "[A-Za-z0-9_-]+"
_ROOT = "gmail/v1/users/me/"
# Google compresses an answer only for a user agent that has "gzip" in its name.
_USUAL_HEADERS = {"accept": _JSON, "accept-encoding": "gzip", "user-agent": "draftd (gzip)"}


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
_HEADERS = frozenset({*_USUAL_HEADERS, "content-length", "content-type"})
_PARAMETERS = frozenset(
    {"alt", "format", "metadataHeaders", "maxResults", "pageToken"}
    | {"q", "labelIds", "startHistoryId", "historyTypes", "includeSpamTrash"}
)


class NotAllowed(Exception):
    """A request that is not on the allow-list. Only a bug in draftd can make one."""


class Transport:
    """Repeats no request whose answer was lost, since a second POST would double a draft."""

    def __init__(self, token: Token, base_url: str) -> None:
        self._session = Session()
        self._session.auth = lambda request: request  # or ~/.netrc would replace the token
        self._access = Access(token, self._session)
        self.endpoint = f"{base_url.rstrip('/')}/"

    def call(self, method: Method, parameters: Mapping[str, Any]) -> Response:
        """Call a method. `id` goes in the path, `body` in the body, and the rest in the query."""
        given = {name: value for name, value in parameters.items() if value is not None}
        path = method.path.replace(_ID, quote(given.pop("id", ""), safe=""))
        body = json.dumps(given.pop("body")) if "body" in given else None
        flags = {name: json.dumps(value) for name, value in given.items() if type(value) is bool}
        uri = f"{self.endpoint}{_ROOT}{path}?{urlencode(given | flags, doseq=True)}"
        headers = _USUAL_HEADERS | ({"content-type": _JSON} if body else {})
        return self.request(uri.removesuffix("?"), method.verb, body, headers)

    def request(
        self,
        uri: str,
        method: str = "GET",
        body: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        """Return the answer with its body still to be read."""
        if not self._is_allowed(uri, method, headers or {}):
            raise NotAllowed(f"{method} {uri.partition('?')[0]}")

        def ask() -> Response:
            return self._session.request(
                method,
                uri,
                data=body,
                headers={**(headers or {}), **self._access.header()},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            )

        if (answer := ask()).status_code != HTTPStatus.UNAUTHORIZED:
            return answer
        answer.close()
        self._access.renew()
        return ask()

    def close(self) -> None:
        self._session.close()

    def _is_allowed(self, uri: str, verb: str, headers: Mapping[str, str]) -> bool:
        path, _, query = uri.partition("?")
        root = re.escape(self.endpoint + _ROOT)
        return (
            any(verb == m.verb and re.fullmatch(root + m.path, path) for m in ALLOWED.values())
            and _HEADERS.issuperset(map(str.lower, headers))
            and all(v == _JSON for name, v in headers.items() if name.lower() == "content-type")
            and _PARAMETERS.issuperset(parse_qs(query, keep_blank_values=True))
        )
