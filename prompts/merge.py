"""The answer to merge.md. Statements and passages are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field


class Group(BaseModel):
    members: list[int] = Field(description="The statements on one matter.")
    outdated: list[int] = Field(description="The members that a later one contradicts.")
    question: str
    answer: str
    docs: Literal["silent", "say_the_same", "disagree"]
    passage: int | None = Field(description="The passage that disagrees, if one does.")


class Groups(BaseModel):
    groups: list[Group]
