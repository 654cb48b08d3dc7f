"""The answer to write.md and follow_up.md. Questions, passages and reports are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field

Style = Literal["prose", "steps", "bullets", "code"]


class Argument(BaseModel):
    name: str
    value: str = Field(description="Text as it stands; anything else as JSON.")


class LookUp(BaseModel):
    tool: str = Field(description="The name of one of the tools.")
    arguments: list[Argument] = Field(json_schema_extra={"maxItems": 6})


class Quote(BaseModel):
    passage: int = Field(description="The passage's number.")
    text: str = Field(description="Copied from that passage, letter for letter.")


class Derived(BaseModel):
    figure: str = Field(description="As the sentence has it.")
    working: str = Field(description="The arithmetic, or else a few words on where it comes from.")


class Sentence(BaseModel):
    # The quotes come first, so that a model writes the sentence from them and not the reverse.
    quotes: list[Quote] = Field(description="What it rests on.", json_schema_extra={"maxItems": 4})
    text: str = Field(description="Plain text, without a list marker.")
    question: int | None = Field(description="The question that it deals with, if any.")
    derived: list[Derived] = Field(
        default_factory=list,
        description="Its figures that stand in none of its passages.",
        json_schema_extra={"maxItems": 6},
    )


class Paragraph(BaseModel):
    style: Style = Field(
        description="In steps and bullets, each sentence is one item. In code, it is a whole "
        "command or piece of config, and may have several lines."
    )
    sentences: list[Sentence] = Field(json_schema_extra={"maxItems": 12})


class Conflict(BaseModel):
    one: Quote
    other: Quote


class Fallback(BaseModel):
    question: int
    text: str = Field(description="A holding sentence that names the question.")


class WriterAnswer(BaseModel, title="Reply"):
    look_ups: list[LookUp] = Field(
        description="What you need before you can reply. Empty if you reply now.",
        json_schema_extra={"maxItems": 6},
    )
    greeting: str
    paragraphs: list[Paragraph] = Field(description="Empty if there are look-ups.")
    closing: str = Field(description="The words before the signature, without a name.")
    open_questions: list[int] = Field(
        description="Questions that are left to the founder, in whole or in part."
    )
    subject: str | None = Field(default=None, description="Only for a follow-up.")
    conflicts: list[Conflict] = Field(
        default_factory=list,
        description="Passages that disagree on the very point that was asked.",
        json_schema_extra={"maxItems": 3},
    )
    matching_reports: list[int] = Field(
        default_factory=list,
        description="The error reports that are the very error that the person met.",
        json_schema_extra={"maxItems": 6},
    )
    fallbacks: list[Fallback] = Field(
        default_factory=list,
        description="Only in a second attempt.",
        json_schema_extra={"maxItems": 8},
    )
