"""What ends a request before anything is written, for each kind of request."""

from dataclasses import replace

from draftd.daemon.case import Case
from draftd.daemon.leads.stops import ASKED_TO_STOP
from draftd.daemon.plan import Outcome
from draftd.daemon.reading.types import FAILS_DMARC
from draftd.daemon.steps import history
from draftd.daemon.steps.triage import stop_unless_answerable
from draftd.state.receipts import Action


def reason_to_stop(case: Case) -> Outcome | None:
    request = case.request
    if not request.audience.to.address and request.lead:
        why = "is a teammate" if request.lead.email else "has no address"
        return Outcome(Action.SKIPPED, f"the lead {why}")
    if case.notes.asks_to_stop:
        return Outcome(Action.HELD if request.supplied else Action.SKIPPED, ASKED_TO_STOP)
    if request.is_released:
        return None
    stop = _of_outreach(case) if request.lead else _of_a_reply(case)
    if not stop and not case.parts.is_drafting:
        # A chat has no label to show that it waits, and would be archived.
        stop = Outcome(Action.SKIPPED, "sorted only: drafts are off", request.message.is_chat)
    # There is a text already, which the owner may want all the same.
    return replace(stop, action=Action.HELD) if stop and request.supplied else stop


def _of_outreach(case: Case) -> Outcome | None:
    """The 30-day rule does not bind it. Its own guards come last, so that a hold has a text."""
    lead = case.request.lead
    if case.request.supplied:
        return None
    if lead and not lead.follow_up:
        return Outcome(Action.SKIPPED, "the follow-up is no longer due")
    return None if case.notes.topics else Outcome(Action.SKIPPED, "the lead has no usable notes")


def _of_a_reply(case: Case) -> Outcome | None:
    request, past, triage, parts = case.request, case.past, case.triage, case.parts
    # With words to go by, or a wrong answer to put right, there is something to say in any case.
    has_a_point = request.supplied or request.instruction or case.bot.corrections
    if stop := history.stop_if_answered(past):
        return stop
    if request.message.fails_dmarc and not (request.redraft or request.supplied):
        return Outcome(Action.SKIPPED, FAILS_DMARC, needs_owner=True)
    if not has_a_point and (stop := stop_unless_answerable(triage, past.conversation)):
        return stop
    if request.message.is_with_staff:
        return Outcome(Action.SKIPPED, "they wrote again after your team did", needs_owner=True)
    if not request.audience.to.address:
        return Outcome(Action.SKIPPED, "the visitor left no address", needs_owner=True)
    return history.stop_by_thirty_day_rule(past, triage, parts.config.history, parts.engine.writer)
