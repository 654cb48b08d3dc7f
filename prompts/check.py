"""The answer to check.md. Sentences are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field

Finding = Literal["supported", "no_fact", "unsupported", "promise"]


class Verdict(BaseModel):
    sentence: int = Field(description="The sentence's number.")
    reason: str = Field(description="A few words: what the evidence lacks, or else empty.")
    finding: Finding
    leans_on: int | None = Field(
        description="The number of an earlier sentence without which this one would mislead or "
        "make no sense, if any."
    )
    contradicted_by: int | None = Field(
        description="The number of one of its rivals that cannot be true along with it, if any."
    )
    answers: list[int] = Field(
        description="The questions that it gives all or part of the answer to."
    )

    @property
    def objects(self) -> bool:
        return self.finding in ("unsupported", "promise")


class Verdicts(BaseModel):
    verdicts: list[Verdict]
