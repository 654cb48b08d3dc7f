"""Whom and when a statement holds for, where no "if" says so. English only."""

import re
from collections.abc import Iterator

from draftd.providers.engines.wording.comparison import Comparison
from draftd.providers.grammar import Parsed, parse
from draftd.providers.text import stems

_SCOPES = (
    re.compile(
        r"^(?:For(?! example| instance| more| details)|With|Without|During|Until|Outside|While"
        r"|Before|After) ([^,]+),"
    ),
    re.compile(r"^((?:[\w-]+ ){1,4})(?:gets?|receives?|qualify|are eligible|can(?! be|['’]t))\b"),
    re.compile(r"\b(?:available|offered|free|included) (?:to|for) (?!all|every|any|\d)([^,.;]+)"),
)
_ANYONE = stems("customers users people accounts plans everyone anyone")
_GOES_ON = re.compile(r"(?:(?:But|However,|Note that) )?(?:this|that|to do (?:so|this))\b", re.I)
_TO_THE_READER = re.compile(r"\b[Yy]ou\b")


def faults(comparison: Comparison) -> Iterator[str]:
    if comparison.is_translation or not comparison.is_english:
        return
    for whole in dict.fromkeys(comparison.restated.values()):
        if lead_in := comparison.lead_in(whole):
            yield from _lead_in_faults(lead_in, comparison)
        if (sequel := comparison.after(whole)) and _drops_its_limit(whole, sequel, comparison):
            yield f'it leaves out "{sequel.text}"'
    for part, whole in comparison.restated.items():
        for scope in _scopes(whole.text):
            if stems(scope) & part.words and _drops(scope, comparison):
                yield f'it drops that this holds for "{scope}"'


def _scopes(text: str) -> list[str]:
    return [found[1].strip() for pattern in _SCOPES for found in pattern.finditer(text)]


def _drops(scope: str, comparison: Comparison) -> bool:
    """Tell whether the sentence drops a scope, and does not just reword it."""
    # Reworded, a scope leaves new words in its place. Dropped, it leaves none, or a "you".
    wanted, claim, new = stems(scope) - _ANYONE, comparison.claim, comparison.new_words
    if not wanted or wanted & comparison.said:
        return False
    own = [*map(stems, _scopes(claim.text)), *(c.words for c in claim.clauses if c.condition)]
    is_reworded = any(words & new for words in own)
    return not is_reworded and (not new or bool(_TO_THE_READER.search(claim.text)))


def _lead_in_faults(lead_in: Parsed, comparison: Comparison) -> Iterator[str]:
    """Report a list item that has lost its lead-in, such as "Not supported:" or "Coming soon:"."""
    said = parse(f"{comparison.context.earlier} {comparison.text}", "en")
    kinds = ("negation", "qualifier")
    if lead_in.meanings(*kinds) - said.meanings(*kinds):
        yield f'its source stands under "{lead_in.text}"'


def _drops_its_limit(whole: Parsed, sequel: Parsed, comparison: Comparison) -> bool:
    """Tell whether the reply omits a limit after its source: "This works only on Team"."""
    is_a_limit = "only" in sequel.meanings("qualifier") or sequel.meanings("need")
    if not (is_a_limit and _GOES_ON.match(sequel.text)):
        return False
    wanted = stems(sequel.text) - stems(whole.text)
    return 2 * len(wanted & (comparison.said | stems(comparison.context.later))) < len(wanted)
