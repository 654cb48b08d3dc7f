"""The checks that code makes on every sentence, which no model can overrule.

Each is exact: a quote, a link, an address, a code or a figure either has a source or has none. What
a sentence means is for the checker to judge.
"""

from collections.abc import Iterator
from functools import cached_property
from urllib.parse import urlsplit

from draftd.daemon.verify.figures import Figures
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.evidence.source import PassageKind
from draftd.providers.literals import backed_by, is_a_host, literals_in

MAX_CHARACTERS = 2_400  # of one sentence. No passage of the docs is longer.
_MAY_GIVE_A_LINK = (PassageKind.PUBLIC, PassageKind.INSTRUCTION, PassageKind.OWNER)
_EXAMPLE_HOSTS = (".example.com", ".example.net", ".example.org", ".localhost")  # RFC 2606


class Vetoes:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._figures = Figures(review)

    def against(self, claim: Claim) -> str | None:
        """Say why code strikes a sentence, if it does."""
        if len(claim.text) > MAX_CHARACTERS:
            return "it is too long to check"
        if unknown := sorted(self._unsourced_links(claim)):
            return f"no source of the company's has this link or address: {', '.join(unknown)}"
        found = literals_in(claim.text)
        if claim.role != "command" and (markup := sorted(found.markup - self._seen)):
            return f"it has markup or a blank to fill in: {', '.join(markup)}"
        marked = backed_by(" ".join(each.figure for each in claim.derived))
        if codes := sorted(found.codes - self._seen - marked):
            return f"no source has this code: {', '.join(codes)}"
        return self._figures.fault_in(claim)

    def _unsourced_links(self, claim: Claim) -> Iterator[str]:
        found = literals_in(claim.text)
        hosts = {name for name in found.dotted_names if is_a_host(name)}
        for each in (found.links | found.addresses | hosts) - self._published:
            is_an_example = f".{_host_of(each)}".endswith(_EXAMPLE_HOSTS)
            if claim.role == "command":
                # A command is fitted to its reader's case, and its links are not made live.
                is_fitted = "@" not in each and _host_of(each) in _hosts_of(claim)
                if not (is_an_example or is_fitted):
                    yield each
            elif not (is_an_example and each in hosts):
                yield each

    @cached_property
    def _published(self) -> frozenset[str]:
        """The links and addresses that the company has given. A section's page counts too."""
        own = [p for p in self._review.read if p.kind in _MAY_GIVE_A_LINK]
        given = backed_by(
            "\n".join([self._review.known, *(f"{p.text} {p.url or ''}" for p in own)])
        )
        pages = {each.partition("#")[0] for each in given}
        return given.union(pages, (each.rstrip("/") for each in pages))

    @cached_property
    def _seen(self) -> frozenset[str]:
        """The literals that the person has written, or may be shown."""
        shown = (f"{p.title} {p.text}" for p in self._review.read if p.kind is not PassageKind.CODE)
        return backed_by("\n".join([self._review.known, self._review.mail or "", *shown]))


def _host_of(link: str) -> str:
    try:
        return urlsplit(link if "://" in link else f"//{link}").hostname or ""
    except ValueError:
        return link


def _hosts_of(claim: Claim) -> set[str]:
    """Return the hosts that a claim's own passages name."""
    own = " ".join(p.text for p in claim.passages if p.kind in _MAY_GIVE_A_LINK)
    return set(map(_host_of, backed_by(own)))
