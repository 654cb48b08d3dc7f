"""The one path: from a request to a plan. It reads and decides, and changes nothing."""

from draftd.daemon.case import Case
from draftd.daemon.drafts.render import render
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Outcome, Plan
from draftd.daemon.request import Request
from draftd.daemon.steps import history
from draftd.daemon.steps.guard import guard
from draftd.daemon.steps.investigate import investigate
from draftd.daemon.steps.past import recall
from draftd.daemon.steps.triage import sort, stop_unless_answerable
from draftd.daemon.steps.write import write
from draftd.state.receipts import Action


def decide(request: Request, parts: Parts) -> Plan:
    config, engine = parts.config, parts.engine
    past = recall(request, parts)
    triage = sort(past.conversation, engine.writer)
    case = Case(request, past, triage, parts)

    if stop := (
        history.stop_if_answered(past)
        or stop_unless_answerable(triage, past.conversation)
        or history.stop_by_thirty_day_rule(past, triage, config.history, engine.writer)
    ):
        return case.plan(stop)
    if not parts.is_drafting:
        return case.plan(Outcome(Action.SKIPPED, "sorted only: drafts are off"))

    evidence = investigate(triage, past.conversation, engine, config.owner)
    written = write(past.conversation, triage, evidence, engine, config.owner)
    if written.reply is None:
        return case.plan(case.unanswered(written), written)

    draft = render(
        written.reply, request, past.unanswered, config, parts.now(), in_english=triage.in_english
    )
    if hold := guard(draft, request.audience):
        return case.plan(hold, written, draft)
    return case.plan(case.drafted(written), written, draft)
