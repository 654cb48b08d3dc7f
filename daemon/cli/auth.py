"""`draftd auth`."""

from typing import Annotated

import typer

from draftd.daemon.cli.common import as_caller, as_daemon
from draftd.daemon.cli.init import BroadScope, Client, PasswordFile, flag
from draftd.daemon.setup.auth import sign_in_again, sign_in_to_server
from draftd.daemon.setup.interview import Interview


def command(
    cli: typer.Context,
    password_file: PasswordFile = None,
    client: Client = None,
    broad_scope: BroadScope = False,
    mcp: Annotated[str | None, flag("Sign in to this MCP server instead.", None, "NAME")] = None,
) -> None:
    if mcp:
        sign_in_to_server(as_daemon(cli), mcp)
    else:
        sign_in_again(as_caller(cli), Interview(cli.params))
