"""The tables that name an MCP server: for evidence, for the desk, and for the report."""

import re
import shlex
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from draftd.daemon.config.values import SECRET_REFERENCE, Line, OneOrMore, ServerUrl, Table, setting
from draftd.providers.mcp.tools import may_send, may_write

_HOLDS_A_SECRET = re.compile(r"authorization|token|secret|passw|cookie|key$", re.IGNORECASE)


def _split_command(value: object) -> object:
    try:
        return shlex.split(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("close each quote that it opens") from None


def _expand_secret_names(value: object) -> object:
    names = [value] if isinstance(value, str) else value
    return {name: f"${{{name}}}" for name in names} if isinstance(names, list) else value


def _without_secrets(values: dict[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not value.isprintable():
            raise ValueError('give plain names, and values of one line, as in {NAME = "value"}')
        if _HOLDS_A_SECRET.search(name) and not SECRET_REFERENCE.search(value):
            raise ValueError(f"put the secret of {name} in .env, and write ${{ITS_NAME}} here")
    return values


def _read_only_tool(tool: str) -> str:
    if may_write(tool):
        raise ValueError(f"leave out {tool}, since draftd calls no tool that sends or changes")
    return tool


def _non_sending_tool(tool: str) -> str:
    if may_send(tool):
        raise ValueError(f"leave out {tool}, since draftd calls no tool that sends")
    return tool


Arguments = dict[str, JsonValue]
Names = Annotated[tuple[Line, ...], OneOrMore, Field(min_length=1)]
ReadOnlyTool = Annotated[Line, AfterValidator(_read_only_tool)]
ValuesWithoutSecrets = Annotated[dict[str, str], AfterValidator(_without_secrets)]


class Connection(Table):
    url: ServerUrl | None = setting(
        "A server over HTTP. Give this or `command`.", None, example="https://mcp.desk.example/mcp"
    )
    headers: ValuesWithoutSecrets = setting(
        "With `url`. `${NAME}` stands for a secret.",
        {},
        example={"Authorization": "Bearer ${DESK_TOKEN}"},
    )
    oauth: bool = setting("With `url`: sign in by `draftd auth --mcp NAME`.", False)
    command: Annotated[tuple[str, ...], BeforeValidator(_split_command)] = setting(
        "A server that draftd starts, in the config's folder and without a shell.", ()
    )
    args: Annotated[tuple[str, ...], OneOrMore] = setting("More words for `command`.", ())
    env: Annotated[ValuesWithoutSecrets, BeforeValidator(_expand_secret_names)] = setting(
        "With `command`: its whole environment, besides PATH. A table in which `${NAME}` stands "
        "for a secret, or a list of secrets' names.",
        {},
    )
    timeout: float = setting("Seconds for the start, and for each call.", 20, gt=0, le=120)
    arguments: Arguments = setting(
        "Given to each tool that takes them. No model can change them.",
        {},
        example={"chatbot_id": "42"},
    )

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        if self.url and (self.command or self.args or self.env):
            raise ValueError("give either url, or command with its args and env")
        if self.command and (self.headers or self.oauth):
            raise ValueError("leave out headers and oauth, which go with url")
        if SECRET_REFERENCE.search(" ".join([*self.command, *self.args])):
            raise ValueError("pass the secret in env, since all users can see a command line")
        return self

    @property
    def is_set(self) -> bool:
        return bool(self.url or self.command)


class EvidenceServer(Connection):
    name: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")] = setting(
        'What receipts call it. If unset: "mcp", numbered from the second on.', "mcp"
    )
    tools: Annotated[tuple[ReadOnlyTool, ...], OneOrMore] = setting(
        "The only tools that are shown to the model, or called.", min_length=1
    )

    @model_validator(mode="after")
    def _check_is_set(self) -> Self:
        if not self.is_set:
            raise ValueError("add its url or its command")
        return self


def _with_unique_names(servers: tuple[EvidenceServer, ...]) -> tuple[EvidenceServer, ...]:
    named = [
        each if "name" in each.model_fields_set else each.model_copy(update={"name": f"mcp{n}"})
        for n, each in enumerate(servers[1:], 2)
    ]
    names = [each.name for each in (*servers[:1], *named)]
    if len({*names, "desk"}) <= len(names):
        raise ValueError('give each server a name of its own, other than "desk"')
    return (*servers[:1], *named)


EvidenceServers = Annotated[
    tuple[EvidenceServer, ...], OneOrMore, AfterValidator(_with_unique_names)
]


class DeskTools(Table):
    list: ReadOnlyTool = setting("Lists the open threads.", "list_inbox_threads")
    read: ReadOnlyTool = setting("Gives one thread's messages.", "get_thread_messages")
    contact: ReadOnlyTool = setting("Gives visitors' addresses, or one visitor's.", "list_leads")
    archive: Annotated[Line, AfterValidator(_non_sending_tool)] = setting(
        "Archives a thread.", "update_thread_status"
    )
    archive_arguments: Arguments = setting("For that tool alone.", {"status": "archived"})
    thread_argument: Line = setting("The argument that names a thread.", "visitor_id")
    page_argument: Line = setting("The argument that takes 1, 2, 3… for a long list.", "page")


class DeskFields(Table):
    thread: Names = setting("A thread's id.", ("visitor_id", "thread_id", "id"))
    contact_thread: Names = setting("The thread that a contact is of.", ("visitor_id", "thread_id"))
    activity: Names = setting(
        "What changes in the list when a thread has a new message. Without it, each open thread "
        "is fetched each time.",
        ("last_entry_at", "last_message_at", "updated_at"),
    )
    email: Names = setting("The visitor's address.", ("email", "email_address"))
    name: Names = setting("The visitor's name.", ("name",))
    text: Names = setting("A message's words.", ("entry", "text", "content", "body"))
    time: Names = setting("When it was written.", ("created_at", "timestamp"))
    speaker: Names = setting("Who wrote it.", ("speaker", "role", "sender"))
    visitor: Names = setting("The speakers that are the visitor.", ("user", "visitor", "customer"))
    bot: Names = setting("Those that are the chatbot.", ("bot", "chatbot", "assistant", "ai"))
    staff: Names = setting(
        "Those that are you or your team.", ("agent", "operator", "admin", "owner", "staff")
    )
    ignored: Names = setting("Those that are nobody. Any other is an error.", ("system", "event"))


class DeskSettings(Connection):
    poll_seconds: int = setting("How often the daemon looks at it.", 300, ge=1, le=86_400)
    timezone: ZoneInfo = setting("Of the desk's times that name none.", ZoneInfo("UTC"))
    tools: DeskTools = setting("If they are not SiteSpeak's.", DeskTools())
    fields: DeskFields = setting("If they are not SiteSpeak's.", DeskFields())

    @model_validator(mode="after")
    def _check_is_set_if_configured(self) -> Self:
        if not self.is_set and self.model_dump() != DeskSettings.model_construct().model_dump():
            raise ValueError("add its url or its command")
        return self


class Section(Connection):
    title: Line = setting("Its heading.")
    server: Line | None = setting(
        'In the place of `url` or `command`: "desk", or the name of a `[[knowledge.mcp]]` '
        "that lists the tool.",
        None,
    )
    tool: ReadOnlyTool = setting("The one tool that is called.")
    arguments: Arguments = setting(
        "For that call. `{today}` and `{yesterday}` become dates such as 2027-01-31.", {}
    )

    @model_validator(mode="after")
    def _check_one_server(self) -> Self:
        if self.is_set == bool(self.server):
            raise ValueError("give one of server, url and command")
        return self
