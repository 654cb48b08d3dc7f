"""Holds the links, hosts and addresses of a sentence to those that the company has given."""

import re
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from urllib.parse import urlsplit

from draftd.providers.engines.engine import Claim, Review
from draftd.providers.literals import backed_by, is_a_host, literals_in
from draftd.providers.text import is_code

_EXAMPLES = (".example.com", ".example.net", ".example.org")  # RFC 2606
# In a command, any other dotted name without a path is a method or a setting: "logger.info".
_USUAL_ENDINGS = (".com", ".net", ".org", ".io", ".example")
_DISGUISE = re.compile(r"[\\@]|://.*://")


class Links:
    def __init__(self, review: Review) -> None:
        self._review = review

    def unsourced(self, claim: Claim) -> list[str]:
        found = literals_in(claim.text)
        hosts = set(filter(is_a_host, found.dotted_names))
        if claim.role == "command":
            hosts = {each for each in hosts if "/" in each or each.endswith(_USUAL_ENDINGS)}
            links = {each for each in found.links | hosts if not self._is_fitted(each)}
            addresses = {each for each in found.addresses if not _is_an_example(each)}
        else:
            links = {each for each in found.links if not _is_local(each)}
            links |= {each for each in hosts if not _is_an_example(each) and not _is_local(each)}
            addresses = set(found.addresses)
        return sorted((links | addresses) - self._published)

    def _is_fitted(self, link: str) -> bool:
        """A command may use an example host, or its own path on a host of the docs' commands."""
        is_known = _is_an_example(link) or _host_of(link) in self._hosts_in_commands
        return _is_local(link) or (is_known and not _DISGUISE.search(link))

    @cached_property
    def _published(self) -> frozenset[str]:
        """The links and addresses that the company has given. A section's page counts too."""
        own = (f"{p.text} {p.url or ''}" for p in self._review.read if p.kind.backs_links)
        given = backed_by("\n".join([self._review.company, *own]))
        pages = {each.partition("#")[0] for each in given}
        return given.union(pages, (each.rstrip("/") + end for each in pages for end in ("", "/")))

    @cached_property
    def _hosts_in_commands(self) -> set[str]:
        texts = (p.text for p in self._review.evidence if p.kind.backs_links)
        code = "\n".join(line for text in texts for line in text.splitlines() if is_code(line))
        return set(map(_host_of, backed_by(code)))


def _is_an_example(link: str) -> bool:
    return f".{_host_of(link)}".endswith(_EXAMPLES)


def _is_local(link: str) -> bool:
    """Tell whether it leads to the reader's own machine or network, or to a shell variable."""
    host = _host_of(link)
    if _DISGUISE.search(link):
        return False
    with suppress(ValueError):
        return ip_address(host).is_private
    return bool(re.fullmatch(r"\$?\{?[a-z][a-z\d_-]*\}?", host))


def _host_of(link: str) -> str:
    try:
        return urlsplit(link if "://" in link else f"//{link}").hostname or ""
    except ValueError:
        return link
