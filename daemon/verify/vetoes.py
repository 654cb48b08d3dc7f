"""The checks that code makes on every sentence, which no model can overrule.

Each is exact: a link, an address, a code or a figure either has a source or has none. What a
sentence means is for the checker to judge.
"""

import re
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from urllib.parse import urlsplit

from draftd.daemon.verify.figures import FigureCheck
from draftd.daemon.verify.times import unoffered_time
from draftd.evidence import PassageKind
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.literals import backed_by, is_a_host, literals_in
from draftd.providers.text import MAX_SENTENCE_CHARACTERS, is_code

_VERSION = re.compile(r"v[\d.]+")

_EXAMPLES = (".example.com", ".example.net", ".example.org")  # RFC 2606
# In a command, any other dotted name without a path is a method or a setting: "logger.info".
_USUAL_ENDINGS = (".com", ".net", ".org", ".io", ".example")
_DISGUISE = re.compile(r"[\\@]|://.*://")


class Vetoes:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._figures, self._links = FigureCheck(review), _LinkCheck(review)

    def against(self, claim: Claim, *, is_common_knowledge: bool = False) -> str | None:
        """Say why code strikes a sentence, if it does.

        A command's example values need no source, and neither do the figures of common knowledge,
        such as an HTTP status. A price or a link always does.
        """
        if len(claim.text) > MAX_SENTENCE_CHARACTERS:
            return "it is too long to check"
        if unknown := self._links.unsourced(claim):
            return f"no source of the company's has this link or address: {', '.join(unknown)}"
        if (fault := self._figures.unsourced_price(claim)) or claim.role == "command":
            return fault
        if fault := unoffered_time(claim, self._review):
            return fault
        found = literals_in(claim.text)
        if markup := sorted(each for each in found.markup if not self._is_sourced_markup(each)):
            return f"it has markup or a blank to fill in: {', '.join(markup)}"
        if is_common_knowledge:
            return None
        marked = backed_by(" ".join(each.figure for each in claim.derived))
        codes = sorted(each for each in found.codes - marked if not self._is_sourced_code(each))
        if codes:
            return f"no source has this code: {', '.join(codes)}"
        return self._figures.unsourced_figure(claim)

    def _is_sourced_markup(self, markup: str) -> bool:
        """Tell whether a source has this markup. Japanese names a button in square brackets."""
        label = markup.strip("[]")
        return markup in self._literals or (not label.isascii() and label in self._shown)

    def _is_sourced_code(self, code: str) -> bool:
        return code in self._literals or bool(_VERSION.fullmatch(code) and code[1:] in self._shown)

    @cached_property
    def _shown(self) -> str:
        """All that the person has written, or may be shown."""
        review = self._review
        shown = (f"{p.title} {p.text}" for p in review.read if p.kind is not PassageKind.CODE)
        return "\n".join([review.known, review.mail or "", *shown])

    @cached_property
    def _literals(self) -> frozenset[str]:
        return backed_by(self._shown)


class _LinkCheck:
    """Checks a sentence's links, hosts and addresses against those that the company has given."""

    def __init__(self, review: Review) -> None:
        self._review = review

    def unsourced(self, claim: Claim) -> list[str]:
        found = literals_in(claim.text)
        hosts = set(filter(is_a_host, found.dotted_names))
        if claim.role == "command":
            hosts = {each for each in hosts if "/" in each or each.endswith(_USUAL_ENDINGS)}
            links = {each for each in found.links | hosts if not self._is_allowed_in_command(each)}
            addresses = {each for each in found.addresses if not _is_an_example(each)}
        else:
            links = {each for each in found.links if not _is_local(each)}
            links |= {each for each in hosts if not _is_an_example(each) and not _is_local(each)}
            addresses = set(found.addresses)
        return sorted((links | addresses) - self._published)

    def _is_allowed_in_command(self, link: str) -> bool:
        """Allow an example host, or any path on a host that the docs' commands use."""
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
    """Tell whether a link leads to the reader's own machine or network, or to a shell variable."""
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
