"""Learns answers from sent mail: from all of it at the owner's wish, and from each new reply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import PutProposals, UseKey
from draftd.daemon.core.plan import Outcome, Plan, owners_plan
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.core.terminal import progress
from draftd.daemon.core.waiting import open_questions
from draftd.daemon.learning.distilling import distil
from draftd.daemon.learning.exchanges import Exchange, exchange_at, is_learnt
from draftd.daemon.learning.merging import merged
from draftd.daemon.pipeline.signature import signature_lines
from draftd.daemon.verify.layout import parse_body
from draftd.errors import DraftdError, unless_refused
from draftd.printable import counted
from draftd.providers.engines.learner import Learner
from draftd.providers.overlap import map_together
from draftd.providers.text import stems
from draftd.state.jobs import Job
from draftd.state.learnt import Proposal
from draftd.state.receipts import Reason

_IN_A_CALL = 15
_IN_A_STEP = 60
"""How many replies are merged and stored together. An interruption loses no more than these."""
_TELLING_WORDS = 3
_CHARACTERS_A_TOKEN = 3.5
_PROMPT_TOKENS = 800


def learner_of(context: Context) -> Learner:
    if (learner := context.engine.learner) is None:
        raise DraftdError(
            "Learning needs a capable model",
            remedy='use engine = "claude", or "openai" with a model that passes the exam',
        )
    return learner


def estimated_tokens(exchanges: Sequence[Exchange]) -> tuple[int, int]:
    """Return about how many tokens learning reads and writes, with the merging and the thinking."""
    text = sum(len(each.asked) + len(each.reply) for each in exchanges) / _CHARACTERS_A_TOKEN
    calls = len(exchanges) / _IN_A_CALL + 2
    return round(text + calls * _PROMPT_TOKENS + 250 * len(exchanges)), 300 * len(exchanges)


def learn(exchanges: Sequence[Exchange], applier: Applier) -> int:
    """Learn from exchanges, step by step, and return how many the model refused."""
    context, refused = applier.context, 0

    def distilled(some: Sequence[Exchange]) -> list[Proposal] | None:
        with unless_refused("learn from some replies"):
            return distil(some, learner_of(context), context.now())
        return None

    for step in progress(_in_groups(exchanges, _IN_A_STEP), "Learning"):
        groups, results = _in_groups(step, _IN_A_CALL), dict[int, list[Proposal] | None]()
        earlier_calls = len(context.meter.all_calls)
        map_together(distilled, groups, context.config.model.lanes, results)
        read = [each for n, some in enumerate(groups) if results[n] is not None for each in some]
        refused += len(step) - len(read)
        if read:
            plan = _plan(
                read, [each for n in sorted(results) for each in results[n] or ()], context
            )
            context.meter.reset()
            applier.apply(plan.with_receipt(calls=tuple(context.meter.all_calls[earlier_calls:])))
    return refused


def learn_from_reply(job: Job, applier: Applier) -> None:
    """Propose what a new reply has answered that draftd could not."""
    context = applier.context

    def plan() -> Plan | None:
        if (exchange := exchange_at(job.target, context)) is None or is_learnt(exchange, context):
            return None
        learner = context.engine.learner
        found = (
            distil([exchange], learner, context.now())
            if learner
            else list(_verbatim(exchange, context))
        )
        return _plan([exchange], found, context)

    applier.run_job(job, plan)


def learning_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    return owners_plan(
        "Your sent mail",
        replace(outcome, reason=f"nothing was learnt: {outcome.reason}"),
        context.now(),
    )


def _plan(exchanges: Sequence[Exchange], found: Sequence[Proposal], context: Context) -> Plan:
    learner = context.engine.learner
    change = merged(found, learner, context) if found and learner else PutProposals(tuple(found))
    reason = (
        f"{counted(len(change.proposals), 'answer')} proposed from {len(exchanges)} of your replies"
    )
    keys = (UseKey(key) for each in exchanges for key in each.keys)
    return owners_plan("Your sent mail", Outcome(Reason.LEARNT, reason), context.now()).adding(
        change, *keys
    )


def _verbatim(exchange: Exchange, context: Context) -> Iterator[Proposal]:
    """Yield the owner's own sentences as they stand, where no model can make them general."""
    store = context.store
    asked = [m for m in store.handled.written_by(exchange.person) if m.arrived <= exchange.at][-1:]
    receipts = [receipt for message in asked for receipt in store.receipts.for_key(message.key)]
    drafted = " ".join(word for each in receipts for word in (each.draft or "").split())
    paragraphs = parse_body(exchange.reply, signature_lines(context.config.owner)).paragraphs
    said = (sentence.text for each in paragraphs for sentence in each.sentences)
    own = " ".join(text for text in said if text not in drafted and not text.endswith("?"))
    if len(stems(own)) >= _TELLING_WORDS:
        question = " ".join(
            each.text for message in asked for each in open_questions(message.key, store)
        )
        yield Proposal(
            question=question,
            answer=own[:MAX_NOTE_CHARS],
            last_said=exchange.at,
            proposed_at=context.now(),
            person=exchange.person,
        )


def _in_groups(exchanges: Sequence[Exchange], size: int) -> list[Sequence[Exchange]]:
    return [exchanges[at : at + size] for at in range(0, len(exchanges), size)]
