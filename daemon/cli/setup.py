"""The commands that set draftd up. The interview takes their flags by name, from the context."""

from typing import Annotated, Any

import typer

from draftd.daemon.cli.context import as_caller, as_daemon

app = typer.Typer()

_IMAP, _GMAIL, _REST = "IMAP", "Gmail API", "Preferences"


def _flag(help_: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(help=help_, rich_help_panel=panel, metavar=metavar, show_default=False)


PasswordFile = Annotated[str | None, _flag("A file that holds the password.", _IMAP, "FILE")]
Client = Annotated[str | None, _flag("The JSON of your OAuth client.", _GMAIL, "FILE")]
BroadScope = Annotated[
    bool,
    typer.Option(
        "--broad-scope", help="Ask for gmail.modify, not the narrow scopes.", rich_help_panel=_GMAIL
    ),
]


@app.command()
def init(
    context: typer.Context,
    address: Annotated[str | None, _flag("Your email address.")] = None,
    provider: Annotated[
        str | None, _flag("gmail, fastmail, icloud, yahoo, zoho, zoho-eu, zoho-in or proton.")
    ] = None,
    gmail: Annotated[str | None, _flag("The way into Gmail.", metavar="password|api")] = None,
    overwrite: Annotated[bool | None, _flag("Replace a config or a secret that exists.")] = None,
    host: Annotated[str | None, _flag("The server, if the provider is unknown.", _IMAP)] = None,
    port: Annotated[int | None, _flag("Its port, if not 993.", _IMAP)] = None,
    security: Annotated[str | None, _flag("If not by port.", _IMAP, "tls|starttls|none")] = None,
    user: Annotated[str | None, _flag("The sign-in name, if not your address.", _IMAP)] = None,
    ca_file: Annotated[str | None, _flag("A self-signed certificate.", _IMAP, "FILE")] = None,
    password_file: PasswordFile = None,
    client: Client = None,
    broad_scope: BroadScope = False,
    gmail_url: Annotated[str | None, _flag("A gateway or an emulator.", _GMAIL, "URL")] = None,
    name: Annotated[str | None, _flag("Your name.", _REST)] = None,
    business: Annotated[str | None, _flag("What you sell, in one line.", _REST)] = None,
    timezone: Annotated[str | None, _flag("If not this machine's.", _REST)] = None,
    serve: Annotated[str | None, _flag("The addresses to serve, with commas.", _REST)] = None,
    docs: Annotated[str | None, _flag("Your public docs.", _REST, "PATH|URL")] = None,
    engine: Annotated[
        str | None, _flag("What writes the drafts.", _REST, "claude|local|openai")
    ] = None,
    key_file: Annotated[str | None, _flag("A file that holds the API key.", _REST, "FILE")] = None,
    model_url: Annotated[
        str | None, _flag("The openai server, or a gateway.", _REST, "URL")
    ] = None,
    model: Annotated[str | None, _flag("The model's name.", _REST, "NAME")] = None,
    new_questions: Annotated[
        bool | None, _flag("Draft for new questions of people written to within 30 days.", _REST)
    ] = None,
    local_drafts: Annotated[
        bool | None, _flag("Save the local engine's drafts. Without this it only sorts.", _REST)
    ] = None,
    triage_week: Annotated[bool | None, _flag("Only sort and label for a week.", _REST)] = None,
    dry_run: Annotated[bool | None, _flag("End with a dry run on the latest mail.", _REST)] = None,
    start: Annotated[bool | None, _flag("On a server, start the service.", _REST)] = None,
) -> None:
    """Set up a mailbox. It asks for whatever no flag gives."""
    from draftd.daemon.setup.init import set_up
    from draftd.daemon.setup.interview import Interview

    as_caller(context, lambda place: set_up(place, Interview(context.params)))


@app.command()
def auth(
    context: typer.Context,
    password_file: PasswordFile = None,
    client: Client = None,
    broad_scope: BroadScope = False,
    mcp: Annotated[str | None, _flag("Sign in to this MCP server instead.", None, "NAME")] = None,
) -> None:
    """Sign in to the mailbox again. Needs no browser on this machine."""
    from draftd.daemon.setup.auth import sign_in_again, sign_in_to_server
    from draftd.daemon.setup.interview import Interview

    if mcp:
        as_daemon(context, lambda place: sign_in_to_server(place, mcp))
    as_caller(context, lambda place: sign_in_again(place, Interview(context.params)))


@app.command()
def doctor(context: typer.Context) -> None:
    """Check the config, the mailbox, the engine, each source and the last pass."""
    from draftd.daemon.cli.doctor import show_findings

    as_daemon(context, show_findings)
