"""Checks a sentence against the owner's note, which supports all that it says, even promises."""

import re
from collections.abc import Iterator

from draftd.providers.engines.wording import names
from draftd.providers.engines.wording.comparison import NAMED_VALUES, Comparison
from draftd.providers.engines.wording.promises import commitments
from draftd.providers.grammar.amounts import Amount
from draftd.providers.grammar.parse import parse
from draftd.providers.grammar.tokens import language_of
from draftd.providers.text import says_no, says_yes, stems

# To promise one of these gives nothing away.
_MERE_CONTACT = stems("i we will shall be see call ring talk speak meet send write get let keep")
_SHORTHAND = {
    short: word
    for word, shorts in {
        "Monday": "mon",
        "Tuesday": "tue tues",
        "Wednesday": "wed",
        "Thursday": "thu thur thurs",
        "Friday": "fri",
        "tomorrow": "tmrw tmr",
        "week": "wk",
        "weeks": "wks",
        "months": "mos mths",
        "year": "yr",
        "hours": "hrs",
    }.items()
    for short in shorts.split()
}
_WHEN = re.compile(r"\b(?:today|tomorrow|tonight|next (?:week|month)|for ?ever|lifetime)\b")
_LIMIT = re.compile(r"\b(?:first|only|until|once|if)\b")


def expand_shorthand(note: str) -> str:
    """Expand a note's shorthand, such as "tmrw", so that a draft in full words can rest on it."""
    return re.sub(
        r"\b[a-z]+\b", lambda word: _SHORTHAND.get(word[0].lower(), word[0]), note, flags=re.I
    )


def fault_against_instruction(comparison: Comparison) -> str | None:
    """Compare figures, names and promises with a note, which is too terse to compare by clause."""
    note, mail = comparison.quoted_text, comparison.context.mail or ""
    # With a yes or a no, what was asked for may be named. Its figures may not.
    named = f"{note}\n{mail}" if says_yes(note) or says_no(comparison.text) else note
    granted = f"{note}\n{mail}" if says_yes(note) else note
    faults = (
        *(f"your note does not say {each}" for each in _not_in_note(comparison, named)),
        *_changes(comparison, note, granted),
        *names.unsourced(comparison, besides=mail),
    )
    return next(iter(faults), None)


def omitted_figures(note: str, reply: str, language: str) -> list[str]:
    """Return the figures and days of a note that a reply does not have."""
    asked, said = parse(note, language_of(note, language)), parse(reply, language)
    figures = (
        str(own)
        for own in asked.amounts
        if not own.is_vague and not any(_is_same_figure(own, each) for each in said.amounts)
    )
    return [*sorted(asked.meanings("weekday") - said.meanings("weekday")), *figures]


def _not_in_note(comparison: Comparison, named: str) -> Iterator[object]:
    claim, given = comparison.claim, [a for each in comparison.quoted for a in each.amounts]
    for amount in claim.amounts:
        if not amount.is_vague and not any(_supports(own, amount) for own in given):
            yield amount
    sources = (*comparison.quoted, parse(named, claim.language))
    yield from claim.meanings(*NAMED_VALUES).difference(
        *(s.meanings(*NAMED_VALUES) for s in sources)
    )
    yield from set(_WHEN.findall(comparison.text.lower())) - set(_WHEN.findall(named.lower()))


def _changes(comparison: Comparison, note: str, granted: str) -> Iterator[str]:
    text, context = comparison.text, comparison.context
    if says_yes(text) and says_no(note) and not says_yes(note):
        yield "it says yes, and your note does not"
    if says_no(text) and says_yes(note) and not says_no(note):
        yield "it says no, and your note does not"
    for promise in commitments(text):
        if not stems(promise.split()[-1]) <= stems(granted) | _MERE_CONTACT:
            yield "it makes a promise that your note does not"
    if any(each.is_price for each in comparison.claim.amounts) and not comparison.is_translation:
        said = _LIMIT.findall(f"{context.earlier} {text} {context.later}".lower())
        for limit in set(_LIMIT.findall(note.lower())).difference(said):
            yield f'it leaves out the "{limit}" of your note'


def _supports(own: Amount, said: Amount) -> bool:
    """Tell whether a note's figure supports the sentence's. A bare one never supports a price."""
    is_kept = own.unit == said.unit or own.duration == said.duration is not None
    is_filled_in = own.unit is None and not said.is_price
    return _is_same_figure(own, said) and (is_kept or is_filled_in) and said.periods <= own.periods


def _is_same_figure(own: Amount, said: Amount) -> bool:
    return own.equals(said) or said.value in _as_hours(own)


def _as_hours(amount: Amount) -> list[str]:
    """Return a bare figure as a morning and an afternoon time, since "at 3" can be either."""
    if not (time := re.fullmatch(r"(\d\d?)(:\d\d)?", amount.value)) or amount.unit:
        return []
    return [f"{int(time[1]) + later:02}{time[2] or ':00'}" for later in (0, 12)]
