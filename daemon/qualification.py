"""Remembers whether the `openai` engine's model has passed the exam for checking its own drafts."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from draftd.daemon.config.save import save_text
from draftd.daemon.config.schema import Model
from draftd.errors import Outage
from draftd.prompts.check import Verdicts
from draftd.providers.engines.engine import Checker, Review
from draftd.providers.engines.exam import Result, exam_version, sit
from draftd.providers.engines.prompted import Founder, PromptedEngine

if TYPE_CHECKING:
    from draftd.providers.engines.openai import ChatCompletions

FILE_NAME = "exam.json"
_EXAMINER = Founder("Robin Vale", "Tenon: job sheets for joiners")


class _Record(BaseModel):
    candidate: tuple[str, str, str]
    """The server, the name that is asked for, and the version of the exam."""
    served: str | None
    """The server's own name for the model that answered."""
    result: Result


@dataclass(frozen=True)
class Qualification:
    model: Model
    chat: "ChatCompletions"
    folder: Path

    def result(self) -> Result:
        """Return the remembered result, or else examine the model now."""
        record = self._record()
        return record.result if record else self.examine()

    def examine(self) -> Result:
        result = sit(PromptedEngine(self.chat, _EXAMINER))
        record = _Record(candidate=self._candidate, served=self.chat.served, result=result)
        save_text(self.folder / FILE_NAME, record.model_dump_json(), private=True)
        return result

    def require_the_same_model(self, served: str | None) -> None:
        """A server such as llama.cpp answers to any name, with whatever model it has loaded."""
        record = self._record()
        if record and record.served != served:
            (self.folder / FILE_NAME).unlink(missing_ok=True)
        if not record or record.served != served:
            raise Outage(
                f"{self.model.url} now serves another model than the one that passed the exam",
                remedy="the mail waits until the next pass has examined it",
            )

    @property
    def _candidate(self) -> tuple[str, str, str]:
        return self.model.url, self.model.asked_for, exam_version()

    def _record(self) -> _Record | None:
        with suppress(OSError, ValidationError):
            record = _Record.model_validate_json((self.folder / FILE_NAME).read_bytes())
            return record if record.candidate == self._candidate else None
        return None


@dataclass(frozen=True)
class QualifiedChecker:
    """Its verdicts count only while they come from the model that passed."""

    checker: Checker
    chat: "ChatCompletions"
    qualification: Qualification

    def check(self, review: Review) -> Verdicts:
        verdicts = self.checker.check(review)
        self.qualification.require_the_same_model(self.chat.served)
        return verdicts
