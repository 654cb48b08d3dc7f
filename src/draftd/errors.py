"""The faults that draftd expects. Their class says whose fault it is, and so what happens next."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class DraftdError(Exception):
    """A fault worded for the owner: what went wrong and what to do, in one sentence."""

    def __init__(self, problem: str, *, remedy: str) -> None:
        super().__init__(f"{problem}; {remedy}.")
        self.problem = problem
        self.remedy = remedy


class SetupError(DraftdError):
    """A fault that only the owner can mend: a setting, a secret, a folder. draftd stops."""


class Outage(DraftdError):
    """The mailbox or the model is away. No message is to blame, so the mail waits."""


class TooSlow(Outage):
    """The model took the request, and did not answer in time."""


class MessageFault(DraftdError):
    """One message could not be handled. It is tried again, and blocks no other."""


class Unanswerable(MessageFault):
    """A fault that another attempt would only repeat, so the message goes to the owner now."""


def to_user_error(error: Exception) -> DraftdError:
    """Return any error as one that the owner may be shown."""
    if isinstance(error, DraftdError):
        return error
    # Only its kind and place are told, since the error's own words may hold a mail.
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}:{place.lineno}"
    return DraftdError(
        f"A fault in draftd ({type(error).__name__} at {where})", remedy="please report it"
    )


def message_fault_text(error: Exception) -> str:
    """Word an error that costs only one message. Raise one that concerns them all."""
    if isinstance(error, DraftdError) and not isinstance(error, MessageFault):
        raise error
    return str(to_user_error(error))


@contextmanager
def unless_refused(doing: str) -> Iterator[list[MessageFault]]:
    """Log a `MessageFault` and go on. The list that is yielded then holds the fault."""
    refusals: list[MessageFault] = []
    try:
        yield refusals
    except MessageFault as fault:
        logging.getLogger(__name__).warning("Could not %s: %s", doing, fault)
        refusals.append(fault)
