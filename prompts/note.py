"""The answer to note.md."""

from typing import Literal

from pydantic import BaseModel, Field

NoteAction = Literal[
    "reply",
    "done",
    "snooze",
    "ignore",
    "noise",
    "urgent",
    "prospect",
    "lead",
    "won",
    "lost",
    "why",
    "status",
    "help",
    "unclear",
]


class NoteMeaning(BaseModel):
    action: NoteAction
    entries: list[int] = Field(description="The numbers in `waiting` that it is about.")
    day: str = Field(description="For snooze, the day to come back, as YYYY-MM-DD. Else empty.")
    question: str = Field(description="For unclear, one short question to the founder. Else empty.")


AS_AN_INSTRUCTION = NoteMeaning(action="reply", entries=[], day="", question="")
"""What free words count as where no capable model can read them."""
