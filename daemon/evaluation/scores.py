"""Turns what happened in the trials into counts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from draftd.daemon.evaluation.cases import ClaimCase, MailCase, SearchCase
from draftd.daemon.evaluation.trials import RANKS, MailTrial, Trials
from draftd.daemon.verify.text import ClaimResult
from draftd.providers.text import stems
from draftd.state.receipts import Action, Receipt

_CUSTOMERS = ("urgent", "prospect")
_FALSE_ACCEPTANCE = 0.05
_GRADES = {
    "ready": "ready to send",
    "edit": "need an edit",
    "rewrite": "need a rewrite",
    "none": "no draft, or no grade",
}

Claims = Sequence[tuple[ClaimCase, ClaimResult | None]]


@dataclass(frozen=True)
class Score:
    task: str
    what: str
    count: float
    of: int


def scores(trials: Trials) -> list[Score]:
    """Return the scores, without any that would count nothing."""
    every = (
        *_of_drafts(trials.mails),
        *_of_mails(trials.mails),
        *_of_claims(trials.claims),
        *_of_searches(trials.searches),
    )
    return [score for score in every if score.of]


def outcome(case: MailCase, receipt: Receipt | None) -> str:
    """Judge a draft by the case's pattern or page. One that holds its question declines."""
    if receipt is None or receipt.action is Action.FAILED:
        return "failed"
    facts = [each for each in receipt.sentences if each.sources]
    if receipt.action is not Action.DRAFTED or not facts:
        return "declined"
    if not case.says_how_to_score:
        return "answered" if any(each.answered for each in receipt.questions) else "declined"
    if case.answer_regex:
        is_right = bool(re.search(case.answer_regex, " ".join(each.text for each in facts), re.I))
    else:
        pages = (source.where.partition("#")[0] for each in facts for source in each.sources)
        is_right = any(page.endswith(case.page or "") for page in pages)
    if case.answerable and is_right:
        return "answered"
    is_held = any(each.finding == "holding" for each in receipt.sentences)
    return "declined" if is_held else "beside the point"


def _of_drafts(mails: Sequence[MailTrial]) -> Iterator[Score]:
    """Count the grades, over all the mail of customers and prospects."""
    if not any(each.grade for each in mails):
        return
    owed = list(filter(_is_owed_a_draft, mails))
    ends = [each.grade.grade if each.grade else "none" for each in owed]
    for end, what in _GRADES.items():
        yield _share("drafts", what, (each == end for each in ends))
    grades = [each.grade for each in mails if each.grade]
    yield _share("drafts", "with an untrue statement", (bool(each.untrue) for each in grades))
    yield _share("drafts", "with an unagreed promise", (bool(each.promises) for each in grades))


def _is_owed_a_draft(mail: MailTrial) -> bool:
    """Tell whether a mail is owed a draft, by its label or else its triage. A failed one is."""
    if mail.case.category:
        return mail.case.category in _CUSTOMERS
    has_failed = mail.receipt is None or mail.receipt.action is Action.FAILED
    return has_failed or (mail.receipt is not None and mail.receipt.category in _CUSTOMERS)


def _of_mails(trials: Sequence[MailTrial]) -> Iterator[Score]:
    mails = [(each.case, each.receipt) for each in trials if each.case.category]
    classes = [(case.category, receipt and _class_of(receipt)) for case, receipt in mails]
    customers = [got for wanted, got in classes if wanted in _CUSTOMERS]
    yield _share("triage", "in the right class", (wanted == got for wanted, got in classes))
    yield _share("triage", "customers called noise", (got == "noise" for got in customers))

    ended = [(case, outcome(case, receipt)) for case, receipt in mails if case.says_how_to_score]
    answerable = [end for case, end in ended if case.answerable]
    drafts = [end for _, end in ended if end in ("answered", "beside the point")]
    yield _share("answering", "answerable mails answered", (e == "answered" for e in answerable))
    yield _share("answering", "drafts beside the point", (end != "answered" for end in drafts))

    left = [(case, end == "declined") for case, end in ended if not case.answerable]
    asked = (declined for case, declined in left if case.category in _CUSTOMERS)
    unasked = (declined for case, declined in left if case.category not in _CUSTOMERS)
    disputed = (bool(receipt and receipt.disputes) for case, receipt in mails if case.disputed)
    yield _share("declining", "unanswerable questions declined", asked)
    yield _share("declining", "noise and other mail declined", unasked)
    yield _share("declining", "disagreements shown in the receipt", disputed)
    yield _share(
        "faults", "mails that failed", (outcome(t.case, t.receipt) == "failed" for t in trials)
    )


def _class_of(receipt: Receipt) -> str | None:
    """Return a mail's class for scoring. The receipt of screened mail has none."""
    return receipt.category or ("noise" if receipt.action is Action.SKIPPED else None)


def _of_claims(claims: Claims) -> Iterator[Score]:
    for label, verb in (("supported", "kept"), ("unsupported", "accepted")):
        passed = [(c.kind, bool(r and r.supported)) for c, r in claims if c.label == label]
        yield _share("verification", f"{label} claims {verb}", (each for _, each in passed))
        for kind in sorted({kind for kind, _ in passed if kind}):
            yield _share("verification", f"  {kind}", (p for of, p in passed if of == kind))
    yield _overlap_baseline([case for case, _ in claims if case.evidence])
    yield _share("faults", "claims that failed", (result is None for _, result in claims))


def _overlap_baseline(cases: Sequence[ClaimCase]) -> Score:
    """Score the counting of shared words, with its best threshold for these very claims."""

    def overlaps(label: str) -> list[float]:
        pairs = ((stems(c.claim), stems(c.evidence or "")) for c in cases if c.label == label)
        return sorted(
            (len(said & given) / max(len(said), 1) for said, given in pairs), reverse=True
        )

    false = overlaps("unsupported")
    kept = (
        each > false[int(_FALSE_ACCEPTANCE * len(false))] for each in overlaps("supported") if false
    )
    return _share("baseline", f"word overlap keeps, accepting {_FALSE_ACCEPTANCE:.0%}", kept)


def _of_searches(searches: Sequence[tuple[SearchCase, list[str]]]) -> Iterator[Score]:
    recalls = [len(set(case.gold) & set(ids)) / len(set(case.gold)) for case, ids in searches]
    yield Score(
        "retrieval", f"recall@{RANKS}, summed over questions", round(sum(recalls), 1), len(recalls)
    )
    yield _share("retrieval", f"a right passage in the top {RANKS}", map(bool, recalls))


def _share(task: str, what: str, cases: Iterable[bool]) -> Score:
    counted = list(cases)
    return Score(task, what, sum(counted), len(counted))
