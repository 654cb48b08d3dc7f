"""The answer to write.md. Questions and passages are numbered from 1."""

from typing import Literal

from pydantic import BaseModel, Field

Style = Literal["prose", "steps", "bullets"]


class Quote(BaseModel):
    passage: int = Field(description="The passage's number.")
    text: str = Field(description="Copied from that passage, letter for letter.")


class Sentence(BaseModel):
    # The quotes come first, so that a model writes the sentence from them and not the reverse.
    quotes: list[Quote] = Field(
        description="What it rests on. Empty for mere courtesy.", json_schema_extra={"maxItems": 4}
    )
    text: str = Field(description="Plain text, without a list marker.")
    question: int | None = Field(description="The number of the question that it answers, if any.")


class Paragraph(BaseModel):
    style: Style = Field(description="In steps and bullets, each sentence is one item.")
    sentences: list[Sentence] = Field(json_schema_extra={"maxItems": 12})


class Reply(BaseModel):
    greeting: str
    paragraphs: list[Paragraph] = Field(description="Empty if there is nothing useful to say.")
    closing: str = Field(description="The words before the signature, without a name.")
    open_questions: list[int] = Field(description="Questions that are not answered in full.")
