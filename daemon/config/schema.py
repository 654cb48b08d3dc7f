"""The schema of draftd.toml. The reference page and the comments in a config come from it."""

import os
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator
from pydantic.fields import FieldInfo

from draftd.daemon.config.servers import Connection, DeskSettings, EvidenceServers, Section
from draftd.daemon.config.values import (
    Address,
    CalendarPlace,
    ConfidentialUrl,
    FileOrUrl,
    Host,
    Hours,
    Line,
    LocalPath,
    Lowered,
    OneOrMore,
    Patterns,
    Port,
    ServerUrl,
    Table,
    TimeOfDay,
    WebAddress,
    YearFirst,
    is_within,
    setting,
)
from draftd.daemon.reading.types import Identity
from draftd.providers.network import is_loopback, require_secure_url

FIRST_RUN_DAYS = 3
_CLAUDE_MODEL = "claude-sonnet-5-5"
_PARALLEL = 4
_ANY_MODEL = "default"
_NEEDED_BY_KIND = {"imap": ("host",), "gmail": (), "files": ("path", "drafts")}


def _app_id(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()):
        raise ValueError("copy the Application (client) ID from the app's Overview")
    return text.lower()


def _with_tenant(url: str) -> str:
    if urlsplit(url).scheme != "https" or not urlsplit(url).path.strip("/"):
        raise ValueError("give an https:// address that ends in /common or in your tenant's id")
    return url


Security = Annotated[Literal["tls", "starttls", "none"], Lowered]
EngineName = Annotated[Literal["claude", "local", "openai"], Lowered]
MicrosoftApp = Annotated[str, AfterValidator(_app_id)]
SignInUrl = Annotated[ConfidentialUrl, AfterValidator(_with_tenant)]
Workspace = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
MailClass = Annotated[Literal["urgent", "prospect", "noise"], Lowered]


class Owner(Table):
    name: Line = setting("The name that drafts come from.", example="Robin Vale")
    addresses: Annotated[tuple[Address, ...], OneOrMore] = setting(
        "All your addresses. The first is used when a mail names none of them.",
        example=["robin@kettle.example", "help@kettle.example"],
        min_length=1,
    )
    team: Patterns = setting(
        "Teammates outside your own domain, as addresses or patterns. Their replies count as "
        "your company's, and they can forward mail to you.",
        (),
        example=["kim@freelance.example"],
    )
    business: Line = setting(
        "One line on what you sell.", example="Kettle: shift planning for cafés and shops"
    )
    timezone: ZoneInfo = setting(
        "For the report's hour, the budget's day, and dates.", ZoneInfo("UTC")
    )
    signature: str | None = setting(
        "Plain text. If unset: the alias's signature on the Gmail API, or else your name.",
        None,
        example="Robin Vale\nFounder, Kettle",
    )
    booking_url: WebAddress | None = setting(
        "A draft may offer it.", None, example="https://cal.example/robin"
    )
    calendar: Annotated[tuple[CalendarPlace, ...], OneOrMore] = setting(
        "iCalendar files or secret addresses. Someone who wants a call is offered free times. "
        "`${NAME}` stands for a secret.",
        (),
        example=["${DRAFTD_CALENDAR}"],
        max_length=10,
    )
    meeting_hours: Hours = setting("When a call may be, Monday to Friday.", "09:00-17:00")
    instructions: LocalPath | None = setting(
        "A file with your rules for sorting and tone. It is no evidence, and lifts no guard.",
        None,
        example="instructions.md",
    )


class MailboxSettings(Table):
    kind: Annotated[Literal["imap", "gmail", "files"], Lowered] = setting(
        '"imap", which suits Gmail with an app password too; "gmail" for its API; or "files".',
        "imap",
    )
    host: Host | None = setting(
        "The server. Required.", None, example="imap.kettle.example", kinds="imap"
    )
    security: Security = setting(
        '"tls", "starttls", or "none" for a server on this machine.', "tls", kinds="imap"
    )
    port: Port | None = setting(
        'If unset: 993 with "tls", or else 143.', None, example=993, kinds="imap"
    )
    user: Line | None = setting(
        "The account that is signed in to. If unset: your first address.",
        None,
        example="robin@kettle.example",
        kinds="imap gmail",
    )
    ca_file: LocalPath | None = setting(
        "A PEM file, for a self-signed server such as Proton Bridge.",
        None,
        example="bridge.pem",
        kinds="imap",
    )
    microsoft_app: MicrosoftApp | None = setting(
        "On Microsoft 365 and Outlook.com: the ID of your own app, which then signs in by OAuth.",
        None,
        example="00000000-0000-0000-0000-000000000000",
        kinds="imap",
    )
    sign_in_url: SignInUrl = setting(
        "Where that app signs in. An app of one organisation has its tenant's id for `common`.",
        "https://login.microsoftonline.com/common",
        kinds="imap",
    )
    base_url: ConfidentialUrl = setting(
        "A gateway or an emulator: HTTPS, or HTTP on this machine.",
        "https://gmail.googleapis.com",
        kinds="gmail",
    )
    folders: Annotated[tuple[Line, ...], OneOrMore] = setting(
        "The folders or Gmail labels to watch. All are polled, and IMAP's IDLE watches the first.",
        ("INBOX",),
        kinds="imap gmail",
        min_length=1,
    )
    drafts_folder: str | None = setting(
        "If unset: found by the server's mark, or by its usual name. None is ever created.",
        None,
        example="Drafts",
        kinds="imap",
    )
    sent_folder: str | None = setting(
        "If unset: found as the drafts folder is.", None, example="Sent", kinds="imap"
    )
    archive_folder: str | None = setting(
        "If unset: found as the drafts folder is.", None, example="Archive", kinds="imap"
    )
    archive: Annotated[tuple[MailClass, ...], OneOrMore] = setting(
        'The classes to archive: "noise", "prospect", "urgent".',
        (),
        example=["noise"],
        kinds="imap gmail",
    )
    path: LocalPath | None = setting(
        "An .eml file, an mbox, a Maildir, or a folder of those. Never changed. Required.",
        None,
        example="export.mbox",
        kinds="files",
    )
    drafts: LocalPath | None = setting(
        "A folder for the drafts, as .eml files. Required.", None, example="drafts", kinds="files"
    )
    relays: Patterns = setting(
        "Contact forms and groups that pass on customers' mail.", (), example=["forms@site.example"]
    )
    only_to: Patterns = setting(
        "Handle only mail to these addresses. If empty: all mail.",
        (),
        example=["help@kettle.example"],
    )
    ignore: Patterns = setting(
        "Leave mail from these senders alone.", (), example=["*@bank.example"]
    )
    important: Annotated[tuple[Annotated[Line, Lowered], ...], OneOrMore] = setting(
        "Machine mail that goes on the waiting list: patterns for its sender or its subject.",
        ("*dispute*", "*chargeback*"),
    )
    first_run_days: int | None = setting(
        "Older mail gets no draft, label or receipt. The first real run fixes the date. "
        f'If unset: {FIRST_RUN_DAYS}, or all mail with "files".',
        None,
        example=FIRST_RUN_DAYS,
        ge=0,
        le=100_000,
    )

    @model_validator(mode="after")
    def _check_settings_for_kind(self) -> Self:
        for key in _NEEDED_BY_KIND[self.kind]:
            if getattr(self, key) is None:
                raise ValueError(f'add mailbox.{key}, which kind = "{self.kind}" needs')
        if self.kind == "files" and self.drafts == self.path:
            raise ValueError("give mailbox.drafts a folder of its own")
        if self.kind == "imap" and self.security == "none" and not is_loopback(self.host):
            raise ValueError('use security = "tls", since "none" is for this machine only')
        return self

    @property
    def backlog_days(self) -> int | None:
        """The days that a first run looks back. None is no limit, since an export is old mail."""
        if self.first_run_days is None and self.kind != "files":
            return FIRST_RUN_DAYS
        return self.first_run_days


class Schedule(Table):
    poll_seconds: int = setting("How often to look for mail, besides IDLE.", 60, ge=1, le=86_400)
    report: TimeOfDay = setting(
        'When the morning report is placed in your inbox, or "off".', time(6), example="06:00"
    )
    follow_ups: TimeOfDay = setting(
        'When follow-ups are drafted, Monday to Friday, or "off".', time(9), example="09:00"
    )


class Model(Table):
    engine: EngineName = setting(
        '"claude" sends mail to Anthropic; "local" sends none anywhere, and only quotes; '
        '"openai" sends it to the chat completions server at base_url.',
        "claude",
    )
    name: Line | None = setting(
        f'If unset: {_CLAUDE_MODEL}, or with "openai" the name "{_ANY_MODEL}", '
        "which suits llama.cpp.",
        None,
        example=_CLAUDE_MODEL,
    )
    base_url: ConfidentialUrl | None = setting(
        'The server for "openai", or a gateway for "claude". HTTPS, or HTTP on this machine.',
        None,
        example="http://127.0.0.1:8080",
    )
    workspace: Workspace | None = setting(
        'With "claude": the id of a workspace, for a key that belongs to none.',
        None,
        example="wrkspc_01Example",
    )
    parallel: int | None = setting(
        "How many people's mail is worked on at once. If unset: 4, or 1 for a model on this "
        "machine.",
        None,
        example=4,
        ge=1,
        le=16,
    )
    checker: Annotated[Literal["local"], Lowered] | None = setting(
        "Have the local checker judge each sentence as well as the model. It strikes more true "
        'sentences. "local" always uses it, and so does "openai" if its model fails the exam.',
        None,
        example="local",
    )
    attachments: bool = setting(
        "Have the model read customers' screenshots, PDFs and text files. A picture cannot be "
        "redacted, so all that it shows goes to the model.",
        False,
    )
    daily_budget: float = setting(
        'With "claude": USD at list price, after which mail waits for the next day.', 5, ge=0
    )

    @model_validator(mode="after")
    def _check_base_url(self) -> Self:
        if self.engine == "openai" and self.base_url is None:
            raise ValueError('add model.base_url, which engine = "openai" needs')
        return self

    @property
    def model_name(self) -> str:
        return self.name or (_ANY_MODEL if self.engine == "openai" else _CLAUDE_MODEL)

    @property
    def lanes(self) -> int:
        """How many calls may be under way at once."""
        is_here = self.engine == "local" or is_loopback(urlsplit(self.url).hostname)
        return self.parallel or (1 if is_here else _PARALLEL)

    @property
    def url(self) -> str:
        return self.base_url or "https://api.anthropic.com"


class DocsEntry(Table):
    """A source of docs: files, with any URL at which they are published, or a site."""

    path: LocalPath | None = None
    url: WebAddress | None = None
    exclude: Annotated[tuple[Line, ...], OneOrMore] = ()

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        if isinstance(value, str):
            return {"url" if "://" in value else "path": value}
        return value

    @model_validator(mode="after")
    def _check_site_settings(self) -> Self:
        if self.path is None:
            require_secure_url(self.url or "")  # or anyone on the way could write the docs
        elif self.exclude:
            raise ValueError("leave out exclude, which is for a site")
        return self


class CodeEntry(Table):
    path: LocalPath
    url: WebAddress | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        if isinstance(value, str) and re.search(r"://|^git@", value):
            raise ValueError("clone it, and give the folder")
        return {"path": value} if isinstance(value, str) else value


class Knowledge(Table):
    docs: Annotated[tuple[DocsEntry, ...], OneOrMore] = setting(
        "Folders, files and sites. Customers may be told anything in them. A PDF, Word, CSV or zip "
        'file is read only if it is named, or matches an entry such as "manuals/*.pdf". '
        'An entry such as {path = "docs", url = "https://…"} gives drafts a link.',
        (),
        example=["docs"],
    )
    code: Annotated[tuple[CodeEntry, ...], OneOrMore] = setting(
        "Git checkouts, searched for bug reports and to check the chatbot. "
        'An entry such as {path = "app", url = "https://github.com/…"} gives the report links.',
        (),
        example=["app"],
    )
    mcp: EvidenceServers = setting("Error trackers, asked about bug reports.", ())


class ReportSettings(Table):
    section: Annotated[tuple[Section, ...], OneOrMore] = setting(
        "More for the morning report, each from one tool call.", (), max_length=10
    )


class AlertSettings(Table):
    webhook: ServerUrl | None = setting(
        "An ntfy topic, or a webhook of Slack or Discord. `${NAME}` stands for a secret.",
        None,
        example="${ALERT_WEBHOOK}",
    )
    format: Annotated[Literal["ntfy", "slack", "discord"], Lowered] | None = setting(
        '"ntfy", "slack" or "discord". If unset: told from the address.', None, example="ntfy"
    )
    heartbeat: ServerUrl | None = setting(
        "Fetched after each good pass, for a monitor that notices when it is not.",
        None,
        example="https://monitor.example/ping/kettle",
    )


class HistorySettings(Table):
    days: int = setting(
        "Someone you wrote to within this many days gets no draft for a new conversation.",
        30,
        ge=0,
        le=3650,
    )
    skip: Annotated[Literal["address", "answered"], Lowered] = setting(
        '"answered" narrows that to what your earlier mail already answers.', "address"
    )


class OutreachSettings(Table):
    per_address_days: int = setting(
        "One mail to an address in this many days, and how long a lead may be quiet.",
        14,
        ge=0,
        le=3650,
    )
    per_day: int = setting("The most drafts a day that nobody asked for.", 5, ge=0)
    hours: Hours = setting('When they may be saved. "00:00-24:00" is always.', "08:00-22:00")


class DraftSettings(Table):
    enabled: bool = setting(
        "With false, mail is only sorted and labelled. Only Redraft drafts that mail later.", True
    )
    start: Annotated[date | None, YearFirst] = setting(
        "Until this day, in your time zone, mail is only sorted and labelled.",
        None,
        example=date(2027, 1, 31),
    )


def _default_state_dir() -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "draftd"


class State(Table):
    dir: LocalPath = setting(
        "Each mailbox needs its own. If unset: $STATE_DIRECTORY under systemd, "
        "or else $XDG_STATE_HOME/draftd or ~/.local/state/draftd.",
        default_factory=_default_state_dir,
        example="var",
    )
    keep_days: int = setting(
        "Stored mail text is removed after this many days. The decisions stay.", 90, ge=1, le=36_500
    )


class Config(Table):
    owner: Owner
    mailbox: MailboxSettings
    schedule: Schedule = Schedule()
    model: Model = Model()
    knowledge: Knowledge = Knowledge()
    history: HistorySettings = HistorySettings()
    outreach: OutreachSettings = OutreachSettings()
    drafts: DraftSettings = DraftSettings()
    desk: DeskSettings = DeskSettings()
    report: ReportSettings = ReportSettings()
    alerts: AlertSettings = AlertSettings()
    state: State = Field(default_factory=State)
    attachments: dict[Line, FileOrUrl] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_report_servers(self) -> Self:
        for section in self.report.section:
            self.server_of(section)
        return self

    def server_of(self, section: Section) -> Connection:
        if section.server is None:
            return section
        if section.server == "desk" and self.desk.is_set:
            return self.desk
        for server in self.knowledge.mcp:
            if server.name == section.server and section.tool in server.tools:
                return server
        raise ValueError(
            f'for the report\'s "{section.title}", add {section.tool} to the tools of a '
            f'[[knowledge.mcp]] named "{section.server}"'
        )

    @property
    def servers(self) -> dict[str, Connection]:
        """Every MCP server, by the name that the owner knows it by."""
        named: dict[str, Connection] = {each.title: each for each in self.report.section}
        named |= {"desk": self.desk} | {each.name: each for each in self.knowledge.mcp}
        return {name: server for name, server in named.items() if server.is_set}

    @property
    def user(self) -> str:
        return self.mailbox.user or self.owner.addresses[0]

    @property
    def identity(self) -> Identity:
        owner, mailbox = self.owner, self.mailbox
        return Identity(
            owner.addresses, mailbox.relays, mailbox.only_to, mailbox.ignore, team=owner.team
        )

    def is_drafting(self, now: datetime) -> bool:
        today = self.day_of(now)
        return self.drafts.enabled and today >= (self.drafts.start or today)

    def is_within_outreach_hours(self, now: datetime) -> bool:
        return is_within(self.outreach.hours, now.astimezone(self.owner.timezone))

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.owner.timezone).date()


def tables() -> Iterator[tuple[str, dict[str, FieldInfo]]]:
    """Yield each table's name, with its settings by key. The tables within it follow it."""
    for name, field in Config.model_fields.items():
        if (table := table_within(field)) is None:
            continue  # the attachments, whose keys are the owner's own
        fields = table.model_fields
        yield name, fields
        for key, each in fields.items():
            if inner := table_within(each):
                yield f"{name}.{key}", inner.model_fields


def table_within(field: FieldInfo) -> type[Table] | None:
    """Return the table that a setting is, or is a list of, unless an example says it all."""
    kind: Any = next(iter(get_args(field.annotation)), field.annotation)
    is_table = isinstance(kind, type) and issubclass(kind, Table)
    return kind if is_table and not field.examples else None
