"""The answer to check.md. Sentences are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field


class Verdict(BaseModel):
    sentence: int = Field(description="The sentence's number.")
    reason: str = Field(description="A few words: what the evidence lacks, or else empty.")
    finding: Literal["supported", "no_fact", "unsupported", "promise"]
    leans_on: int | None = Field(
        description="The number of an earlier sentence without which this one would mislead or "
        "make no sense, if any."
    )


class Verdicts(BaseModel):
    verdicts: list[Verdict]
