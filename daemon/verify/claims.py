"""A claim that a caller submits to the verifier, with or without its evidence."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, model_validator

from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.daemon.verify.text import verify_text
from draftd.providers.evidence.docs.prose import as_prose
from draftd.providers.evidence.quotes import one_line
from draftd.providers.evidence.source import Passage

MAX_CHARACTERS = 20_000
_PASSES_BECAUSE = {
    "supported": "it follows from its source",
    "common_knowledge": "it is common knowledge",
    "holding": "it only promises to come back",
}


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
        findings = {ruling.finding for ruling in self.rulings}
        passed = (reason for finding, reason in _PASSES_BECAUSE.items() if finding in findings)
        return next(filter(None, objections), None) or next(passed, "it states no fact")


class PutClaim(BaseModel):
    claim: Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_has_words)]
    evidence: Annotated[str, Field(max_length=MAX_CHARACTERS)] | None = None
    """The text to check the claim against. Without it, the docs are searched."""

    @model_validator(mode="before")
    @classmethod
    def _reject_misspelt_evidence(cls, given: dict[str, object]) -> dict[str, object]:
        """Reject a misspelt "evidence": ignored like other keys, it would change the verdict."""
        if "evidence" not in given and (meant := get_close_matches("evidence", given, 1, 0.8)):
            raise ValueError(f'"{meant[0]}" is an unknown key; write "evidence"')
        return given

    def verified(self, verifier: Verifier) -> Result:
        given = None if self.evidence is None else Passage(as_prose(self.evidence), "evidence", "")
        return Result(verify_text(self.claim, verifier, given))
