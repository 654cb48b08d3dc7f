"""The answer to lead.md."""

from pydantic import BaseModel, Field


class SortedNote(BaseModel):
    number: int
    shareable: list[str] = Field(description="The parts that the lead may read, word for word.")
    topic: str = Field(description="What to search the docs for. May be empty.")


class LeadReview(BaseModel):
    asks_to_stop: bool = Field(description="Their mail asks not to be written to again.")
    notes_forbid_mail: bool = Field(description="The founder's notes say not to write to them.")
    notes: list[SortedNote]
