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

from draftd.daemon.config.save import save_text
from draftd.daemon.config.schema import Config
from draftd.daemon.evaluation.cases import CaseSet, ClaimCase, MailCase, SearchCase
from draftd.daemon.evaluation.grading import grade
from draftd.daemon.parts import Parts
from draftd.daemon.qualification import EXAM_FILE
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.steps.triage import sort
from draftd.daemon.terminal import progress
from draftd.daemon.verify.claims import Result
from draftd.daemon.wiring import assemble
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.prompts.grade import Grade
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.evidence.quotes import one_line
from draftd.state.receipts import ModelCall, Receipt

RANKS = 5
_SEARCH_RESULTS = 50
"""Enough for five passages of a set, each of which may have been split in several."""
_OWNER = {"name": "Robin Vale", "addresses": ["robin@owner.example"], "business": "A small company"}


@dataclass(frozen=True)
class MailTrial:
    case: MailCase
    receipt: Receipt | None
    """None if its attempt failed."""
    grade: Grade | None = None


@dataclass(frozen=True)
class Trials:
    mails: list[MailTrial]
    claims: list[tuple[ClaimCase, Result | None]]
    """A claim has no result if its attempt failed."""
    searches: list[tuple[SearchCase, list[str]]]
    calls: tuple[ModelCall, ...]
    outage: Outage | None
    """What ended them early. The cases that were not reached are left out."""


@dataclass(frozen=True)
class Subject:
    """What is being scored."""

    config: Config | None
    """Without one, the local engine."""
    folder: Path
    """Where its secrets are."""


def run_trials(cases: CaseSet, subject: Subject) -> Trials:
    claims, searches, outage = [], [], None
    grades: dict[int, Grade | None] = {}
    with _set_up(cases, subject) as parts:
        try:
            for claim in progress(cases.claims, "Verifying"):
                claims.append((claim, _result(claim, parts)))
            for search in progress(cases.searches, "Searching"):
                searches.append((search, _found(search, cases, parts)))
            run_pass(parts)
            for number, mail in enumerate(progress(_mails(cases, parts), "Grading")):
                grades[number] = grade(mail.case, mail.receipt, parts.engine)
        except Outage as error:
            outage = error
        mails = [replace(each, grade=grades.get(n)) for n, each in enumerate(_mails(cases, parts))]
    reached = [each for each in mails if each.receipt or not outage]
    return Trials(reached, claims, searches, parts.meter.ever, outage)


def _mails(cases: CaseSet, parts: Parts) -> list[MailTrial]:
    receipts = {each.message_id: each for each in parts.store.receipts.latest()}
    return [MailTrial(case, receipts.get(_message_id(n))) for n, case in enumerate(cases.mails)]


@contextmanager
def _set_up(cases: CaseSet, subject: Subject) -> Iterator[Parts]:
    with tempfile.TemporaryDirectory(prefix="draftd-eval-") as name:
        folder = Path(name)
        config = _config(cases, subject.config, folder)
        _write_mails(cases.mails, config.owner.addresses[0], folder / "mail")
        (folder / "passages").mkdir()
        for number, passage in enumerate(cases.passages):
            (folder / f"passages/{number}.txt").write_text(passage.text, "utf-8", "replace")
        if subject.config and os.access(exam := subject.config.state.dir / EXAM_FILE, os.R_OK):
            save_text(config.state.dir / EXAM_FILE, exam.read_text("utf-8"), private=True)
        with assemble(config, subject.folder, scratch=True) as parts:
            yield parts


def _config(cases: CaseSet, own: Config | None, folder: Path) -> Config:
    """The owner's instructions and business go with the owner's docs only."""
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


def _result(case: ClaimCase, parts: Parts) -> Result | None:
    try:
        return case.verified(parts.engine.verifier(parts.config.owner))
    except MessageFault:
        return None


def _found(case: SearchCase, cases: CaseSet, parts: Parts) -> list[str]:
    """Return the ids of the best passages, for the question as triage puts it."""
    earlier = tuple(Turn("", said.text, by_owner=said.speaker != "user") for said in case.history)
    conversation = Conversation("", (Turn("", case.question),), earlier)
    try:
        questions = sort(conversation, parts.engine.writer).questions
    except MessageFault:
        return []
    if not questions:
        return []
    found = parts.engine.docs.search(
        replace(conversation.query(questions[0]), limit=_SEARCH_RESULTS)
    )
    pages = dict.fromkeys(Path(passage.page).stem for passage in found)
    ids = {str(number): passage.id for number, passage in enumerate(cases.passages)}
    return [ids.get(page, page) for page in pages][:RANKS]
