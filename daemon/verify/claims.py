"""A claim that is put to the verifier from outside, with or without its evidence."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from draftd.daemon.verify.quotes import one_line
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.daemon.verify.text import unwrapped, verify_text
from draftd.providers.evidence.source import Passage

MAX_CHARACTERS = 20_000


def _has_words(text: str) -> str:
    if not one_line(text):
        raise ValueError("it is empty")
    return text


@dataclass(frozen=True)
class Result:
    rulings: list[Ruling]

    @property
    def supported(self) -> bool:
        return not any(ruling.objection for ruling in self.rulings)

    @property
    def reason(self) -> str:
        objections = (ruling.objection for ruling in self.rulings)
        is_a_fact = any(ruling.is_a_fact for ruling in self.rulings)
        otherwise = "it follows from its source" if is_a_fact else "it states no fact"
        return next(filter(None, objections), otherwise)


class PutClaim(BaseModel):
    claim: Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_has_words)]
    evidence: Annotated[str, Field(max_length=MAX_CHARACTERS)] | None = None
    """Without it, the docs are searched."""

    def verified(self, verifier: Verifier) -> Result:
        given = None if self.evidence is None else Passage(unwrapped(self.evidence), "evidence", "")
        return Result(verify_text(self.claim, verifier, given))
