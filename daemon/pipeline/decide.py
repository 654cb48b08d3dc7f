"""The one path from a request to a plan."""

from dataclasses import replace

from draftd.daemon.core.context import Context
from draftd.daemon.core.plan import Outcome, Plan, held
from draftd.daemon.core.request import Reply, Request
from draftd.daemon.pipeline.case import Case, Work
from draftd.daemon.pipeline.guard import guard
from draftd.daemon.pipeline.outreach import OutreachCase
from draftd.daemon.pipeline.render import Rendered, render
from draftd.daemon.pipeline.reply import ReplyCase
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.supplied import verify_supplied
from draftd.daemon.pipeline.write import Written, write
from draftd.state.receipts import Reason


def decide(request: Request, context: Context) -> Plan:
    case = (
        ReplyCase(request, context)
        if isinstance(request, Reply)
        else OutreachCase(request, context)
    )
    skip = case.reason_to_skip()
    if skip and not skip.is_left_to_the_owner:
        return case.plan(skip, Work())

    # Also for mail that is left to the owner, who is then shown what was found.
    research = case.start_research()
    if skip:
        return case.plan(skip, Work(research))

    written = _write_and_verify(case, research)
    work = Work(research, written)
    if written.reply is None:
        refused = held(Reason.UNVERIFIED, written.refusal) if written.refusal else None
        return case.plan(refused or case.without_a_draft(written), work)

    envelope, owner = case.envelope(written.reply), context.config.owner
    draft = render(written.reply, envelope, owner, context.now())
    outcome = case.hold_for_its_kind() or _hold(case, written, draft) or case.with_a_draft(written)
    return case.plan(outcome, replace(work, draft=draft))


def _write_and_verify(case: Case, research: Research) -> Written:
    if supplied := case.request.supplied:
        return verify_supplied(supplied, research.passages, case)
    engine, owner = case.context.engine, case.context.config.owner
    return write(case.brief, research, engine, case.verifier, owner)


def _hold(case: Case, written: Written, draft: Rendered) -> Outcome | None:
    if written.refusal:
        return held(Reason.UNVERIFIED, written.refusal)
    return guard(draft, case.request.audience, is_released=case.is_released)
