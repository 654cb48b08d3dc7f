"""Keeps secrets on TLS connections, or within this machine."""

import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def require_secure_url(url: str) -> str:
    """Return the URL if it is HTTPS or loopback. Otherwise raise a ValueError with the remedy."""
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?(?:/[^\s?#]*)?", url):
        raise ValueError('give an address such as "https://gateway.example:8443"')
    if not url.startswith("https:") and not is_loopback(urlsplit(url).hostname):
        raise ValueError("use https://, since http:// is for this machine only")
    return url


def http_client_options(url: str) -> dict[str, Any]:
    """Return HTTP client options that follow no redirect, and use no proxy for this machine."""
    return {"follow_redirects": False, "trust_env": not is_loopback(urlsplit(url).hostname)}
