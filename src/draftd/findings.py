"""What a check of the set-up found."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    """Unless all is well, it ends with the remedy."""
    severity: Severity = Severity.OK
