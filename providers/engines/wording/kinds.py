"""The rules on wording for each kind of passage. Only the docs can support any fact."""

import re

from draftd.evidence import PassageKind
from draftd.providers.engines.wording import conditions, figures, names, negation
from draftd.providers.engines.wording.comparison import Comparison
from draftd.providers.engines.wording.instruction import fault_against_instruction
from draftd.providers.engines.wording.promises import commitments
from draftd.providers.literals import unbacked
from draftd.providers.text import stems

_NOTICE_VOCABULARY = {
    PassageKind.ERROR: "find matches matched same corresponding report logs logged log tracker "
    "tracking monitoring system side end recorded shows seen showing described describe indeed "
    "problem issue sorry trouble",
    PassageKind.CHAT: "chat bot assistant automated earlier told said given incorrect right "
    "correct mistake information seems looks appears afraid sorry apologies unfortunately website",
}
_MAX_NOTICE_WORDS = 25
_REPORTED = re.compile(
    r"\b(?:wrote|written|said|told|mention|explain|sent|offered|quoted|discuss|agreed|earlier"
    r"|previous|last (?:e-?mail|mail|message|reply|time))",
    re.IGNORECASE,
)
_RECALLS_AN_EXCHANGE = re.compile(
    r"\b(?:you(?:['’]d| had| also| recently)? (?:asked|mentioned|said|told|wrote|were|wanted|had"
    r"|needed|tried|raised|brought|planned)|we (?:last |first )?(?:met|spoke|talked|discussed|went)"
    r"|our (?:\w+ )?(?:call|chat|conversation|meeting|demo)"
    r"|your (?:question|interest|e?mail|message)"
    r"|(?:meet|speak|talk|chat)\w* (?:to |with )?you|I (?:sent|showed|gave) you)\b",
    re.IGNORECASE,
)
_NEXT_CLAUSE = re.compile(
    r"[;:—–]\s|,? (?:but|so|which|because)\b|(?:,| and) (?=(?:it|we|our|that|this|yes)\b)"
)
_MET = r"\b(?:met|meet\w*)\b"
_TALKED = r"\b(?:spoke\w*|speak\w*|talk\w*|call(?:ed)?|demo\w*|chat\w*|discuss\w*|conversation)\b"
_ONLY_PLANNED = re.compile(
    r"\b(?:will|to|should|must|want\w*|for|schedul\w+|book\w*|no|not|never|\w+n['’]t|missed|cancel\w*)"
    rf"(?: \w+){{0,2}} (?:{_MET}|{_TALKED})|^(?:call|meet)\b(?! with)",
    re.IGNORECASE,
)


def fault_by_kind(comparison: Comparison) -> str | None:
    """Return how a sentence goes beyond its quotes, or beyond what their kind can support."""
    kinds = {quote.passage.kind for quote in comparison.quotes}
    if len(kinds) > 1:
        return "it rests on several kinds of passage; give each a sentence of its own"
    match next(iter(kinds), PassageKind.PUBLIC):
        case PassageKind.CODE:
            return _fault_against_code(comparison)
        case PassageKind.ERROR | PassageKind.CHAT as kind:
            return _fault_against_notice(comparison, kind)
        case PassageKind.INSTRUCTION:
            return fault_against_instruction(comparison)
        case PassageKind.NOTE | PassageKind.CUSTOMER:
            return _fault_against_notes(comparison)
        case PassageKind.OWNER if comparison.is_english and not _REPORTED.search(comparison.text):
            return "earlier mail shows only what was said, and it is put as a fact"
        case _:
            return _fault_against_docs(comparison)


def _fault_against_docs(comparison: Comparison) -> str | None:
    checks = [figures.faults, names.faults, negation.faults, conditions.faults]
    if comparison.is_a_copy:
        checks = [names.faults]
    checks.append(conditions.scope_faults)  # even a copy may have lost what stood around it
    return next((fault for check in checks for fault in check(comparison)), None)


def _fault_against_code(comparison: Comparison) -> str | None:
    """Compare only figures and names with source code, which has no units or clauses."""
    if own := unbacked(comparison.text, comparison.context.mail or ""):
        return f"it gives the code's own text: {', '.join(own)}"
    return _unsourced_figure_or_name(comparison)


def _unsourced_figure_or_name(comparison: Comparison) -> str | None:
    quoted = comparison.quoted_text
    figures = {each.replace("_", "") for each in re.findall(r"\d[\d_]*(?:\.\d+)?", quoted)}
    figures.update(amount.value for each in comparison.quoted for amount in each.amounts)
    for amount in comparison.claim.amounts:
        if not amount.is_vague and amount.value not in figures:
            return f"in none of its quotes: {amount.value}"
    return next(names.unsourced(comparison), None)


def _fault_against_notes(comparison: Comparison) -> str | None:
    """Check that a sentence only recalls an exchange. Notes are too terse to compare by clause."""
    clauses = _NEXT_CLAUSE.split(comparison.text) if comparison.is_english else []
    if not all(map(_RECALLS_AN_EXCHANGE.search, clauses)):
        return "a note shows only what passed between you and them, and it says more"
    noted = _ONLY_PLANNED.sub("", comparison.quoted_text)
    is_the_owners = comparison.quotes[0].passage.kind is PassageKind.NOTE
    was_sent = is_the_owners and all("sent" in stems(each) for each in (noted, comparison.text))
    if commitments(comparison.text) - ({"i sent you"} if was_sent else set()):
        return "it makes a promise, or claims that something was done"
    if any(amount.is_price for amount in comparison.claim.amounts) and not was_sent:
        return "a note proves no price"
    for claimed, needed in ((_MET, _MET), (_TALKED, f"{_MET}|{_TALKED}")):
        if re.search(claimed, comparison.text, re.I) and not re.search(needed, noted, re.I):
            return "no note has such a call or meeting"
    return _unsourced_figure_or_name(comparison)


def _fault_against_notice(comparison: Comparison, kind: PassageKind) -> str | None:
    text, source = comparison.text, comparison.quotes[0].text
    allowed = stems(f"{source} {_NOTICE_VOCABULARY[kind]}")
    says_more = comparison.is_english and stems(text) - allowed
    if says_more or re.search(r"\d", text) or len(text.split()) > _MAX_NOTICE_WORDS:
        return f'it may say no more than "{source}"'
    return None
