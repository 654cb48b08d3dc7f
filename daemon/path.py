"""The one path: from a request to a plan. It reads and decides, and changes nothing."""

from dataclasses import replace

from draftd.daemon.case import Case
from draftd.daemon.drafts.render import Rendered, render
from draftd.daemon.leads.notes import SortedNotes, sort_notes
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Plan
from draftd.daemon.request import Request
from draftd.daemon.research.research import Research
from draftd.daemon.steps.chatbot import check_chatbot
from draftd.daemon.steps.conclude import conclude
from draftd.daemon.steps.guard import guard
from draftd.daemon.steps.investigate import investigate
from draftd.daemon.steps.outcomes import drafted, unanswered
from draftd.daemon.steps.past import recall
from draftd.daemon.steps.stops import reason_to_stop
from draftd.daemon.steps.supplied import take
from draftd.daemon.steps.triage import sort_request
from draftd.daemon.steps.write import Written, write
from draftd.daemon.verify.verify import VerifiedReply


def decide(request: Request, parts: Parts) -> Plan:
    case = _sort(request, parts)
    stop = reason_to_stop(case)
    if stop and not stop.is_left_to_the_owner:
        return conclude(case, stop)

    # Also for mail that is left to the owner, who is then shown what was found.
    research = investigate(case)
    case = replace(case, research=research)
    if stop:
        return conclude(case, stop)

    written = _write_and_verify(case, research)
    if written.reply is None:
        return conclude(case, unanswered(case, written), written)

    draft = _render(case, written.reply)
    hold = guard(draft, written.refusal, case)
    return conclude(case, hold or drafted(case, written), written, draft)


def _sort(request: Request, parts: Parts) -> Case:
    past = recall(request, parts)
    notes = SortedNotes()
    if request.lead and request.audience.to.address:
        notes = sort_notes(request.lead, request.unsorted, parts.engine.writer)
    triage = sort_request(past, notes, parts)
    return Case(request, past, notes, triage, check_chatbot(past, triage, parts), parts)


def _write_and_verify(case: Case, research: Research) -> Written:
    if supplied := case.request.supplied:
        return take(case, supplied, research.passages)
    return write(case.brief, research, case.parts.engine, case.verifier, case.parts.config.owner)


def _render(case: Case, reply: VerifiedReply) -> Rendered:
    parts, in_english = case.parts, case.triage.in_english
    return render(
        reply,
        case.request,
        case.to_quote,
        parts.config,
        parts.now(),
        in_english=in_english,
        earlier_subjects=[turn.subject for turn in case.conversation.earlier],
    )
