"""Where a secret may travel: over TLS, or within this machine."""

import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def confidential_url(url: str) -> str:
    """Return the address, or raise a ValueError that says what to give instead."""
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?(?:/[^\s?#]*)?", url):
        raise ValueError('give an address such as "https://gateway.example:8443"')
    if not url.startswith("https:") and not is_loopback(urlsplit(url).hostname):
        raise ValueError("use https://, since http:// is for this machine only")
    return url


def direct_route(url: str) -> dict[str, Any]:
    """Return an HTTP client's options, so that neither a redirect nor a proxy gets to read it."""
    return {"follow_redirects": False, "trust_env": not is_loopback(urlsplit(url).hostname)}
