"""Turns Google's errors into draftd's, and tells the transient from the permanent."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

from pydantic import AliasPath, BaseModel, Field, ValidationError
from requests import Response

from draftd.errors import Outage, SetupError

_THROTTLED = {"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded"}
_PASSING_AT_SIGN_IN = {"internal_failure", "server_error", "temporarily_unavailable"}
_SETUP_ERRORS = {
    "insufficientPermissions": (
        "The Gmail sign-in lacks a permission that draftd needs",
        "run `draftd auth` and tick every box, or if you have, `draftd auth --broad-scope`",
    ),
    "accessNotConfigured": (
        "The Gmail API is switched off in your Cloud project",
        "enable it at https://console.cloud.google.com/apis/library/gmail.googleapis.com",
    ),
    "domainPolicy": (
        "Your Workspace forbids this app to use Gmail",
        "ask its admin to trust the OAuth client, under Security > API controls",
    ),
}


class Transient(Outage):
    """A failure that is worth a retry, though the request may have been carried out."""

    def __init__(self, problem: str, *, remedy: str, retry_after: int = 0) -> None:
        super().__init__(problem, remedy=remedy)
        self.retry_after = retry_after


class Throttled(Transient):
    """A refusal by the rate limit, so the request is known not to have been carried out."""


class Rejected(Outage):
    """A refusal of the request itself. A caller that asked about one message narrows it to that."""


class NotFound(Rejected):
    """The message, draft or history does not exist."""


class _ErrorBody(BaseModel):
    reason: str = Field("", validation_alias=AliasPath("error", "errors", 0, "reason"))


class _OAuthErrorBody(BaseModel):
    error: str
    error_description: str = ""


def from_http_error(error: Response) -> Outage | SetupError:
    """Classify an HTTP error. Google's text is left out: it can echo an address or a subject."""
    status, wait = error.status_code, _retry_after_seconds(error)
    try:
        reason = _ErrorBody.model_validate_json(error.content).reason
    except ValidationError:
        reason = None  # a gateway's or a firewall's page, whose 404 says nothing of any mail
    if status == 429 or reason in _THROTTLED:
        return Throttled("Gmail asks for a pause", remedy="the mail waits", retry_after=wait)
    if status >= 500 or status == 408:
        return Transient(f"Gmail failed ({status})", remedy="the mail waits", retry_after=wait)
    if reason is None:
        return not_gmail()
    if reason == "failedPrecondition":
        remedy = "the mail waits, but if this lasts, check that the account has Gmail"
        return Transient("Gmail will not serve this account", remedy=remedy)
    if reason in _SETUP_ERRORS:
        problem, remedy = _SETUP_ERRORS[reason]
        return SetupError(problem, remedy=remedy)
    if status == 401:
        return SetupError("Gmail does not accept the sign-in", remedy="run `draftd auth`")
    kind = {400: Rejected, 404: NotFound, 409: Rejected}.get(status, Outage)
    return kind(f"Gmail refused a request ({status} {reason})", remedy="run `draftd doctor`")


def _retry_after_seconds(error: Response) -> int:
    """Return the wait that Gmail asks for, mostly in its message and not in Retry-After."""
    if (asked := error.headers.get("retry-after", "")).isdecimal():
        return int(asked)
    with suppress(ValueError, TypeError):
        if named := re.search(rb"Retry after ([\dT:.-]+Z)", error.content):
            now = parsedate_to_datetime(error.headers.get("date", ""))
            return max(0, (datetime.fromisoformat(named[1].decode()) - now) // timedelta(seconds=1))
    return 0


def from_refresh_error(error: Response) -> Outage | SetupError:
    try:
        body = _OAuthErrorBody.model_validate_json(error.content)
    except ValidationError:
        return sign_in_unavailable()
    code, is_busy = body.error, error.status_code >= 500 or error.status_code in (408, 429)
    if is_busy or _PASSING_AT_SIGN_IN & {code, body.error_description}:
        return sign_in_unavailable()
    if code == "invalid_grant":
        return SetupError(
            "The Gmail sign-in was revoked or has expired",
            remedy="run `draftd auth` (an OAuth app left in Testing loses it every seven days)",
        )
    return SetupError(
        f"Google no longer accepts your OAuth client ({code})",
        remedy="make a new one, and run `draftd auth --client FILE`",
    )


def sign_in_unavailable() -> Transient:
    return Transient("Google's sign-in is unavailable", remedy="the mail waits")


def not_gmail() -> Outage:
    return Outage(
        "The answer did not come from Gmail", remedy="check mailbox.base_url and the network"
    )
