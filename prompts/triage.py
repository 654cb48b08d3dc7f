"""The answer to triage.md."""

from typing import Literal

from pydantic import BaseModel, Field

Category = Literal["urgent", "prospect", "noise", "other"]


class Question(BaseModel):
    text: str = Field(description="One thing that they want, worded so that it stands alone.")
    search_terms: list[str] = Field(
        description="Words that the docs would use for it.", json_schema_extra={"maxItems": 10}
    )
    sections: list[str] = Field(
        default_factory=list,
        description="Where in the docs' outline to read.",
        json_schema_extra={"maxItems": 3},
    )


class Wish(BaseModel):
    start: str = Field(description="YYYY-MM-DDTHH:MM, on their own clock.")
    end: str = Field(description="The same, for the end of a period. Empty for an exact time.")


class Call(BaseModel):
    wishes: list[Wish] = Field(description="When it suits them.", json_schema_extra={"maxItems": 6})
    time_zone: str = Field(description='Such as "America/New_York", or empty if they give none.')


class Triage(BaseModel):
    reason: str = Field(description="One short sentence for the owner: why this category.")
    category: Category
    pressing: bool = Field(description="Something is broken, it is billing, or they want a human.")
    reports_a_bug: bool = Field(description="The product fails or misbehaves for them.")
    needs_owner: bool = Field(description="Only the owner can settle it, whatever the docs say.")
    asks_to_stop: bool = Field(description="They ask not to be written to again.")
    turns_on_attachment: bool = Field(description="It cannot be understood without an attachment.")
    language: str = Field(description="The ISO 639-1 code of the language that they wrote in.")
    questions: list[Question] = Field(json_schema_extra={"maxItems": 9})
    their_case: list[str] = Field(
        default_factory=list,
        description="The facts of their own situation.",
        json_schema_extra={"maxItems": 8},
    )
    not_theirs: list[str] = Field(
        default_factory=list,
        description="The first words of each stretch of `text` that someone else added.",
        json_schema_extra={"maxItems": 12},
    )
    call: Call | None = Field(default=None, description="Only if they want to arrange a call.")

    @property
    def language_code(self) -> str:
        """Models also write "en-GB" and "English"."""
        return self.language[:2].lower()

    @property
    def in_english(self) -> bool:
        return self.language_code == "en"
