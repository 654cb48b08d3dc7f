"""The answer to attachment.md."""

from pydantic import BaseModel, Field


class AttachmentReading(BaseModel):
    is_decoration: bool
    is_legible: bool
    text: str = Field(description="Its words that matter, letter for letter.")
    shows: str = Field(description="What it is, and what can be seen in it.")
