"""The limits that a verified draft must still keep. One that breaks any is held, not saved."""

from email import message_from_bytes, policy

from draftd.daemon.case import Case
from draftd.daemon.drafts.render import HEADERS, Rendered
from draftd.daemon.plan import Outcome
from draftd.daemon.request import Audience
from draftd.daemon.steps.outreach import guard_outreach
from draftd.state.receipts import Action

MAX_CC = 10
MAX_WORDS = 500


def guard(draft: Rendered, refusal: str | None, case: Case) -> Outcome | None:
    """A release lifts every limit, but for those on who gets it."""
    request, parts = case.request, case.parts
    if request.lead and (stopped := parts.store.leads.stopped(request.lead.email)):
        return Outcome(Action.HELD, f"no more outreach to them: {stopped}", needs_owner=True)
    if request.is_released and _reaches_exactly(draft.raw, request.audience):
        return None
    if case.notes.forbid_mail:
        return Outcome(Action.HELD, "one of your notes says not to write to them", needs_owner=True)
    if request.lead and (hold := guard_outreach(case.past, request.lead, parts)):
        return hold
    if refusal:
        return Outcome(Action.HELD, refusal, needs_owner=True)
    return guard_any(draft, request.audience)


def guard_any(draft: Rendered, audience: Audience) -> Outcome | None:
    if len(audience.cc) > MAX_CC:
        rule = f"a reply may copy at most {MAX_CC} people, and this would copy {len(audience.cc)}"
    elif draft.words > MAX_WORDS:
        rule = f"a reply may have at most {MAX_WORDS} words"
    elif not _reaches_exactly(draft.raw, audience):
        rule = "a reply must read back with exactly the recipients that were chosen"
    else:
        return None
    return Outcome(Action.HELD, rule, needs_owner=True)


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
