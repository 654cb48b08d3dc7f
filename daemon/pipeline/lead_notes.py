"""Has a lead's notes and unsorted mail judged. The writer is never shown an opinion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from draftd.evidence import Passage, PassageKind, plain_passage
from draftd.providers.engines.engine import LeadFile, Turn, Writer
from draftd.providers.redaction import redact
from draftd.state.leads import Lead, Note

_LATEST_NOTES = 10
_MAIL_CHARACTERS = 4_000


@dataclass(frozen=True)
class SortedNotes:
    passages: tuple[Passage, ...] = ()
    """What a draft may rest on."""
    topics: tuple[str, ...] = ()
    """What the docs are searched for, the latest first."""
    private: str = ""
    """All of the notes. A draft may have no word of them that no passage has."""
    forbid_mail: bool = False
    asks_to_stop: bool = False
    """Whether they ask to stop, in mail that triage had not seen."""


def sort_notes(lead: Lead, unsorted: Sequence[Turn], writer: Writer) -> SortedNotes:
    if not lead.notes and not unsorted:
        return SortedNotes()
    turns = tuple(Turn("", note.text, by_owner=not note.is_theirs) for note in lead.notes)
    mail = tuple(Turn(each.subject, each.text[:_MAIL_CHARACTERS]) for each in unsorted)
    review = writer.review_lead(LeadFile(lead.name, turns, mail))
    by_number = {each.number: each for each in review.notes}
    numbered = list(enumerate(lead.notes, 1))[::-1][:_LATEST_NOTES]
    judged = [(note, by_number[number]) for number, note in numbered if number in by_number]
    passages = (_passage(note, result.shareable) for note, result in judged)
    topics = (result.topic or " ".join(result.shareable) for _, result in judged)
    return SortedNotes(
        tuple(filter(None, passages)),
        tuple(filter(None, topics)),
        private=" ".join(note.text for note in lead.notes),
        forbid_mail=review.notes_forbid_mail,
        asks_to_stop=review.asks_to_stop and bool(mail),
    )


def _passage(note: Note, shareable: Sequence[str]) -> Passage | None:
    """Return the shareable parts of a note, without any that has a word which the note lacks."""
    copied = (each for each in shareable if _words(each) <= _words(note.text))
    if not (text := redact(" ".join(copied))):
        return None
    kind = PassageKind.CUSTOMER if note.is_theirs else PassageKind.NOTE
    where = f"{'their words' if note.is_theirs else 'your note'} {note.day or ''}".strip()
    return plain_passage(text, where, kind)


def _words(text: str) -> set[str]:
    """Return a text's words. Chinese and Japanese have no spaces, so each sign is one."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))
