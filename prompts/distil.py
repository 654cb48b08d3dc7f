"""The answer to distil.md."""

from typing import Literal

from pydantic import BaseModel, Field


class Statement(BaseModel):
    exchange: int = Field(description="The exchange's number.")
    quote: str = Field(description="Words of its reply, letter for letter.")
    scope: Literal["everyone", "this_person"]
    question: str
    answer: str


class Statements(BaseModel):
    statements: list[Statement]
