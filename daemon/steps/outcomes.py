"""Words what came of the writing, and tells whether it needs the owner."""

from dataclasses import replace

from draftd.daemon.case import Case
from draftd.daemon.parts import Skill
from draftd.daemon.plan import Outcome
from draftd.daemon.reading.types import CUT
from draftd.daemon.steps import history
from draftd.daemon.steps.write import Written
from draftd.providers.evidence.source import PassageKind
from draftd.state.receipts import Action, Origin

_COMPLETE = "every question is answered"
_FOR_THE_OWNER = "only you can settle it"
_DISAGREEMENT = "your docs disagree with each other"
_WRONG_BOT = "the chatbot's answer is likely wrong, needs a same-day reply"
_DRAFTED_FOR = {
    Origin.LEAD: "a follow-up was due",
    Origin.ASSISTANT: "your assistant wrote it, and every sentence passed",
    Origin.RELEASE: "you released it as it stood",
}
_QUESTION_IN_A_QUOTE = "it has a question inside a quote, which this engine does not read"
_MATCHING_ERROR = "a matching error was found"


def unanswered(case: Case, written: Written) -> Outcome:
    if written.refusal:
        return Outcome(Action.HELD, written.refusal, needs_owner=True)
    if case.request.lead:
        reason = "the notes and the docs made no verified follow-up; note what they asked about"
    elif case.request.instruction:
        reason = "no reply that keeps to your note passed verification"
    elif written.disputes:
        reason = _DISAGREEMENT
    elif case.triage.needs_owner:
        reason = _FOR_THE_OWNER
    else:
        reason = "no verified answer was found in the docs"
    return Outcome(Action.SKIPPED, reason, needs_owner=True)


def drafted(case: Case, written: Written) -> Outcome:
    replaced = history.cite_replaced(case.past)
    if reason := _DRAFTED_FOR.get(case.request.origin):
        return Outcome(Action.DRAFTED, reason, earlier=replaced)
    still_open = sum(not question.answered for question in written.questions)
    cited = written.reply.passages if written.reply else frozenset()
    gaps = {
        f"{still_open} of {len(written.questions)} questions left open": still_open,
        _DISAGREEMENT: bool(written.disputes),
        _FOR_THE_OWNER: case.triage.needs_owner and not case.request.instruction,
        "it may lack part of your note": bool(case.request.instruction and written.has_lost_a_line),
        "it leaves out mail that the replaced draft answered": case.past.drops_an_answer,
        "it rests on code, which may be unreleased": any(
            passage.kind is PassageKind.CODE for passage in cited
        ),
        "it does not put the chatbot right": any(
            each.passage not in cited for each in case.bot.corrections
        ),
    }
    found = [gap for gap, applies in gaps.items() if applies]
    reason = f"drafted, but {' and '.join(found)}" if found else _COMPLETE
    return Outcome(Action.DRAFTED, reason, needs_owner=bool(found), earlier=replaced)


def with_warnings(case: Case, outcome: Outcome) -> Outcome:
    """These need the owner, whatever else became of the request."""
    warnings = [_WRONG_BOT] if case.bot.corrections else []
    if case.research and any(each.has_match for each in case.research.look_ups):
        warnings.append(_MATCHING_ERROR)
    if not case.request.lead and not case.past.is_answered(case.request.message):
        warnings += _unread(case)
    if not warnings:
        return outcome
    rest = (
        "the draft answers the questions that were found"
        if outcome.reason == _COMPLETE
        else outcome.reason
    )
    return replace(outcome, reason="; ".join([*warnings, rest]), needs_owner=True)


def _unread(case: Case) -> list[str]:
    """Say what of their mail the engine has not read."""
    mails = case.past.unanswered
    asks_in_a_quote = any("?" in each.quoted or "？" in each.quoted for each in mails)
    unread = {
        CUT: any(each.is_cut for each in mails),
        _QUESTION_IN_A_QUOTE: asks_in_a_quote and case.parts.engine.skill is not Skill.CAPABLE,
    }
    return [warning for warning, applies in unread.items() if applies]
