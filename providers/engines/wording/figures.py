"""Checks that each figure is in the quotes, with the same unit, limits and subject."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from draftd.providers.engines.wording.comparison import NAMED_VALUES, Comparison
from draftd.providers.grammar.amounts import Amount
from draftd.providers.grammar.parse import Parsed
from draftd.providers.salutations import GREETING
from draftd.providers.text import stems

_GREETED = re.compile(rf"(?i)\b{GREETING} $")  # April is also a name
_PLUS = re.compile(r" ?\S{0,3} ?(?:\+|plus) ?\S{0,3} ?")
# For the bound in the source, those that may stand in the sentence. "You get 5 seats" is as well
# said with "up to", and "Reply within 5 days" with "You have 5 days".
_ALLOWED_BOUNDS: dict[str | None, set[str | None]] = {
    None: {None, "up to", "about", "within", "after"},
    "up to": {"up to", "within"},
    "within": {"within", "up to", None},
    "after": {"after", None},
}


def faults(comparison: Comparison) -> Iterator[str]:
    if missing := _missing(comparison):
        yield f"in none of its quotes, in figures or words: {', '.join(missing)}"
    yield from _repeated_figures(comparison)
    yield from _partial_sums(comparison)
    for amount, (source, sentence) in comparison.counterparts.items():
        if not _is_as_quoted(amount, source, comparison):
            yield f'its source has "{source}", and it has "{amount}"'
        if comparison.knows_the_language and not _is_date_or_time(source):
            yield from _rate_faults(amount, source, sentence, comparison)
        if not amount.is_vague and (rival := _better_match(amount, source, sentence, comparison)):
            yield f'its source has "{rival}" for that, and "{source}" for something else'


def _repeated_figures(comparison: Comparison) -> Iterator[str]:
    """Report a true figure that also replaces another, as in "from 4 to 4 weeks"."""
    uses = Counter(source for a, (source, _) in comparison.counterparts.items() if not a.is_vague)
    said = Counter(source.value for source in uses.elements())
    for source, sentence in comparison.counterparts.values():
        given = Counter(each.value for each in sentence.amounts if not each.is_vague)
        if uses[source] > max(1, given[source.value]) and given - said:
            yield f'it has "{source}" twice, where its source has two figures'


def _partial_sums(comparison: Comparison) -> Iterator[str]:
    """Report a sum, such as "1.5% + 0.25 EUR", of which the sentence gives only one part."""
    used = {source for source, _ in comparison.counterparts.values()}
    for sentence in comparison.quoted:
        for one, other in pairwise(sentence.amounts):
            is_a_sum = _PLUS.fullmatch(sentence.text, one.figure.end, other.figure.start)
            if is_a_sum and (one in used) != (other in used):
                yield f'its source adds "{other}" to "{one}", and it has only one of them'


def _missing(comparison: Comparison) -> list[str]:
    claim, quoted = comparison.claim, comparison.quoted
    named = {meaning for each in quoted for meaning in each.meanings(*NAMED_VALUES)}
    counted = {amount.noun for each in quoted for amount in each.amounts if not amount.is_vague}
    has_one = any(each.meanings("one") for each in quoted)
    return [
        *(
            str(amount)
            for amount in claim.amounts
            if amount not in comparison.counterparts
            and (amount.noun in counted or not amount.is_vague)
            and not (str(amount) == "1" and has_one and amount.noun not in counted)
        ),
        *(
            token.text
            for token in claim.tokens
            if token.kind in NAMED_VALUES
            and token.meaning not in {*named, "cent"}
            and not _GREETED.match(claim.text, 0, token.start)
        ),
    ]


def _is_as_quoted(amount: Amount, source: Amount, comparison: Comparison) -> bool:
    if not _has_its_unit(amount, source, comparison):
        return False
    if not comparison.knows_the_language:
        return True
    if _is_date_or_time(source):
        return {amount.bound, source.bound} not in ({"before", "after"}, {"until", "after"})
    if source.bound is None and amount.bound in source.clause.meanings("bound"):
        return True  # "at least iOS 16 or Android 11"
    allowed = _ALLOWED_BOUNDS.get(source.bound, {source.bound})
    return amount.bound in allowed or _bound_of(amount, comparison.claim) in allowed


def _bound_of(amount: Amount, claim: Parsed) -> str | None:
    """Return an amount's bound, even if shared ("up to 5 or 9") or set apart ("at most, 5")."""
    earlier = claim.amounts[: claim.amounts.index(amount)]
    shared = [each.bound for each in earlier if each.unit == amount.unit and not amount.noun]
    apart = claim.meanings("bound") - {each.bound for each in claim.amounts}
    if (last := amount.clause.tokens[-1]).kind == "bound":  # "iOS 16 or Android 11 at minimum"
        apart |= {last.meaning}
    return next(filter(None, (amount.bound, *shared[-1:], *sorted(apart))), None)


def _is_date_or_time(amount: Amount) -> bool:
    return amount.unit == "date" or ":" in amount.value


def _has_its_unit(amount: Amount, source: Amount, comparison: Comparison) -> bool:
    if amount.unit == source.unit or {amount.unit, source.unit} == {"date", None}:
        return True  # 2025 is a year or a number only by a guess
    if amount.duration and amount.duration == source.duration:
        return True
    if amount.is_money and source.is_money:
        return None in (amount.unit, source.unit)  # cents name no currency
    if amount.unit is None:
        return amount.noun is None or not comparison.knows_the_language
    # "Price in EUR: 29"
    stated = {each.unit for sentence in comparison.quoted for each in sentence.amounts}
    named = (s.meanings("unit", "currency") for s in (*comparison.quoted, comparison.headings))
    return not (source.unit or source.noun) and amount.unit in set().union(*named) - stated


def _rate_faults(
    amount: Amount, source: Amount, sentence: Parsed, comparison: Comparison
) -> Iterator[str]:
    claim = comparison.claim
    nearby = sentence.meanings("period") | comparison.headings.meanings("period")
    said = amount.periods or claim.meanings("period")
    if not source.periods <= said or not amount.periods <= (source.periods or nearby):
        yield f'its source has "{source}", and it has "{amount}"'
    if source.per and not (
        claim.meanings("per") if comparison.is_translation else source.per <= claim.per_nouns
    ):
        yield f'it drops what "{source}" is counted per'
    if comparison.is_translation:
        return
    # What the price covers ("for up to 3 locations") is not what it is counted per.
    covered = {each.noun for each in sentence.amounts if each is not source and each.value != "1"}
    if amount.per - sentence.per_nouns - (sentence.words - covered):
        yield f'its source does not say what "{source}" is counted per'
    is_a_price_each = source.is_money and source.clause.tokens[0].kind == "per"
    if is_a_price_each and not claim.per_nouns and sentence.per_nouns.isdisjoint(claim.words):
        yield f'it drops that "{source}" is the price of each'


def _better_match(
    amount: Amount, source: Amount, sentence: Parsed, comparison: Comparison
) -> Amount | None:
    """Return the figure that the passages give for what the sentence is about, if it is another."""

    def names(each: Amount, within: Parsed) -> frozenset[str]:
        return within.names_of(each) | stems(comparison.passage_sentences[within].heading)

    wanted_names, wanted_words = comparison.claim.names_of(amount), amount.clause.words
    own_names = names(source, sentence)
    plans = comparison.claim.names & comparison.context.plans
    if len(plans) == 1 and wanted_names.isdisjoint(own_names):  # "On Team, the API allows 9"
        wanted_names |= plans
    own_words = source.clause.words - source.clause.names | own_names
    for other in comparison.passage_sentences:
        for rival in filter(partial(_is_confusable, source), other.amounts):
            rival_names = names(rival, other)
            rival_words = rival.clause.words - rival.clause.names | rival_names
            named = wanted_names & rival_names - own_words
            fits_own = (wanted_names | wanted_words) & own_words - rival_words
            fits_rival = named or (
                other in comparison.quoted and wanted_words & rival_words - own_words
            )
            is_rivals_name = named & comparison.context.plans or (named and other is sentence)
            is_rivals_noun = amount.noun and amount.noun == rival.noun != source.noun is not None
            if is_rivals_name or is_rivals_noun or (fits_rival and not fits_own):
                return rival
    return None


def _is_confusable(source: Amount, rival: Amount) -> bool:
    if rival.value == source.value or rival.unit != source.unit or rival.is_vague:
        return False
    if source.unit == "date":  # years stand all over a text, each about the same people
        return not (source.value.isdigit() or rival.value.isdigit())
    return bool(source.unit or source.noun or rival.noun or source.clause.names)
