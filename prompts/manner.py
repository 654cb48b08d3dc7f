"""The answer to manner.md."""

from pydantic import BaseModel, Field


class MannerReview(BaseModel):
    more_than_manner: list[int] = Field(description="The numbers of those lines.")
