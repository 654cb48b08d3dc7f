"""The answer to promise.md."""

from pydantic import BaseModel, Field


class PromiseReading(BaseModel):
    keeps_earlier: bool = Field(description="The reply delivers what `earlier_promise` promised.")
    promise: str = Field(
        description="The sentence that promises something, word for word, or empty."
    )
    day: str = Field(description="The day that it names, as YYYY-MM-DD, or empty.")
    is_about_questions: bool = Field(description="It promises to answer one of `open_questions`.")
