"""Fills the secrets into the config's MCP servers and web addresses. Nothing is contacted yet."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from draftd.daemon.config.schema import Config
from draftd.daemon.config.secrets import secret, with_secrets
from draftd.daemon.config.servers import Connection
from draftd.daemon.config.values import SECRET_REFERENCE, as_https, server_url
from draftd.errors import SetupError
from draftd.providers.alerts import Heartbeat, Webhook
from draftd.providers.calendars import Calendars
from draftd.providers.desk.mapping import Fields, Tools
from draftd.providers.desk.over_mcp import McpDesk
from draftd.providers.mcp.endpoints import Endpoint, Program, Web
from draftd.providers.mcp.server import McpServer

_SIGN_INS = "mcp-sign-ins"
_SHORTEST_SECRET = 8  # a shorter value is hidden nowhere, since it could be part of any word


class Servers(ExitStack):
    """Opens the MCP servers of a config, and closes them all when it is closed."""

    def __init__(self, config: Config, folder: Path) -> None:
        super().__init__()
        self._config = config
        self._folder = folder
        self.opened: list[McpServer] = []

    def open(
        self,
        name: str,
        settings: Connection,
        allowed: Collection[str],
        writers: Collection[str] = (),
    ) -> McpServer:
        endpoint = self.endpoint(settings)
        server = McpServer(name, endpoint, allowed, settings.arguments, settings.timeout, writers)
        self.opened.append(server)
        return self.enter_context(closing(server))

    def trackers(self) -> list[McpServer]:
        return [self.open(each.name, each, each.tools) for each in self._config.knowledge.mcp]

    def desk(self) -> McpDesk | None:
        if not (settings := self._config.desk).is_set:
            return None
        tools, fields = Tools(**dict(settings.tools)), Fields(**dict(settings.fields))
        server = self.open(
            "desk",
            settings,
            [tools.list, tools.read, tools.contact, tools.archive],
            [tools.archive],
        )
        return McpDesk(server, tools, fields, settings.timezone)

    def endpoint(self, settings: Connection) -> Endpoint:
        given = [settings.url or "", *settings.headers.values(), *settings.env.values()]
        named = (secret(name, self._folder) for name in SECRET_REFERENCE.findall(" ".join(given)))
        secrets = [each for each in named if len(each) >= _SHORTEST_SECRET]
        if settings.url:
            sign_ins = self._config.state.dir / _SIGN_INS if settings.oauth else None
            url = _address(settings.url, self._folder)
            return Web(url, self._filled(settings.headers), secrets, sign_ins)
        command = [*settings.command, *settings.args]
        return Program(command, self._filled(settings.env), self._folder, secrets)

    def _filled(self, values: Mapping[str, str]) -> dict[str, str]:
        return {name: with_secrets(value, self._folder) for name, value in values.items()}


def webhook_of(config: Config, folder: Path) -> Webhook | None:
    url = config.alerts.webhook
    return Webhook(_address(url, folder), config.alerts.format) if url else None


def heartbeat_of(config: Config, folder: Path) -> Heartbeat | None:
    url = config.alerts.heartbeat
    return Heartbeat(_address(url, folder)) if url else None


def calendars_of(config: Config, folder: Path) -> Calendars | None:
    filled = (as_https(with_secrets(each, folder)) for each in config.owner.calendar)
    return Calendars(list(filled), config.owner.timezone) if config.owner.calendar else None


def _address(written: str, folder: Path) -> str:
    try:
        return server_url(with_secrets(written, folder))
    except ValueError as error:
        raise SetupError(f"{written} does not make a web address", remedy=str(error)) from None
