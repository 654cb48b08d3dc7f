"""Recognises who hosts an address: by its domain, or else by that domain's mail servers."""

from collections.abc import Callable
from dataclasses import dataclass

import dns.exception
import dns.resolver

_LOOKUP_SECONDS = 5
_RESERVED = (".example", ".invalid", ".localhost", ".test")  # RFC 2606: these have no mail servers


@dataclass(frozen=True)
class Provider:
    title: str
    domains: tuple[str, ...]
    """The provider's own domains, and those of its mail servers."""
    host: str
    password_help: str
    port: int | None = None
    is_self_signed: bool = False
    name_question: str = ""
    """What to ask where an address on one's own domain is not the name that signs in."""


def _zoho(region: str) -> Provider:
    domains = (f"zoho.{region}", f"zohomail.{region}")
    help_ = (
        "Switch IMAP on in Zoho Mail's settings, and make an app password if you use two steps.\n"
        "A new account on the free plan has no IMAP."
    )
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
        name_question="Your iCloud address, which signs in for your own domain too",
    ),
    "microsoft": Provider(
        "Microsoft 365 or Outlook.com",
        ("outlook.com", "hotmail.com", "live.com", "msn.com", "mx.microsoft"),
        "outlook.office365.com",
        "",
    ),
    "aol": Provider(  # before Yahoo, whose domain its mail servers are in
        "AOL Mail",
        ("aol.com", "aim.com", "mx-aol.mail.gm0.yahoodns.net"),
        "imap.aol.com",
        "Make an app password at https://login.aol.com/account/security.",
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
    is_own = is_providers_own(provider, address)
    return provider.host.replace("imappro.", "imap.") if is_own else provider.host


def is_providers_own(provider: Provider, address: str) -> bool:
    return _is_in(address.rpartition("@")[2], provider.domains)


def _provider_of(name: str) -> str | None:
    return next((key for key, each in PROVIDERS.items() if _is_in(name, each.domains)), None)


def _is_in(name: str, domains: tuple[str, ...]) -> bool:
    return any(f".{name}".endswith(f".{domain}") for domain in domains)
