"""The saved sign-in, in Google's authorized-user JSON."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from draftd.errors import SetupError
from draftd.findings import Finding, Severity
from draftd.providers.network import require_secure_url

TOKEN_NAME = "gmail-token.json"
_LIFE_IN_TESTING = timedelta(days=7)
_PUBLISH = (
    "publish the app or make it Internal at https://console.cloud.google.com/auth/audience, "
    "then run `draftd auth`"
)


class Client(BaseModel):
    """The owner's own OAuth client."""

    client_id: str = Field(min_length=1)
    client_secret: str = Field(repr=False)
    token_uri: Annotated[str, AfterValidator(require_secure_url)] = (
        "https://oauth2.googleapis.com/token"
    )
    auth_uri: Annotated[str, AfterValidator(require_secure_url)] = (
        "https://accounts.google.com/o/oauth2/auth"
    )


class Token(Client):
    type: Literal["authorized_user"] = "authorized_user"
    refresh_token: str = Field(min_length=1, repr=False)
    token: str | None = Field(default=None, repr=False)
    """An access token. Once Gmail turns it down, a new one is fetched and kept in memory."""
    scopes: list[str] | str | None = None
    signed_in_at: AwareDatetime | None = None
    refresh_token_expiry: AwareDatetime | None = None

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            token = cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
            modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        except FileNotFoundError:
            problem = f"There is no Gmail sign-in at {path}"
        except OSError as error:
            problem = f"{path} cannot be read ({error.strerror})"
        except (ValidationError, UnicodeDecodeError):
            problem = f"{path} is not Google's authorized-user JSON with an HTTPS token_uri"
        else:
            return token.model_copy(update={"signed_in_at": token.signed_in_at or modified})
        raise SetupError(problem, remedy="run `draftd auth`")

    def dump(self) -> str:
        return self.model_dump_json(indent=2, exclude_none=True)

    @property
    def can_place_reports(self) -> bool:
        granted = str(self.scopes)
        return "gmail.readonly" not in granted or bool(
            re.search(r"gmail\.(insert|modify)", granted)
        )

    def warning(self, now: datetime) -> Finding | None:
        """Warn that the sign-in may expire, until it has outlived the week of an app in Testing."""
        if end := self.refresh_token_expiry:
            text = f"Google ends it on {end:%Y-%m-%d}, as it does after seven days in Testing"
        elif self.signed_in_at and now < (end := self.signed_in_at + _LIFE_IN_TESTING):
            text = f"If your OAuth app is still in Testing, it ends in seven days ({end:%Y-%m-%d})"
        else:
            return None
        return Finding("sign-in", f"{text}; {_PUBLISH}.", Severity.WARNING)
