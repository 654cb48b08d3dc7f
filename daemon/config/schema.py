"""The schema of draftd.toml: each setting, its default and what it does."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from draftd.daemon.reading.types import Identity

_IMAP_FIRST_RUN_DAYS = 3


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's raises on an unknown user)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _address(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9.!#$%&'*+/=?^_`{|}~-]+@[\w-]+(\.[\w-]+)*", value):
        raise ValueError('give one bare address, such as "sam@acme.example"')
    local, domain = value.split("@")
    return f"{local}@{domain.encode('idna').decode()}"


def _pattern(value: str) -> str:
    if not re.fullmatch(r"[^@\s<>,;]+@[^@\s<>,;]+", value):
        raise ValueError('give one address, or a pattern such as "*@bank.example"')
    return value


def _host(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", value):
        raise ValueError('give the name alone, such as "imap.fastmail.com"')
    return value


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+\S*", value):
        raise ValueError("give an address that starts with https://")
    return value


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


Lowered = BeforeValidator(_lower)
OneOrMore = BeforeValidator(_as_list)
Address = Annotated[str, Lowered, AfterValidator(_address)]
Patterns = Annotated[tuple[Annotated[str, Lowered, AfterValidator(_pattern)], ...], OneOrMore]
LocalPath = Annotated[Path, AfterValidator(_beside_config)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Line = Annotated[str, Field(min_length=1), AfterValidator(lambda text: " ".join(text.split()))]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Owner(Table):
    name: Line
    addresses: Annotated[tuple[Address, ...], OneOrMore, Field(min_length=1)]
    timezone: ZoneInfo = ZoneInfo("UTC")
    business: Line
    signature: str | None = None
    booking_url: WebAddress | None = None
    instructions: LocalPath | None = None


class MailboxSettings(Table):
    kind: Annotated[Literal["imap", "files"], Lowered] = "imap"
    host: Annotated[str, Lowered, AfterValidator(_host)] | None = None
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Annotated[Literal["tls", "starttls", "none"], Lowered] = "tls"
    ca_file: LocalPath | None = None
    user: Line | None = None
    folders: Annotated[tuple[Line, ...], OneOrMore] = Field(default=("INBOX",), min_length=1)
    drafts_folder: str | None = None
    sent_folder: str | None = None
    archive_folder: str | None = None
    path: LocalPath | None = None
    drafts: LocalPath | None = None
    relays: Patterns = ()
    only_to: Patterns = ()
    ignore: Patterns = ()
    archive: Annotated[
        tuple[Annotated[Literal["urgent", "prospect", "noise"], Lowered], ...], OneOrMore
    ] = ()
    first_run_days: int | None = Field(default=None, ge=0, le=100_000)

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        for key in ("host",) if self.kind == "imap" else ("path", "drafts"):
            if getattr(self, key) is None:
                raise ValueError(f'add mailbox.{key}, which kind = "{self.kind}" needs')
        if self.kind == "files" and self.drafts == self.path:
            raise ValueError("give mailbox.drafts a folder of its own")
        if self.kind == "imap" and self.security == "none" and not _is_loopback(self.host):
            raise ValueError('use security = "tls", since "none" is for this machine only')
        return self

    @property
    def backlog_days(self) -> int | None:
        """How far back a first run looks. None is all the way: an export is old by nature."""
        if self.first_run_days is None and self.kind == "imap":
            return _IMAP_FIRST_RUN_DAYS
        return self.first_run_days


class Schedule(Table):
    poll_seconds: int = Field(default=60, ge=1, le=86_400)


class Model(Table):
    engine: Annotated[Literal["claude", "local"], Lowered] = "claude"
    name: Line = "claude-sonnet-5-5"
    base_url: WebAddress = "https://api.anthropic.com"

    @model_validator(mode="after")
    def _keeps_the_key_secret(self) -> Self:
        url = urlsplit(self.base_url)
        if not re.fullmatch(r"(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?", url.netloc):
            raise ValueError('give base_url as in "https://gateway.example:8443"')
        if url.scheme != "https" and not _is_loopback(url.hostname):
            raise ValueError("use https:// in base_url, since http:// is for this machine only")
        return self


class DocsEntry(Table):
    path: LocalPath
    url: WebAddress | None = None

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: object) -> object:
        if isinstance(value, str) and "://" in value:
            raise ValueError('give a folder or a file, as in {path = "docs", url = "https://…"}')
        return {"path": value} if isinstance(value, str) else value


class Knowledge(Table):
    docs: Annotated[tuple[DocsEntry, ...], OneOrMore] = ()


class History(Table):
    days: int = Field(default=30, ge=0, le=3650)
    skip: Annotated[Literal["address", "answered"], Lowered] = "address"


class Drafts(Table):
    enabled: bool = True


def _default_state_dir() -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "draftd"


class State(Table):
    dir: LocalPath = Field(default_factory=_default_state_dir)


class Config(Table):
    owner: Owner
    mailbox: MailboxSettings
    schedule: Schedule = Schedule()
    model: Model = Model()
    knowledge: Knowledge = Knowledge()
    history: History = History()
    drafts: Drafts = Drafts()
    state: State = Field(default_factory=State)

    @property
    def user(self) -> str:
        return self.mailbox.user or self.owner.addresses[0]

    @property
    def identity(self) -> Identity:
        mailbox = self.mailbox
        return Identity(self.owner.addresses, mailbox.relays, mailbox.only_to, mailbox.ignore)
