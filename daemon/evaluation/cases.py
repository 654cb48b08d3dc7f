"""The labelled cases, and the folders that hold them."""

import re
from dataclasses import dataclass, field
from email.utils import formataddr
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from draftd.daemon.config.values import Lowered
from draftd.daemon.evaluation.json_lines import BadLine, json_lines, read_bytes
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.daemon.verify.text import SubmittedClaim
from draftd.errors import DraftdError, MessageFault
from draftd.prompts.triage import Category
from draftd.providers.decoding import decode
from draftd.providers.text import encodable

BUILT_IN = Path(__file__).with_name("sets")


def _is_a_pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"it is no regular expression ({error})") from None
    return text


class LabelledCase(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""


class MailCase(LabelledCase):
    sender: str = Field("", alias="from")
    subject: str = ""
    body: Annotated[str, AfterValidator(encodable)]
    category: Annotated[Category, Lowered] | None = Field(None, alias="class")
    answer: str | None = None
    """The gist of the right answer, for the grader."""
    answerable: bool = False
    page: str | None = None
    answer_regex: Annotated[str, AfterValidator(_is_a_pattern)] | None = None
    disputed: bool = False
    """The docs give two answers."""

    @property
    def says_how_to_score(self) -> bool:
        """Whether it has a pattern or a page for its answer, or is labelled as having none."""
        has_none = self.category is not None and not self.answerable and not self.answer
        return bool(self.page or self.answer_regex) or has_none

    @model_validator(mode="after")
    def _says_what_is_right(self) -> Self:
        tells_the_answer = bool(self.page or self.answer_regex)
        if self.answerable and not (tells_the_answer or self.answer):
            raise ValueError('It is answerable, so add "answer", "answer_regex" or "page"')
        if tells_the_answer and "answerable" not in self.model_fields_set:
            raise ValueError('It names an answer, so add "answerable"')
        return self


class ClaimCase(LabelledCase, SubmittedClaim):
    label: Annotated[Literal["supported", "unsupported"], Lowered]
    kind: str = ""


class SpokenLine(BaseModel):
    speaker: Annotated[str, Lowered]
    text: str


class SearchCase(LabelledCase):
    question: str
    history: list[SpokenLine] = []
    gold: list[str]
    """The ids of the passages that answer it."""


class PassageCase(LabelledCase):
    text: str


@dataclass
class CaseSet:
    name: str
    docs: Path | None = None
    business: str | None = None
    mails: list[MailCase] = field(default_factory=list)
    claims: list[ClaimCase] = field(default_factory=list)
    searches: list[SearchCase] = field(default_factory=list)
    passages: list[PassageCase] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def load_set(path: Path) -> CaseSet:
    """Load a file, or a folder's .jsonl and .eml files, with any docs and business.txt."""
    name = str(path)
    if name in ("report", "tune"):
        path = BUILT_IN / name
    folder = path if path.is_dir() else path.parent
    found = CaseSet(name, folder / "docs" if (folder / "docs").is_dir() else None)
    if (business := folder / "business.txt").is_file():
        found.business = " ".join(decode(read_bytes(business)).split())
    in_folder = sorted(f for f in folder.glob("*") if f.suffix.lower() in (".jsonl", ".eml"))
    for file in in_folder if path.is_dir() else [path]:
        if file.suffix.lower() == ".eml":
            _add(found, _saved_mail(read_bytes(file)), file.name)
            continue
        for number, case in json_lines(decode(read_bytes(file)), _case):
            _add(found, case, f"{file.name}, line {number}")
    if not found.searches:  # or a mistyped mail would take the place of the docs
        found.errors += [
            f'{each.id}: It has a "text", and no case a "gold".' for each in found.passages
        ]
        found.passages = []
    if not (found.mails or found.claims or found.searches):
        problem = f"{name} holds no cases" + "".join(f" ({each})" for each in found.errors[:1])
        raise DraftdError(
            problem, remedy="name a .jsonl file of them, a .eml file, or their folder"
        )
    return found


def _saved_mail(raw: bytes) -> MailCase | BadLine:
    try:
        mail = read(raw, Identity(()))
    except MessageFault as fault:
        return BadLine(fault.problem)
    sender = formataddr((mail.person.name, mail.person.address)) if mail.person else ""
    return MailCase.model_validate({"from": sender, "subject": mail.subject, "body": mail.text})


def _case(record: dict[str, Any]) -> LabelledCase:
    kinds: dict[str, type[LabelledCase]] = {
        "claim": ClaimCase,
        "gold": SearchCase,
        "text": PassageCase,
    }
    kind = next((kind for key, kind in kinds.items() if key in record), MailCase)
    return (MailCase if "class" in record else kind).model_validate(record)


def _add(found: CaseSet, case: LabelledCase | BadLine, place: str) -> None:
    if isinstance(case, BadLine):
        found.errors.append(f"{place}: {case.problem}")
        return
    case.id = case.id or place
    match case:
        case MailCase():
            found.mails.append(case)
        case ClaimCase():
            found.claims.append(case)
        case SearchCase() if case.gold:
            found.searches.append(case)
        case PassageCase():
            found.passages.append(case)
