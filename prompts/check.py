"""The answer to check.md. Sentences, questions, passages and rivals are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field

Finding = Literal["supported", "common_knowledge", "no_fact", "holding", "unsupported", "promise"]


class Verdict(BaseModel):
    sentence: int = Field(description="The sentence's number.")
    reason: str = Field(description="If it fails, what is wrong with it. Otherwise empty.")
    finding: Finding
    leans_on: int | None = Field(
        description="The number of another sentence without which this one would mislead or "
        "make no sense, if any."
    )
    contradicted_by: int | None = Field(
        description="The number of one of its rivals that cannot be true along with it, if any."
    )
    answers: list[int] = Field(description="The questions that it deals with.")
    rests_on: list[int] = Field(
        default_factory=list,
        description="Only for a sentence with candidates: those that support it.",
    )

    @property
    def objects(self) -> bool:
        return self.finding in ("unsupported", "promise")


class Verdicts(BaseModel):
    verdicts: list[Verdict]
    omitted: list[str] = Field(
        default_factory=list,
        description="Only if there is an instruction: its parts that the reply leaves out.",
    )

    @property
    def by_sentence(self) -> dict[int, Verdict]:
        """Return the verdicts by sentence. Of two on one sentence, the harsher counts."""
        return {each.sentence: each for each in sorted(self.verdicts, key=lambda v: v.objects)}
