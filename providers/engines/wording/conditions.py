"""Checks that a sentence keeps the conditions, qualifiers and scope of its source."""

import re
from collections.abc import Iterator

from draftd.providers.engines.wording.comparison import Comparison
from draftd.providers.grammar.clauses import Clause
from draftd.providers.grammar.parse import Parsed, Statement, parse
from draftd.providers.text import stems

_TAX_QUALIFIERS = {"excluding tax", "including tax"}
_UNIVERSAL = re.compile(
    r"\b(?:any|all|every|each|always|never|no|whe[nr]ever|whichever|unlimited|both)", re.I
)
_HARMLESS_TO_ADD = {"usually", "by default", "possibly", "some"}
_CAN = re.compile(r"\b(?:can|could|may|kann|können|peu(?:ven)?t|pueden?)\b")
_RESTATED_SHARE = 2 / 3

_SCOPES = (
    re.compile(
        r"^(?:For(?! example| instance| more| details)|With|Without|During|Until|Outside|While"
        r"|Before|After) ([^,]+),"
    ),
    re.compile(r"^((?:[\w-]+ ){1,4})(?:gets?|receives?|qualify|are eligible|can(?! be|['’]t))\b"),
    re.compile(r"\b(?:available|offered|free|included) (?:to|for) (?!all|every|any|\d)([^,.;]+)"),
)
_ANYONE = stems("customers users people accounts plans everyone anyone")
_REFERS_BACK = re.compile(
    r"(?:(?:But|However,|Note that) )?(?:this|that|to do (?:so|this))\b", re.I
)
_TO_THE_READER = re.compile(r"\b[Yy]ou\b")


def faults(comparison: Comparison) -> Iterator[str]:
    if not (comparison.quotes and comparison.knows_the_language):
        return
    for part in comparison.restated:
        yield from (f'it drops "{each}"' for each in _dropped_qualifiers(part, comparison))
        yield from (f'it drops the condition "{each}"' for each in _dropped_terms(part, comparison))
    yield from (f'its source does not say "{each}"' for each in _added_qualifiers(comparison))


def _dropped_qualifiers(part: Statement, comparison: Comparison) -> Iterator[str]:
    claim = comparison.claim
    kept = set(claim.meanings("qualifier"))
    is_unless = claim.meanings("negation") and (
        claim.meanings("condition") or "until" in claim.text
    )
    if claim.meanings("need") or is_unless or "as long as" in claim.text.lower():
        kept.add("only")
    if _CAN.search(claim.text):
        kept.add("possibly")
    if not (claim.meanings("currency") or any(amount.is_money for amount in claim.amounts)):
        kept |= _TAX_QUALIFIERS
    for clause in part.clauses:
        if _is_restated(clause, part, comparison):
            yield from sorted(clause.meanings("qualifier") - kept)


def _is_restated(clause: Clause, part: Statement, comparison: Comparison) -> bool:
    """Tell whether the sentence restates a clause. A short one ("by default") always applies."""
    return (
        len(part.clauses) == 1
        or len(clause.words) < 2
        or len(clause.words & comparison.claim.words) >= 2
        or any(source.clause is clause for source, _ in comparison.counterparts.values())
    )


def _dropped_terms(part: Statement, comparison: Comparison) -> Iterator[str]:
    claim = comparison.claim
    for amount in part.amounts:
        is_a_term = amount.clause.condition == "if" or amount.bound in ("within", "before", "until")
        is_kept = any(map(amount.equals, claim.amounts)) or amount.value in comparison.stems_so_far
        if is_a_term and not (is_kept or amount.is_vague):
            yield str(amount)
    is_marked = bool(claim.meanings("condition", "need")) or "after" in claim.text.lower()
    for clause in part.clauses:
        if clause.condition and not _keeps_condition(clause, comparison, is_marked=is_marked):
            yield clause.text


def _keeps_condition(condition: Clause, comparison: Comparison, *, is_marked: bool) -> bool:
    if comparison.is_translation:
        return is_marked or condition.condition == "when"
    shared = len(condition.words & comparison.stems_so_far)
    if shared >= _RESTATED_SHARE * len(condition.words):
        return True
    if condition.condition == "when":
        return is_marked or shared > 0
    claim = comparison.claim
    # Reworded, a condition brings words of its own. Dropped, it does not.
    new = comparison.new_words
    is_reworded = any(clause.condition and clause.words & new for clause in claim.clauses)
    return is_reworded or bool(shared and new and claim.meanings("condition", "need"))


def _added_qualifiers(comparison: Comparison) -> list[str]:
    sources = (*comparison.passage_sentences, comparison.headings)
    stated = set().union(*(each.meanings("qualifier") for each in sources))
    restated = comparison.restated.values() or comparison.quoted
    stated.discard("only")
    if any("only" in s.meanings("qualifier") or s.meanings("need", "negation") for s in restated):
        stated.add("only")
    if any(_UNIVERSAL.search(each.text) for each in comparison.quoted) or comparison.is_translation:
        stated.add("any")
    return sorted(comparison.claim.meanings("qualifier", "universal") - stated - _HARMLESS_TO_ADD)


def scope_faults(comparison: Comparison) -> Iterator[str]:
    """Report a dropped limit on whom or when that no "if" marks. English only."""
    if comparison.is_translation or not comparison.is_english:
        return
    for whole in dict.fromkeys(comparison.restated.values()):
        if lead_in := comparison.lead_in(whole):
            yield from _lead_in_faults(lead_in, comparison)
        if (sequel := comparison.after(whole)) and _drops_its_limit(whole, sequel, comparison):
            yield f'it leaves out "{sequel.text}"'
    for part, whole in comparison.restated.items():
        for scope in _scopes(whole.text):
            if stems(scope) & part.words and _drops_scope(scope, comparison):
                yield f'it drops that this holds for "{scope}"'


def _scopes(text: str) -> list[str]:
    return [found[1].strip() for pattern in _SCOPES for found in pattern.finditer(text)]


def _drops_scope(scope: str, comparison: Comparison) -> bool:
    """Tell whether the sentence drops a scope, and does not just reword it."""
    # Reworded, a scope leaves new words in its place. Dropped, it leaves none, or a "you".
    wanted, claim, new = stems(scope) - _ANYONE, comparison.claim, comparison.new_words
    if not wanted or wanted & comparison.stems_so_far:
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
    if not (is_a_limit and _REFERS_BACK.match(sequel.text)):
        return False
    wanted = stems(sequel.text) - stems(whole.text)
    said = comparison.stems_so_far | stems(comparison.context.later)
    return 2 * len(wanted & said) < len(wanted)
