"""Runs the cases, on the same path as real mail, in a folder that is thrown away."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from email.message import EmailMessage
from email.utils import formataddr, parseaddr
from pathlib import Path

from draftd.daemon.apply.applier import Applier
from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Context, Engine
from draftd.daemon.core.terminal import progress
from draftd.daemon.evaluation.cases import CaseSet, ClaimCase, MailCase, SearchCase
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.research.sources import DocsSource
from draftd.daemon.pipeline.triage import sort
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.verify.text import ClaimResult
from draftd.daemon.wiring.context import open_applier
from draftd.daemon.wiring.qualification import EXAM_FILE
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.evidence import PassageKind
from draftd.printable import one_line
from draftd.prompts.grade import Grade
from draftd.providers.disk import save_text
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.evidence.source import Query
from draftd.providers.overlap import map_together
from draftd.state.receipts import Action, Receipt
from draftd.usage import ModelCall

RANKS = 5
_SEARCH_RESULTS = 50  # enough for five passages of a set, each of which may have been split
_OWNER = {"name": "Robin Vale", "addresses": ["robin@owner.example"], "business": "A small company"}


@dataclass(frozen=True)
class MailTrial:
    case: MailCase
    receipt: Receipt | None
    """The receipt, or None if the attempt failed."""
    grade: Grade | None = None


@dataclass(frozen=True)
class Trials:
    mails: list[MailTrial]
    claims: list[tuple[ClaimCase, ClaimResult | None]]
    """Each claim with its result, which is None if the attempt failed."""
    searches: list[tuple[SearchCase, list[str]]]
    calls: tuple[ModelCall, ...]
    outage: Outage | None
    """What ended them early. The cases that were not reached are left out."""


@dataclass(frozen=True)
class Subject:
    """What is being scored."""

    config: Config | None
    """The config, or None for the local engine."""
    folder: Path
    """Where its secrets are."""


def run_trials(cases: CaseSet, subject: Subject) -> Trials:
    results, found, outage = dict[int, ClaimResult | None](), dict[int, list[str]](), None
    grades: dict[int, Grade | None] = {}
    with _set_up(cases, subject) as applier:
        context, lanes = applier.context, applier.context.config.model.lanes
        try:
            map_together(
                lambda case: _result(case, context),
                progress(cases.claims, "Verifying"),
                lanes,
                results,
            )
            map_together(
                lambda case: _found(case, cases, context),
                progress(cases.searches, "Searching"),
                lanes,
                found,
            )
            context.meter.reset()
            run_pass(applier)
            drafted = progress(_mails(cases, context), "Grading")
            map_together(
                lambda mail: grade(mail.case, mail.receipt, context.engine), drafted, lanes, grades
            )
        except Outage as error:
            outage = error
        mails = [
            replace(each, grade=grades.get(n)) for n, each in enumerate(_mails(cases, context))
        ]
    reached = [each for each in mails if each.receipt or not outage]
    claims = [(cases.claims[number], results[number]) for number in sorted(results)]
    searches = [(cases.searches[number], found[number]) for number in sorted(found)]
    return Trials(reached, claims, searches, tuple(context.meter.all_calls), outage)


def _mails(cases: CaseSet, context: Context) -> list[MailTrial]:
    receipts = {each.message_id: each for each in context.store.receipts.latest()}
    return [MailTrial(case, receipts.get(_message_id(n))) for n, case in enumerate(cases.mails)]


@contextmanager
def _set_up(cases: CaseSet, subject: Subject) -> Iterator[Applier]:
    with tempfile.TemporaryDirectory(prefix="draftd-eval-") as name:
        folder = Path(name)
        config = _config(cases, subject.config, folder)
        _write_mails(cases.mails, config.owner.addresses[0], folder / "mail")
        (folder / "passages").mkdir()
        for number, passage in enumerate(cases.passages):
            (folder / f"passages/{number}.txt").write_text(passage.text, "utf-8", "replace")
        if subject.config and os.access(exam := subject.config.state.dir / EXAM_FILE, os.R_OK):
            save_text(config.state.dir / EXAM_FILE, exam.read_text("utf-8"), private=True)
        with open_applier(config, subject.folder, dry_run=True) as applier:
            yield applier


def _config(cases: CaseSet, own: Config | None, folder: Path) -> Config:
    """Return the trial's config. The owner's instructions go only with the owner's docs."""
    docs = folder / "passages" if cases.passages else cases.docs
    needs_docs = cases.mails or cases.searches or any(c.evidence is None for c in cases.claims)
    if needs_docs and not docs and not (own and own.knowledge.docs):
        raise DraftdError(f"{cases.name} has no docs", remedy="name them with --docs")
    is_own = own and not docs
    settings = {
        "owner": own.owner
        if own and is_own
        else _OWNER | {"business": cases.business or _OWNER["business"]},
        "mailbox": {"kind": "files", "path": "mail", "drafts": "drafts"},
        "model": own.model if own else {"engine": "local"},
        "knowledge": own.knowledge
        if own and is_own
        else {"docs": [str(docs.absolute())] if docs else []},
        "state": {"dir": "var"},
    }
    return Config.model_validate(settings, context={"folder": folder})


def _write_mails(cases: Sequence[MailCase], owner: str, folder: Path) -> None:
    folder.mkdir()
    for number, case in enumerate(cases):
        mail = EmailMessage()
        # Each from an address of its own, or one draft would answer several.
        name, address = parseaddr(one_line(case.sender))
        user = re.sub(r"(?a)@.*|[^\w-]", "", address) or "someone"
        mail["From"] = formataddr((name, f"{user}@customer-{number}.example"))
        mail["To"], mail["Subject"] = owner, one_line(case.subject)
        mail["Message-ID"] = _message_id(number)
        mail.set_content(case.body)
        (folder / f"{number:06}.eml").write_bytes(bytes(mail))


def _message_id(number: int) -> str:
    return f"<{number}@cases.example>"


def _result(case: ClaimCase, context: Context) -> ClaimResult | None:
    try:
        return case.verified(context.engine.verifier(context.config.owner))
    except MessageFault:
        return None


def _found(case: SearchCase, cases: CaseSet, context: Context) -> list[str]:
    """Return the ids of the best passages, for the question as triage puts it."""
    earlier = tuple(Turn("", said.text, by_owner=said.speaker != "user") for said in case.history)
    conversation = Conversation("", (Turn("", case.question),), earlier)
    try:
        questions = sort(conversation, context.engine.writer).questions
    except MessageFault:
        return []
    if not questions:
        return []
    found = context.engine.docs.search(
        replace(conversation.query(questions[0]), limit=_SEARCH_RESULTS)
    )
    pages = dict.fromkeys(Path(passage.page).stem for passage in found)
    ids = {str(number): passage.id for number, passage in enumerate(cases.passages)}
    return [ids.get(page, page) for page in pages][:RANKS]


def grade(case: MailCase, receipt: Receipt | None, engine: Engine) -> Grade | None:
    """Have the engine's own model grade a draft, against a fresh search of the docs.

    Return None if there is no draft, no model that is fit to grade, or no usable answer.
    """
    if not (engine.grader and receipt and receipt.draft and receipt.action is Action.DRAFTED):
        return None
    mail = Turn(case.subject, case.body)
    docs = DocsSource(engine.docs, case.body, widens=True)
    research = Research(docs, (), Conversation("", (mail,)))
    research.search([Query(each.text, each.terms) for each in receipt.questions])
    for cited in receipt.citations:
        if cited.kind != PassageKind.CUSTOMER:
            research.add(engine.docs.section_of(cited))
    try:
        return engine.grader.grade(mail, receipt.draft, research.passages, case.answer or "")
    except MessageFault:
        return None
