"""An exam of near misses, which tells whether a model can be trusted to check drafts."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import count, islice

from pydantic import BaseModel

from draftd.errors import MessageFault, TooSlow
from draftd.evidence import Passage, version_of
from draftd.prompts import prompt
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Checker, Claim, Review
from draftd.providers.evidence.quotes import Quoted

_MAX_TRUE_STRUCK = 2
"""The number of true sentences that a checker may strike. It may keep no false one."""
_TIME_ALLOWED = timedelta(minutes=6)
"""The time after which no paper is begun, so that the exam fits into one pass."""
_FILLER = "Release {0} made the report on job {0} load a little faster. " * 16


@dataclass(frozen=True)
class ExamResult:
    has_passed: bool
    summary: str


class _Passage(BaseModel):
    title: str
    text: str


class _Sentence(BaseModel):
    true: bool
    quotes: list[int]
    text: str


class Paper(BaseModel):
    questions: list[str]
    their_case: list[str]
    passages: list[_Passage]
    sentences: list[_Sentence]
    characters: int = 0
    """The length of the filler to add to the last passage's section."""

    @property
    def review(self) -> Review:
        passages = [Passage(p.text, p.title, "", title=p.title) for p in self.passages]
        last = self.passages[-1].title
        filler = (Passage(_FILLER.format(number), last, "", title=last) for number in count(1))
        claims = tuple(
            Claim(each.text, tuple(Quoted(passages[n - 1], ()) for n in each.quotes))
            for each in self.sentences
        )
        return Review(
            claims,
            (*passages, *islice(filler, self.characters // len(_FILLER.format(10)))),
            [Question(text=text, search_terms=[]) for text in self.questions],
            self.their_case,
        )


def sit(checker: Checker, now: Callable[[], datetime]) -> ExamResult:
    """Examine a checker, and stop at the first paper that it fails. An outage is raised."""
    kept = struck = caught = 0
    deadline = now() + _TIME_ALLOWED
    for paper in papers():
        if now() > deadline:
            return ExamResult(False, "it is too slow to check every draft")
        try:
            verdicts = checker.check(paper.review).by_sentence
        except (MessageFault, TooSlow) as fault:
            problem = "it cannot take a prompt of 20,000 tokens" if paper.characters else None
            return ExamResult(False, problem or f"{fault.problem[0].lower()}{fault.problem[1:]}")
        passed = {number for number, verdict in verdicts.items() if not verdict.objects}
        for number, sentence in enumerate(paper.sentences, 1):
            if not sentence.true and number in passed:
                return ExamResult(False, f'it accepted a false sentence ("{sentence.text}")')
            caught += not sentence.true
            kept += sentence.true and number in passed
            struck += sentence.true and number not in passed
        if struck > _MAX_TRUE_STRUCK:
            return ExamResult(False, f"it struck {struck} true sentences")
    return ExamResult(
        True,
        f"it caught all {caught} near misses, and kept {kept} of {kept + struck} true sentences",
    )


def papers() -> list[Paper]:
    return [Paper.model_validate(each) for each in tomllib.loads(_source())["paper"]]


def exam_version() -> str:
    """Return a hash of the exam and the checker's prompt. A new hash voids earlier results."""
    return version_of(_source() + prompt("check"))


def _source() -> str:
    return (files(__package__) / "exam.toml").read_text("utf-8")
