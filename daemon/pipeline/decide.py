"""The one path from a request to a plan, with the limits that every draft must keep."""

from dataclasses import replace
from email import message_from_bytes, policy

from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.plan import Outcome, Plan, held
from draftd.daemon.core.request import Audience, Reply, Request
from draftd.daemon.pipeline.case import Case, Work
from draftd.daemon.pipeline.outreach import OutreachCase
from draftd.daemon.pipeline.render import HEADERS, Rendered, render
from draftd.daemon.pipeline.reply import ReplyCase
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.supplied import verify_supplied
from draftd.daemon.pipeline.write import Written, write
from draftd.state.receipts import Reason

MAX_CC = 10
MAX_WORDS = 500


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
    outcome = (
        case.hold_for_its_kind(written) or _hold(case, written, draft) or case.with_a_draft(written)
    )
    return case.plan(outcome, replace(work, draft=draft))


def _write_and_verify(case: Case, research: Research) -> Written:
    if supplied := case.request.supplied:
        return verify_supplied(supplied, research.passages, case)
    engine, owner = case.context.engine, case.context.config.owner
    voice = case.context.store.voice.get().in_language(case.triage.language_code)
    brief = replace(case.brief, voice=voice if engine.skill is Skill.CAPABLE else {})
    return write(brief, research, engine, case.verifier, owner)


def _hold(case: Case, written: Written, draft: Rendered) -> Outcome | None:
    if written.refusal:
        return held(Reason.UNVERIFIED, written.refusal)
    return guard(draft, case.request.audience, is_released=case.is_released)


def guard(draft: Rendered, audience: Audience, *, is_released: bool = False) -> Outcome | None:
    """Return the hold for a broken limit, if any. A release lifts all but the recipient check."""
    if len(audience.cc) > MAX_CC and not is_released:
        rule = f"a reply may copy at most {MAX_CC} people, and this would copy {len(audience.cc)}"
    elif draft.words > MAX_WORDS and not is_released:
        rule = f"a reply may have at most {MAX_WORDS} words"
    elif not _reaches_exactly(draft.raw, audience):
        rule = "a reply must read back with exactly the recipients that were chosen"
    else:
        return None
    return held(Reason.LIMIT, rule)


def _reaches_exactly(raw: bytes, audience: Audience) -> bool:
    """Parse the draft again: how text from outside survives encoding varies between releases."""
    message = message_from_bytes(raw, policy=policy.default)

    def addresses(name: str) -> list[str]:
        return [each.addr_spec for line in message.get_all(name, []) for each in line.addresses]

    return (
        HEADERS.issuperset(message.keys())
        and message.is_multipart()
        and addresses("From") == [audience.alias.address]
        and addresses("To") == [audience.to.address]
        and addresses("Cc") == list(audience.cc)
    )
