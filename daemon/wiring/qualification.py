"""Remembers whether the `openai` engine's model has passed the exam for checking its own drafts."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from draftd.daemon.config.schema import Model
from draftd.errors import Outage
from draftd.prompts.check import Verdicts
from draftd.providers.disk import save_text
from draftd.providers.engines.engine import Checker, Review
from draftd.providers.engines.exam import ExamResult, exam_version, sit
from draftd.providers.engines.prompted import Founder, PromptedEngine

if TYPE_CHECKING:
    from draftd.providers.engines.openai import ChatCompletions

EXAM_FILE = "exam.json"
_SITS_AGAIN = timedelta(days=7)  # after a failure, which a busy server may have caused
_EXAMINER = Founder("Robin Vale", "Tenon: job sheets for joiners")


class _Record(BaseModel):
    candidate: tuple[str, str, str]
    """The server, the name that is asked for, and the version of the exam."""
    served: str | None
    """The server's own name for the model that answered."""
    result: ExamResult
    at: datetime


@dataclass(frozen=True)
class Qualification:
    model: Model
    chat: "ChatCompletions"
    folder: Path
    now: Callable[[], datetime]

    def result(self) -> ExamResult:
        """Return the remembered result, or else examine the model now."""
        record = self._record()
        is_current = record and (record.result.has_passed or self.now() - record.at < _SITS_AGAIN)
        return record.result if record and is_current else self.examine()

    def examine(self) -> ExamResult:
        result = sit(PromptedEngine(self.chat, _EXAMINER), self.now)
        record = _Record(
            candidate=self._candidate, served=self.chat.served, result=result, at=self.now()
        )
        save_text(self.folder / EXAM_FILE, record.model_dump_json(), private=True)
        return result

    def require_the_same_model(self, served: str | None) -> None:
        """Raise if the model has changed. A server such as llama.cpp answers to any name."""
        record = self._record()
        if record and record.served != served:
            (self.folder / EXAM_FILE).unlink(missing_ok=True)
        if not record or record.served != served:
            raise Outage(
                f"{self.model.url} now serves another model than the one that passed the exam",
                remedy="the mail waits until the next pass has examined it",
            )

    @property
    def _candidate(self) -> tuple[str, str, str]:
        return self.model.url, self.model.model_name, exam_version()

    def _record(self) -> _Record | None:
        with suppress(OSError, ValidationError):
            record = _Record.model_validate_json((self.folder / EXAM_FILE).read_bytes())
            return record if record.candidate == self._candidate else None
        return None


@dataclass(frozen=True)
class QualifiedChecker:
    """A checker whose verdicts count only while they come from the model that passed."""

    checker: Checker
    chat: "ChatCompletions"
    qualification: Qualification

    def check(self, review: Review) -> Verdicts:
        verdicts = self.checker.check(review)
        self.qualification.require_the_same_model(self.chat.served)
        return verdicts
