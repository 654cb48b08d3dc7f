"""The answer to grade.md."""

from typing import Literal

from pydantic import BaseModel, Field

Readiness = Literal["ready", "edit", "rewrite"]


class Grade(BaseModel):
    reason: str = Field(description="One sentence: what the founder would change, if anything.")
    untrue: list[str] = Field(description="Statements that the passages do not bear out.")
    promises: list[str] = Field(description="Commitments that the founder never agreed to.")
    grade: Readiness
