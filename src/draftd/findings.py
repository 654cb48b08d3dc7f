"""What a check of the set-up found."""

from dataclasses import dataclass
from enum import StrEnum


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    """Unless all is well, it ends with the remedy."""
    grade: Grade = Grade.OK
