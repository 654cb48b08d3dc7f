"""Lays out what a chat model is shown for each task. Empty fields are left out, to save tokens."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date

from draftd.evidence import Passage, PassageKind
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import (
    Brief,
    Claim,
    Conversation,
    LeadFile,
    NoteFile,
    Review,
    SentReplyFile,
    Turn,
)
from draftd.providers.mcp.tools import Tool

Fields = dict[str, object]


def for_the_writer(brief: Brief, *, best_last: bool) -> Fields:
    """Lay out a brief. `best_last` puts the best passages last, where a small model looks."""
    # A message is shown once, in the conversation, with the number by which it is quoted.
    messages = {each.passage for each in brief.conversation.turns}
    shown = [_passage(n, p) for n, p in enumerate(brief.passages, 1) if p not in messages]
    given = {
        "passages": shown[::-1] if best_last else shown,
        **conversation(brief.conversation, brief.passages),
    }
    if brief.follow_up:
        del given["unanswered"]
        given["earlier_follow_ups"] = brief.follow_up.earlier
    else:
        given["questions"] = _questions(brief.triage.questions)
    return given | _non_empty(
        instruction=brief.instruction,
        current_draft=brief.current_draft,
        promised=brief.promised,
        voice=brief.voice,
        corrections=[
            {"chatbot_said": each.said, "passage": brief.passages.index(each.passage) + 1}
            for each in brief.corrections
        ],
        tools=list(map(_tool, brief.tools)),
        tried=[each.model_dump() for each in brief.tried],
        error_reports=dict(enumerate(brief.error_reports, 1)),
        rejected=brief.rejected and brief.rejected.model_dump(exclude_defaults=True),
        struck=[{"sentence": each.text, "reason": each.reason} for each in brief.strikes],
    )


def for_the_checker(review: Review) -> Fields:
    """Lay out a review. Of the mail, it shows only triage's notes and the words that are quoted."""
    evidence = [
        _only_as_quoted(each, review) if each.kind is PassageKind.CUSTOMER else each
        for each in review.evidence
    ]
    return {
        "passages": passages(evidence),
        "questions": _questions(review.questions),
        "their_case": review.their_case,
        "sentences": [_claim(n, claim, review) for n, claim in enumerate(review.claims, 1)],
    }


def lead_file(lead: LeadFile) -> Fields:
    notes = [
        {"number": number, "by": "founder" if note.by_owner else "lead", "text": note.text}
        for number, note in enumerate(lead.notes, 1)
    ]
    return {"name": lead.name, "notes": notes, "mail": list(map(turn, lead.mail))}


def conversation(given: Conversation, numbered: Sequence[Passage] = ()) -> Fields:
    numbers = {passage: number for number, passage in enumerate(numbered, 1)}

    def turns(some: Sequence[Turn]) -> list[Fields]:
        return [_non_empty(passage=numbers.get(each.passage)) | turn(each) for each in some]

    return {
        "name": given.name,
        **_non_empty(written_on=given.written_on and f"{given.written_on:%A %F}"),
        "earlier": turns(given.earlier),
        "unanswered": turns(given.unanswered),
    }


def turn(given: Turn) -> Fields:
    return {
        "by": "founder" if given.by_owner else "person",
        "subject": given.subject,
        "text": given.text,
        **_non_empty(
            quoted=given.quoted, attachments=given.attachments, files=list(map(asdict, given.files))
        ),
    }


def passages(given: Sequence[Passage]) -> list[Fields]:
    return [_passage(number, passage) for number, passage in enumerate(given, 1)]


def _tool(tool: Tool) -> Fields:
    described = {"name": tool.name, "description": tool.description}
    return described | {"parameters": tool.parameters, "required": sorted(tool.required)}


def _passage(number: int, passage: Passage) -> Fields:
    kind = None if passage.kind is PassageKind.PUBLIC else passage.kind
    heading = _non_empty(
        number=number, kind=kind, title=passage.title, part=passage.part, url=passage.url
    )
    return heading | {"text": passage.text}


def _only_as_quoted(passage: Passage, review: Review) -> Passage:
    quotes = (quote for claim in review.claims for quote in claim.quotes)
    words = dict.fromkeys(quote.text for quote in quotes if quote.passage == passage)
    return replace(passage, title="", text=" … ".join(words))


def _claim(number: int, claim: Claim, review: Review) -> Fields:
    cited = [review.cited.index(passage) + 1 for passage in claim.passages]
    return _non_empty(
        number=number,
        role=claim.role != "sentence" and claim.role,
        text=claim.text,
        **{"candidates" if claim.has_candidates else "quotes": cited},
        derived=[each.model_dump() for each in claim.derived],
        rivals=[
            {"number": n, "title": rival.passage.title, "text": rival.text}
            for n, rival in enumerate(claim.conflicts, 1)
        ],
    )


def _questions(questions: Sequence[Question]) -> list[Fields]:
    return [{"number": number, "text": each.text} for number, each in enumerate(questions, 1)]


def _non_empty(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value}


def fields_of(given: SentReplyFile | NoteFile) -> Fields:
    """Lay out a file without its empty fields. A day comes with its weekday."""
    fields = vars(given).items()
    return _non_empty(**{k: f"{v:%A %F}" if isinstance(v, date) else v for k, v in fields})
