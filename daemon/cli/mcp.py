"""`draftd mcp`."""

import typer

from draftd.daemon.cli.common import as_daemon
from draftd.daemon.config.load import load_config
from draftd.daemon.mcp.server import build_server


def command(cli: typer.Context) -> None:
    installation = as_daemon(cli)
    build_server(load_config(installation.config), installation.folder).run()
