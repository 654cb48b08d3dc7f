"""The faults that draftd expects. Their class says whose fault it is, and so what happens next."""

import traceback
from pathlib import Path


class DraftdError(Exception):
    """A fault worded for the owner: what went wrong and what to do, in one sentence."""

    def __init__(self, problem: str, *, remedy: str) -> None:
        super().__init__(f"{problem}; {remedy}.")
        self.problem = problem
        self.remedy = remedy


class SetupError(DraftdError):
    """Only the owner can mend it: a setting, a secret, a folder. draftd stops."""


class Outage(DraftdError):
    """The mailbox or the model is away. No message is to blame, so the mail waits."""


class TooSlow(Outage):
    """The model took the request, and did not answer in time."""


class MessageFault(DraftdError):
    """One message could not be handled. It is tried again, and blocks no other."""


class Unanswerable(MessageFault):
    """A fault that another attempt would only repeat, so the message goes to the owner now."""


def worded(error: Exception) -> DraftdError:
    """Return any error as one that the owner may be shown."""
    return error if isinstance(error, DraftdError) else as_a_bug(error)


def as_a_bug(error: Exception) -> DraftdError:
    """Only the kind and the place are told: the error's own words may hold a mail."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}:{place.lineno}"
    return DraftdError(
        f"A fault in draftd ({type(error).__name__} at {where})", remedy="please report it"
    )
