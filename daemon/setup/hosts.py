"""Recognises who hosts an address: by its domain, or else by that domain's mail servers."""

from collections.abc import Callable
from dataclasses import dataclass

import dns.exception
import dns.resolver

from draftd.errors import SetupError

_LOOKUP_SECONDS = 5
_RESERVED = (".example", ".invalid", ".localhost", ".test")  # RFC 2606: these have no mail servers
_MICROSOFT = ("outlook.com", "hotmail.com", "live.com", "msn.com", "mx.microsoft")


@dataclass(frozen=True)
class Provider:
    title: str
    domains: tuple[str, ...]
    """The provider's own domains, and those of its mail servers."""
    host: str
    password_help: str
    port: int | None = None
    is_self_signed: bool = False


def _zoho(region: str) -> Provider:
    domains = (f"zoho.{region}", f"zohomail.{region}")
    help_ = "Switch IMAP on in Zoho Mail's settings, and make an app password if you use two steps."
    return Provider("Zoho Mail", domains, f"imappro.zoho.{region}", help_)


PROVIDERS = {
    "gmail": Provider(
        "Gmail",
        ("gmail.com", "googlemail.com", "google.com"),
        "imap.gmail.com",
        "Make an app password at https://myaccount.google.com/apppasswords "
        "(it needs 2-step verification).",
    ),
    "fastmail": Provider(
        "Fastmail",
        ("fastmail.com", "fastmail.fm", "messagingengine.com"),
        "imap.fastmail.com",
        "Make an app password with access to IMAP, in Settings > Privacy & Security.",
    ),
    "icloud": Provider(
        "iCloud Mail",
        ("icloud.com", "me.com", "mac.com"),
        "imap.mail.me.com",
        "Make an app-specific password at https://account.apple.com.",
    ),
    "yahoo": Provider(
        "Yahoo Mail",
        ("yahoo.com", "ymail.com", "yahoodns.net"),
        "imap.mail.yahoo.com",
        "Make an app password at https://login.yahoo.com/account/security.",
    ),
    "zoho": _zoho("com"),
    "zoho-eu": _zoho("eu"),
    "zoho-in": _zoho("in"),
    "proton": Provider(
        "Proton Mail",
        ("proton.me", "protonmail.com", "pm.me", "protonmail.ch"),
        "127.0.0.1",
        "Proton Bridge must run on this machine. Use its password, and export its certificate.",
        port=1143,
        is_self_signed=True,
    ),
}


def mail_servers(domain: str, resolver: dns.resolver.Resolver | None = None) -> list[str]:
    try:
        records = (resolver or dns.resolver.Resolver()).resolve(
            domain, "MX", lifetime=_LOOKUP_SECONDS
        )
    except dns.exception.DNSException:
        return []  # the owner is asked instead
    return [str(each.exchange).lower().rstrip(".") for each in sorted(records)]


def recognise(address: str, look_up: Callable[[str], list[str]] = mail_servers) -> str | None:
    """Return a key of PROVIDERS."""
    domain = address.rpartition("@")[2]
    if (name := _provider_of(domain)) or domain.endswith(_RESERVED):
        return name
    return next(filter(None, map(_provider_of, look_up(domain)[:1])), None)


def host_for(provider: Provider, address: str) -> str:
    # Zoho has one server for its own addresses, and another for its customers' domains.
    is_providers_own = _is_in(address.rpartition("@")[2], provider.domains)
    return provider.host.replace("imappro.", "imap.") if is_providers_own else provider.host


def _provider_of(name: str) -> str | None:
    if _is_in(name, _MICROSOFT):
        raise SetupError(
            "Microsoft hosts this address, and takes no password over IMAP",
            remedy="forward its mail to another mailbox, or name a server with --host",
        )
    return next((key for key, each in PROVIDERS.items() if _is_in(name, each.domains)), None)


def _is_in(name: str, domains: tuple[str, ...]) -> bool:
    return any(f".{name}".endswith(f".{domain}") for domain in domains)
