"""Sorts a lead's notes by what may become of them. A model is never shown an opinion."""

import re
from dataclasses import dataclass
from itertools import pairwise

from draftd.providers.evidence.source import Passage, PassageKind, plain_passage
from draftd.providers.grammar import parse
from draftd.providers.redaction import redact
from draftd.providers.text import language, sentences, stems
from draftd.state.leads import Lead

_LATEST_NOTES = 10
_CLAUSE = re.compile(r"[;()]|,(?!\d)| [-–—]+ | (?=(?:but|though|although)\b)")
_OPINION = re.compile(
    r"\b(?:seem\w*|sound\w*|looks? like|feel\w*|think|guess|suspect|doubt\w*|probably|likely"
    r"|unlikely|maybe|imo|honestly|frankly"
    r"|(?<!about )(?<!about a )(?<!for a )(?:private\w*|internal\w*|discount|priority)"
    r"|confidential|note to self|off the record|(?:is|was) (?:an?|so|very|too|quite|pretty|such)"
    r"|do(?:es)?(?:n['’]?t| not) (?:care|need|want)|not interested|hates?"
    r"|do(?:n['’]?t| not) (?:tell|mention|say|share|offer|trust|bother)|(?:a|an) (?:bit|total|real)"
    r"|cheap\w*|stingy|broke|rude|annoying|difficult|demanding|picky|pushy|flaky|clueless|dumb|stupid"
    r"|idiot\w*|jerk|lazy|arrogant|nightmare|pain in|waste\w*|(?:tire|tyre)[- ]?kick\w*|lowball\w*"
    r"|(?:hot|warm|cold|good|bad|great|weak|poor) (?:lead|fit|prospect)|whale|upsell|churn"
    r"|price[- ]sensitive|no (?:money|budget)|afford|desperate"
    r"|(?:could|can|willing to) (?:go|offer|give)"
    r"|(?:s?he|they|guy)(?:['’]s|['’]re| is| was| are| were) (?!(?:interested|looking|\w+ing)\b))",
    re.IGNORECASE,
)
# What passed between the two is told with such a word.
_EVENT = re.compile(
    r"\b(?:ask\w+|want\w*|need\w*|met|meet\w*|call\w*|demo\w*|spoke|talk\w*|discuss\w*|mention\w*"
    r"|said|says|told|wrote|request\w*|interest\w*|look\w+|evaluat\w+|compar\w+|consider\w*|us(?:es|ing)"
    r"|runs?|tri\w+|test\w*|sent|signed|plan(?:s|ning)|switch\w*|mov\w+|open\w+|question|curious)\b",
    re.IGNORECASE,
)
_SAYS_NOTHING = stems("n/a na none tbd todo lead follow call email mail later ping contact new")


@dataclass(frozen=True)
class SortedNotes:
    passages: tuple[Passage, ...] = ()
    """What a draft may rest on."""
    topics: tuple[str, ...] = ()
    """All but the opinions, the latest first. The docs are searched for these."""
    private: str = ""
    """All of them. A draft may have no word of it that no passage has."""


def sort_notes(lead: Lead) -> SortedNotes:
    passages, topics, private = [], [], []
    for note in lead.notes[::-1][:_LATEST_NOTES]:
        said = [(note.text, "")] if note.is_theirs else map(_apart, sentences(note.text))
        plain = []
        for neutral, opinion in said:
            private.append(opinion)
            if stems(neutral) - _SAYS_NOTHING - stems(lead.name):
                plain.append(neutral)
        if plain:
            topics.append(" ".join(plain))
        events = plain if note.is_theirs else list(filter(None, map(_event_in, plain)))
        private += plain
        if text := redact(" ".join(events)):
            kind = PassageKind.CUSTOMER if note.is_theirs else PassageKind.NOTE
            where = f"{'their words' if note.is_theirs else 'your note'} {note.day or ''}".strip()
            passages.append(plain_passage(text, where, kind))
    return SortedNotes(tuple(passages), tuple(topics), " ".join(private).strip())


def _event_in(sentence: str) -> str:
    """A clause without a word for an event may be any remark, so it is left out."""
    clauses = [clause.strip() for clause in _CLAUSE.split(sentence) if stems(clause)]
    events = [
        clause
        for before, clause in pairwise(["", *clauses])
        # As in "Sent a proposal, 4,800 EUR a year".
        if _EVENT.search(clause) or ("sent" in stems(before) and _is_only_a_price(clause))
    ]
    if events == clauses or (not events and language(sentence) != "en"):
        return sentence
    return f"{', '.join(events).rstrip('.')}." if events else ""


def _is_only_a_price(clause: str) -> bool:
    parsed = parse(clause, "en")
    return any(each.is_money for each in parsed.amounts) and not parsed.words


def _apart(sentence: str) -> tuple[str, str]:
    """From the first clause with an opinion on, the rest of a sentence tends to explain it."""
    if (opinion := _OPINION.search(sentence)) is None:
        return sentence, ""
    start = max((cut.start() for cut in _CLAUSE.finditer(sentence, 0, opinion.end())), default=0)
    return f"{sentence[:start].strip(' ,;')}." if start else "", sentence[start:]
