"""The answer to triage.md."""

from typing import Literal

from pydantic import BaseModel, Field

Category = Literal["urgent", "prospect", "noise", "other"]


class Question(BaseModel):
    text: str = Field(description="One thing that they want, worded so that it stands alone.")
    search_terms: list[str] = Field(description="Words that the docs would use for it.")


class Triage(BaseModel):
    reason: str = Field(description="One short sentence for the owner: why this category.")
    category: Category
    pressing: bool = Field(description="Something is broken, it is billing, or they want a human.")
    needs_owner: bool = Field(description="Only the owner can settle it, whatever the docs say.")
    turns_on_attachment: bool = Field(description="It cannot be understood without an attachment.")
    language: str = Field(description="The ISO 639-1 code of the language that they wrote in.")
    questions: list[Question]

    @property
    def in_english(self) -> bool:
        return self.language.lower().startswith("en")
