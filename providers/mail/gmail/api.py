"""Calls the Gmail API: within the quota, with retries where they are safe, and typed."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from google.auth.exceptions import RefreshError, TransportError
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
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
from draftd.providers.mail.gmail.resources import Draft, GmailMessage, Listing, Resource
from draftd.providers.mail.gmail.token import Token
from draftd.providers.mail.gmail.transport import ALLOWED, Transport

R = TypeVar("R", bound=Resource)

_ATTEMPTS = 5
_LONGEST_WAIT_SECONDS = 64
_RAW_UNITS = 60
_PAGE_SIZE = 500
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
        self._transport = Transport(token.credentials(), base_url)
        self._paused_until = quota.clock()
        self._resource = cache(self._build)

    def call(self, method: str, answer: type[R], **parameters: Any) -> R:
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
            return answer.model_validate_json(retrying(self._execute, method, parameters) or "{}")
        except ValidationError:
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
        get = partial(self.call, "messages.get", GmailMessage, format=form, **parameters)
        try:
            return get(id=message_id)
        except faults.NotFound:
            return None
        except faults.Throttled:
            raise
        except faults.Transient as fault:
            # As an outage, one message that Gmail cannot serve would hold up all the others.
            others = [ref for ref in islice(self.message_ids("INBOX"), 2) if ref != message_id]
            if not others:
                raise
            get(id=others[0])
            raise MessageFault(
                "Gmail hands over other mail, but not this one", remedy="look at it in Gmail"
            ) from fault

    def close(self) -> None:
        self._transport.close()

    def _execute(self, method: str, parameters: dict[str, Any]) -> bytes:
        resource, _, name = method.rpartition(".")
        request = getattr(self._resource(resource), name)(userId="me", **parameters)
        request.postproc = lambda _, content: content  # parsing twice triples a large mail
        self.quota.spend(_RAW_UNITS if parameters.get("format") == "raw" else ALLOWED[method].units)
        try:
            content: bytes = request.execute()
        except HttpError as error:
            raise faults.from_http_error(error) from None
        except RefreshError as error:
            raise faults.from_refresh_error(error) from None
        except (RequestException, TransportError) as error:
            raise faults.Transient(
                f"Gmail cannot be reached ({type(error).__name__})",
                remedy="the mail waits, but if this lasts, check the network",
            ) from None
        return content

    def _build(self, path: str) -> Any:
        if path:
            parent, _, name = path.rpartition(".")
            return getattr(self._resource(parent), name)()
        return build(
            "gmail",
            "v1",
            http=self._transport,
            static_discovery=True,
            cache_discovery=False,
            client_options={"api_endpoint": self._transport.endpoint},
        ).users()


def _may_retry(method: str, fault: BaseException) -> bool:
    retried = _RETRIED_ERRORS.get(method, (faults.Transient,))
    return isinstance(fault, retried) and _retry_after(fault) <= _LONGEST_WAIT_SECONDS


def _retry_after(fault: BaseException | None) -> int:
    return fault.retry_after if isinstance(fault, faults.Transient) else 0


def _backoff(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    return max(wait_exponential_jitter()(state), _retry_after(fault))
