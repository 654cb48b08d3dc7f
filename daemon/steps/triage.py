"""Triage: the model sorts, and code decides what each answer leads to."""

from draftd.daemon.plan import Outcome
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Conversation, Writer
from draftd.state.receipts import Action

MAX_QUESTIONS = 8


def sort(conversation: Conversation, writer: Writer) -> Triage:
    triage = writer.triage(conversation)
    is_noise = triage.category == "noise"
    return triage.model_copy(
        update={
            "questions": triage.questions[:MAX_QUESTIONS],
            "needs_owner": triage.needs_owner or len(triage.questions) > MAX_QUESTIONS,
            "pressing": triage.pressing and not is_noise,
        }
    )


def stop_unless_answerable(triage: Triage, conversation: Conversation) -> Outcome | None:
    if triage.turns_on_attachment and any(turn.attachments for turn in conversation.unanswered):
        reason = "it turns on an attachment, which was not read"
    elif triage.category == "noise":
        return Outcome(Action.SKIPPED, "noise: there is nothing to answer")
    elif triage.category == "other":
        reason = "it is not plainly a customer's or a prospect's question"
    elif not triage.questions:
        reason = "no question was found in it"
    else:
        return None
    return Outcome(Action.SKIPPED, reason, needs_owner=True)
