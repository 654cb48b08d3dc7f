"""Starts the research for a request: chooses its sources, and makes the first search."""

from draftd.daemon.case import Case
from draftd.daemon.parts import Skill
from draftd.daemon.research.given import booking
from draftd.daemon.research.research import NEAREST, Research
from draftd.daemon.research.sources import CodeSource, DocsSource, Source, TrackerSource
from draftd.providers.engines.wording.instruction import spelled_out
from draftd.providers.evidence.source import PassageKind, Query, plain_passage


def investigate(case: Case) -> Research:
    parts, conversation, queries = case.parts, case.conversation, case.queries
    engine, is_a_bug = parts.engine, case.triage.reports_a_bug
    is_capable = engine.skill is Skill.CAPABLE
    asked = (words for query in queries for words in (query.text, *query.terms))
    wanted = " ".join([*asked, *case.triage.their_case])
    others: list[Source] = [*map(TrackerSource, parts.trackers if is_a_bug else ())]
    others += [] if case.request.lead else [CodeSource(parts.checkouts)]
    research = Research(DocsSource(engine.docs, wanted, widens=is_capable), others, conversation)

    if note := case.request.instruction:
        # It comes first, which a small model is shown next to the question.
        words = note if is_capable else spelled_out(note)
        research.add([plain_passage(words, "your note", PassageKind.INSTRUCTION)])
    research.search(queries)
    research.add(booking(parts.config.owner))
    research.add(turn.passage for turn in conversation.earlier if turn.by_owner)
    research.add(engine.docs.search(Query(note))[:NEAREST] if note else ())
    research.add([*case.notes.passages, *case.bot.passages])
    if is_a_bug:
        research.search_for_the_error()
    research.add(turn.passage for turn in conversation.turns if not turn.by_owner)
    return research
