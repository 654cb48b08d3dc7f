"""Sorts a lead's notes by their English wording. A capable model goes by their meaning instead."""

import re
from itertools import pairwise

from draftd.prompts.lead import LeadReview, SortedNote
from draftd.providers.engines.engine import LeadFile, Turn
from draftd.providers.engines.wording.mail import NOT_TEMPORARY, asks_to_stop
from draftd.providers.grammar.parse import parse
from draftd.providers.text import language, sentences, stems

_CLAUSE = re.compile(r"[;()]|,(?!\d)| [-–—]+ | (?=(?:but|though|although)\b)")
_OPINION = re.compile(
    r"\b(?:seem\w*|sound\w*|looks? like|feel\w*|think|guess|suspect|doubt\w*|probably|likely"
    r"|unlikely|maybe|imo|honestly|frankly"
    r"|private\w*|internal\w*|discount|priority|fool\w*"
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
_PLACEHOLDER_WORDS = stems(
    "n/a na none tbd todo lead follow call email mail later ping contact new"
)
# What follows these is the lead's own question, whatever its words.
_THEIR_QUESTION = re.compile(
    r"\b(?:ask(?:ed|s|ing)|wants? to know|wanted to know|wonder(?:ed|s|ing)|questions?)"
    r"(?: me| us)? (?:whether|if|how|what|why|when|where|which|who|about|on|for(?! no ))\b"
    r"(?:(?! like | as if | because | so "
    r"| and (?:s?he|they|is|was|seems?)\b| but | though )[^;,()–—])*+",
    re.IGNORECASE,
)
_NOTED_STOP = re.compile(
    r"\b(?:(?:do not|don['’]?t|not to|never) (?:e-?mail|contact|write|follow up)"
    r"|asked (?:me |us )?to stop|no more (?:e-?mails|follow-?ups)|unsubscribed|opted out)\b"
    + NOT_TEMPORARY,
    re.IGNORECASE,
)


def review_by_wording(lead: LeadFile) -> LeadReview:
    own = (each for note in lead.notes if note.by_owner for each in sentences(note.text))
    noted = (_THEIR_QUESTION.sub("", each) for each in own)
    return LeadReview(
        asks_to_stop=any(asks_to_stop(each.subject, each.text) for each in lead.mail),
        notes_forbid_mail=any(map(_NOTED_STOP.search, noted)),
        notes=[_sort_note(number, note, lead.name) for number, note in enumerate(lead.notes, 1)],
    )


def _sort_note(number: int, note: Turn, name: str) -> SortedNote:
    said = map(_before_any_opinion, sentences(note.text)) if note.by_owner else [note.text]
    plain = [each for each in said if stems(each) - _PLACEHOLDER_WORDS - stems(name)]
    events = list(filter(None, map(_event_in, plain))) if note.by_owner else plain
    return SortedNote(number=number, shareable=events, topic=" ".join(plain))


def _event_in(sentence: str) -> str:
    """Return the clauses of a sentence that report an event. Any other could be a remark."""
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


def _before_any_opinion(sentence: str) -> str:
    """Cut a sentence at the first clause with an opinion, which the rest tends to explain."""
    owners_own = _THEIR_QUESTION.sub(lambda found: "_" * len(found[0]), sentence)
    if (opinion := _OPINION.search(owners_own)) is None:
        return sentence
    start = max((cut.start() for cut in _CLAUSE.finditer(sentence, 0, opinion.end())), default=0)
    return f"{sentence[:start].strip(' ,;')}." if start else ""
