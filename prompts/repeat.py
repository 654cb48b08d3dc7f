"""The answer to repeat.md."""

from pydantic import BaseModel, Field


class Repeat(BaseModel):
    already_answered: bool = Field(description="The earlier mail answers every question.")
