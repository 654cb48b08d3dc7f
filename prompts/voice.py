"""The answer to voice.md."""

from pydantic import BaseModel, Field


class StyleAnswer(BaseModel):
    language: str = Field(description="Its ISO 639-1 code.")
    greeting: str
    closing: str
    length: str
    formality: str
    habits: list[str] = Field(json_schema_extra={"maxItems": 8})
    phrases: list[str] = Field(json_schema_extra={"maxItems": 8})


class Styles(BaseModel):
    guides: list[StyleAnswer] = Field(json_schema_extra={"maxItems": 6})
