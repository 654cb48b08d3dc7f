"""Calls the Gmail API: within the quota, with retries where they are safe, and typed."""

import binascii
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError
from requests import RequestException
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential_jitter,
)

from draftd.errors import MessageFault, Outage
from draftd.providers.mail.gmail import faults
from draftd.providers.mail.gmail.download import Reduction, read_message
from draftd.providers.mail.gmail.resources import Draft, GmailMessage, Listing, Resource
from draftd.providers.mail.gmail.token import Token
from draftd.providers.mail.gmail.transport import ALLOWED, Transport

R = TypeVar("R", bound=Resource)

_ATTEMPTS = 5
_LONGEST_WAIT_SECONDS = 64
_RAW_UNITS = 60
_PAGE_SIZE = 500
_CHUNK_BYTES = 64 * 1024
# A second create could be a second draft, and a later delete could hit a reply sent meanwhile.
_RETRIED_ERRORS = {
    "drafts.create": (faults.Throttled,),
    "messages.insert": (faults.Throttled,),
    "drafts.delete": (),
}
# Gmail allows a user 6,000. The rest is left for the resident process and for commands.
_UNITS_A_MINUTE = 5_000
_MINUTE = 60


class Quota:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.clock = clock
        self.sleep = sleep
        self._spent: deque[tuple[float, int]] = deque()
        self._total = 0

    def wait_for(self, units: int) -> None:
        while self._total + units > _UNITS_A_MINUTE:
            at, oldest = self._spent.popleft()
            self._total -= oldest
            self.sleep(max(0, at + _MINUTE - self.clock()))

    def spend(self, units: int) -> None:
        self.wait_for(units)
        self._spent.append((self.clock(), units))
        self._total += units


class GmailApi:
    def __init__(self, token: Token, base_url: str, quota: Quota) -> None:
        self.quota = quota
        self._transport = Transport(token, base_url)
        self._paused_until = quota.clock()

    def call(self, method: str, answer: type[R], **parameters: Any) -> R:
        return self._call(method, partial(_whole, answer), **parameters)

    def _call(self, method: str, read: Callable[[Iterator[bytes]], R], **parameters: Any) -> R:
        if self.quota.clock() < self._paused_until:
            raise Outage("Gmail has asked for a long pause", remedy="the mail waits")
        retrying = Retrying(
            retry=retry_if_exception(partial(_may_retry, method)),
            wait=_backoff,
            stop=stop_after_attempt(_ATTEMPTS),
            sleep=self.quota.sleep,
            reraise=True,
        )
        try:
            return retrying(lambda: self._execute(method, parameters, read))
        except (ValidationError, binascii.Error):
            raise faults.not_gmail() from None
        except faults.Transient as fault:
            self._paused_until = self.quota.clock() + fault.retry_after
            raise

    def pages(self, method: str, **parameters: Any) -> Iterator[Listing]:
        page = Listing()
        while True:
            page = self.call(
                method, Listing, maxResults=_PAGE_SIZE, pageToken=page.next_page_token, **parameters
            )
            yield page
            if not page.next_page_token:
                return

    def message_ids(self, label_id: str | None, query: str | None = None) -> Iterator[str]:
        """Yield the ids of the messages that match a label and a query, newest first."""
        for page in self.pages("messages.list", labelIds=label_id and [label_id], q=query):
            yield from (message.id for message in page.messages)

    def drafts(self, query: str | None = None) -> Iterator[Draft]:
        for page in self.pages("drafts.list", q=query):
            yield from page.drafts

    def message(self, message_id: str, form: str, **parameters: Any) -> GmailMessage | None:
        return self._get(message_id, partial(_whole, GmailMessage), format=form, **parameters)

    def download(self, message_id: str, reduce: Reduction) -> GmailMessage | None:
        """Return a message with as much of its MIME as `reduce` keeps. A retry calls that anew."""
        return self._get(message_id, partial(read_message, reduce), format="raw")

    def _get(
        self, message_id: str, read: Callable[[Iterator[bytes]], GmailMessage], **parameters: Any
    ) -> GmailMessage | None:
        try:
            return self._call("messages.get", read, id=message_id, **parameters)
        except faults.NotFound:
            return None
        except faults.Throttled:
            raise
        except faults.Transient as fault:
            # As an outage, one message that Gmail cannot serve would hold up all the others.
            others = [ref for ref in islice(self.message_ids("INBOX"), 2) if ref != message_id]
            if not others:
                raise
            self._call("messages.get", _discard, id=others[0], **parameters)
            raise MessageFault(
                "Gmail hands over other mail, but not this one", remedy="look at it in Gmail"
            ) from fault

    def close(self) -> None:
        self._transport.close()

    def _execute(
        self, method: str, parameters: dict[str, Any], read: Callable[[Iterator[bytes]], R]
    ) -> R:
        self.quota.spend(_RAW_UNITS if parameters.get("format") == "raw" else ALLOWED[method].units)
        try:
            with self._transport.call(ALLOWED[method], parameters) as answer:
                if answer.status_code >= HTTPStatus.MULTIPLE_CHOICES:
                    raise faults.from_http_error(answer)
                return read(answer.iter_content(_CHUNK_BYTES))
        except RequestException as error:
            raise faults.Transient(
                f"Gmail cannot be reached ({type(error).__name__})",
                remedy="the mail waits, but if this lasts, check the network",
            ) from None


def _whole(answer: type[R], chunks: Iterator[bytes]) -> R:
    return answer.model_validate_json(b"".join(chunks) or "{}")


def _discard(chunks: Iterator[bytes]) -> Resource:
    deque(chunks, maxlen=0)
    return Resource()


def _may_retry(method: str, fault: BaseException) -> bool:
    retried = _RETRIED_ERRORS.get(method, (faults.Transient,))
    return isinstance(fault, retried) and _retry_after(fault) <= _LONGEST_WAIT_SECONDS


def _retry_after(fault: BaseException | None) -> int:
    return fault.retry_after if isinstance(fault, faults.Transient) else 0


def _backoff(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    return max(wait_exponential_jitter()(state), _retry_after(fault))
