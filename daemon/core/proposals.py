"""What becomes of a proposed answer, and which one may answer an open question."""

from collections.abc import Sequence
from dataclasses import replace

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import PutProposals, RemoveAnswers, SaveAnswer
from draftd.daemon.core.plan import Outcome, Plan, owners_plan
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS, answers_beginning, require_room_for
from draftd.daemon.verify.conflicts import find_conflicts
from draftd.errors import DraftdError
from draftd.evidence import Passage
from draftd.printable import counted
from draftd.providers.evidence.quotes import Quoted, sentences_of
from draftd.providers.text import topic_stems
from draftd.state.learnt import Proposal, ProposalStatus
from draftd.state.receipts import Asked, Reason
from draftd.state.store import Store

_SHARE = 0.4
_TELLING_WORDS = 2


def pending_proposals(ids: Sequence[int], store: Store) -> list[Proposal]:
    pending = {each.id: each for each in store.proposals.pending()}
    if unknown := [str(each) for each in ids if each not in pending]:
        raise DraftdError(
            f"There is no open proposal {', '.join(unknown)}",
            remedy="list them again, since one that has changed gets a new number",
        )
    return [pending[each] for each in dict.fromkeys(ids)]


def approval(proposals: Sequence[Proposal], context: Context, new_words: str = "") -> Plan:
    """Return the plan that saves proposals as answers, or a single one in new words."""
    if new_words and (len(proposals) != 1 or len(new_words) > MAX_NOTE_CHARS):
        raise DraftdError(
            f"New words are for one proposal, and may have {MAX_NOTE_CHARS:,} characters",
            remedy="correct that",
        )
    if verbatim := [str(each.id) for each in proposals if each.person and not new_words]:
        raise DraftdError(
            f"Proposal {verbatim[0]} was written for one person",
            remedy="edit it so that it holds for all",
        )
    worded = [replace(each, answer=new_words or each.answer) for each in proposals]
    # The docs may have changed since it was proposed. The owner has not seen that disagreement.
    denied = {
        each.id: replace(each, disagrees_with=page)
        for each in worded
        if not each.disagrees_with and (page := page_that_denies(each.answer, context))
    }
    approved = [
        replace(each, status=ProposalStatus.APPROVED) for each in worded if each.id not in denied
    ]
    # The question of a verbatim one is in a customer's own words.
    saves = [SaveAnswer(each.answer, "" if each.person else each.question) for each in approved]
    require_room_for(
        sum(len(f"{each.question}{each.text}".encode()) for each in saves), context.config
    )
    rivals = (each.disagrees_with.text for each in approved if each.disagrees_with)
    old = {section for text in rivals for section in answers_beginning(text, context.config)[:1]}
    reason = f"{counted(len(saves), 'answer')} saved, which every customer may be told"
    reason += (
        f"; your docs now disagree with {', '.join(map(str, denied))}, so look at that again"
        if denied
        else ""
    )
    plan = owners_plan("Proposed answers", Outcome(Reason.NOTE_DONE, reason), context.now())
    removal = [RemoveAnswers(tuple(sorted(old)))] if old else []
    return plan.adding(*removal, *saves, PutProposals((*approved, *denied.values())))


def page_that_denies(words: str, context: Context) -> Passage | None:
    """Return a passage of the docs that differs from an answer only in a figure or a "not"."""
    quoted = Quoted(Passage(words, "your answer", ""), tuple(sentences_of(words)))
    found = (each.theirs for each in find_conflicts([quoted], [], context.engine.docs))
    return next((each.passage.excerpt(each.passage.text) for each in found if each.is_plain), None)


def rejection(proposals: Sequence[Proposal], context: Context) -> Plan:
    outcome = Outcome(Reason.NOTE_DONE, f"{counted(len(proposals), 'proposal')} rejected")
    settled = tuple(replace(each, status=ProposalStatus.REJECTED) for each in proposals)
    return owners_plan("Proposed answers", outcome, context.now()).adding(PutProposals(settled))


def history_of(proposal: Proposal, context: Context) -> str:
    """Say how often and when it was said, as in "Said 3 times, last on 4 Dec 2026"."""
    day = context.config.day_of(proposal.last_said)
    when = f"on {day.day} {day:%b %Y}"
    if proposal.person:
        return f"Written to {proposal.person} {when}"
    return (
        f"Said once, {when}"
        if proposal.times_said == 1
        else f"Said {proposal.times_said} times, last {when}"
    )


def proposal_links(proposal: Proposal) -> dict[str, str]:
    """Return the notes that one tap can send about a proposal, by their labels."""
    edit = {"Edit": f"approve {proposal.id}: {proposal.answer}", "Reject": f"reject {proposal.id}"}
    return edit if proposal.person else {"Approve": f"approve {proposal.id}"} | edit


class Matcher:
    """Finds the proposal that is nearest in words to an open question."""

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        self._stems = [
            (each, topic_stems(each.question), topic_stems(each.answer))
            for each in proposals
            if not each.person
        ]

    def best_match(self, question: Asked) -> Proposal | None:
        """Return the nearest proposal, if one is near."""
        asked = topic_stems(" ".join([question.text, *question.terms]))
        scored = ((_likeness(asked, about, said), each) for each, about, said in self._stems)
        likeness, best = max(scored, key=lambda each: each[0], default=(0, None))
        return best if likeness else None


def _likeness(asked: frozenset[str], about: frozenset[str], said: frozenset[str]) -> int:
    in_question, in_either = len(asked & about), len(asked & (about | said))
    is_near = in_either >= min(_TELLING_WORDS, len(about)) and in_question >= _SHARE * len(about)
    return in_question + in_either if is_near else 0
