"""Sends alerts and heartbeats. The resident process loads this, so it uses only the stdlib."""

import json
import re
from dataclasses import dataclass
from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlsplit

from draftd.errors import Outage
from draftd.providers.network import is_loopback

_SECONDS = 10
_MAX_CHARACTERS = 500


@dataclass(frozen=True, repr=False)
class Webhook:
    url: str
    format: str | None = None

    def post(self, line: str) -> None:
        """Post an alert with markup and mentions disabled, since it holds an outsider's address."""
        line = " ".join(line.split())[:_MAX_CHARACTERS]
        match self.format or _format_of(self.url):
            case "slack":
                text = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
                body, kind = json.dumps({"text": text, "mrkdwn": False}), "application/json"
            case "discord":
                text = re.sub(r"([\\*_~`|\[\]<>])", r"\\\1", line)
                message = {"content": text, "allowed_mentions": {"parse": []}}
                body, kind = json.dumps(message), "application/json"
            case _:
                body, kind = line, "text/plain; charset=utf-8"
        _fetch("alerts.webhook", self.url, body.encode(), {"Content-Type": kind, "Title": "draftd"})


@dataclass(frozen=True, repr=False)
class Heartbeat:
    url: str

    def ping(self) -> None:
        _fetch("alerts.heartbeat", self.url, None, {})


def _format_of(url: str) -> str:
    parts = urlsplit(url)
    if parts.path.rstrip("/").endswith("/slack") or parts.path.startswith("/services/"):
        return "slack"
    if re.match(r"/api/(?:v\d+/)?webhooks/", parts.path):
        return "discord"
    return "slack" if parts.hostname == "hooks.slack.com" else "ntfy"


class _NoRedirects(request.HTTPRedirectHandler):
    """Refuses redirects, which would turn a POST into a GET and lose the alert in silence."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _fetch(setting: str, url: str, body: bytes | None, headers: dict[str, str]) -> None:
    proxies = request.ProxyHandler({} if is_loopback(urlsplit(url).hostname) else None)
    outgoing = request.Request(url, body, {"User-Agent": "draftd", **headers})
    try:
        request.build_opener(proxies, _NoRedirects).open(outgoing, timeout=_SECONDS).close()
    except (OSError, HTTPException, ValueError) as error:  # its words can hold the address
        cause = f"answers {error.code}" if isinstance(error, HTTPError) else "cannot be reached"
        raise Outage(f"{setting} {cause}", remedy="if this lasts, check its address") from None
