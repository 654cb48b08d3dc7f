"""`draftd init`. The interview takes its flags by name, from the command's parameters."""

from typing import Annotated, Any

import typer

from draftd.daemon.cli.common import as_caller, exit_unless
from draftd.daemon.setup.init import set_up
from draftd.daemon.setup.interview import Interview

_IMAP, _GMAIL, _MICROSOFT, _REST = "IMAP", "Gmail API", "Microsoft", "Preferences"


def flag(help_: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(help=help_, rich_help_panel=panel, metavar=metavar, show_default=False)


PasswordFile = Annotated[str | None, flag("A file that holds the password.", _IMAP, "FILE")]
Client = Annotated[str | None, flag("The JSON of your OAuth client.", _GMAIL, "FILE")]
BroadScope = Annotated[
    bool,
    typer.Option(
        "--broad-scope", help="Ask for gmail.modify, not the narrow scopes.", rich_help_panel=_GMAIL
    ),
]


def command(
    cli: typer.Context,
    address: Annotated[str | None, flag("Your email address.")] = None,
    provider: Annotated[
        str | None,
        flag("gmail, fastmail, icloud, microsoft, aol, yahoo, zoho, zoho-eu, zoho-in or proton."),
    ] = None,
    gmail: Annotated[str | None, flag("The way into Gmail.", metavar="password|api")] = None,
    overwrite: Annotated[bool | None, flag("Replace a config or a secret that exists.")] = None,
    host: Annotated[str | None, flag("The server, if the provider is unknown.", _IMAP)] = None,
    port: Annotated[int | None, flag("Its port, if not 993.", _IMAP)] = None,
    security: Annotated[str | None, flag("If not by port.", _IMAP, "tls|starttls|none")] = None,
    user: Annotated[str | None, flag("The sign-in name, if not your address.", _IMAP)] = None,
    ca_file: Annotated[str | None, flag("A self-signed certificate.", _IMAP, "FILE")] = None,
    password_file: PasswordFile = None,
    client: Client = None,
    broad_scope: BroadScope = False,
    gmail_url: Annotated[str | None, flag("A gateway or an emulator.", _GMAIL, "URL")] = None,
    microsoft_app: Annotated[str | None, flag("The ID of your own app.", _MICROSOFT, "ID")] = None,
    sign_in_url: Annotated[
        str | None, flag("Where it signs in, for one tenant.", _MICROSOFT, "URL")
    ] = None,
    name: Annotated[str | None, flag("Your name.", _REST)] = None,
    business: Annotated[str | None, flag("What you sell, in one line.", _REST)] = None,
    timezone: Annotated[str | None, flag("If not this machine's.", _REST)] = None,
    aliases: Annotated[
        str | None, flag('Your other addresses, or "none", in place of those found.', _REST)
    ] = None,
    serve: Annotated[str | None, flag("The addresses to serve, with commas.", _REST)] = None,
    docs: Annotated[str | None, flag("Your public docs.", _REST, "PATH|URL")] = None,
    engine: Annotated[
        str | None, flag("What writes the drafts.", _REST, "claude|local|openai")
    ] = None,
    key_file: Annotated[str | None, flag("A file that holds the API key.", _REST, "FILE")] = None,
    workspace: Annotated[
        str | None, flag("For an Anthropic key that belongs to none.", _REST, "ID")
    ] = None,
    model_url: Annotated[str | None, flag("The openai server, or a gateway.", _REST, "URL")] = None,
    model: Annotated[str | None, flag("The model's name.", _REST, "NAME")] = None,
    new_questions: Annotated[
        bool | None, flag("Draft for new questions of people written to within 30 days.", _REST)
    ] = None,
    attachments: Annotated[bool | None, flag("Read screenshots, PDFs and logs.", _REST)] = None,
    calendar_file: Annotated[
        str | None, flag("A file that holds your calendar's address.", _REST, "FILE")
    ] = None,
    booking_url: Annotated[str | None, flag("Your booking link.", _REST, "URL")] = None,
    learn: Annotated[bool | None, flag("Learn from your past replies.", _REST)] = None,
    local_drafts: Annotated[
        bool | None, flag("Save the local engine's drafts. Without this it only sorts.", _REST)
    ] = None,
    triage_week: Annotated[bool | None, flag("Only sort and label for a week.", _REST)] = None,
    dry_run: Annotated[bool | None, flag("End with a dry run on the latest mail.", _REST)] = None,
    live: Annotated[bool | None, flag("Prove the account on a test mail.", _REST)] = None,
    start: Annotated[bool | None, flag("On a server, start the service.", _REST)] = None,
) -> None:
    exit_unless(set_up(as_caller(cli), Interview(cli.params)))
