"""`draftd auth`: a new sign-in for a mailbox that is set up. The old one stays until it works."""

import sys
from contextlib import suppress

from draftd.daemon.config.connections import Servers
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config
from draftd.daemon.config.secrets import IMAP_PASSWORD, secret, store_secrets
from draftd.daemon.core.context import utc_now
from draftd.daemon.service.installation import Installation
from draftd.daemon.setup.interview import Interview, ask_for_secret, say
from draftd.daemon.setup.microsoft import sign_in_to_microsoft
from draftd.daemon.setup.sign_in import own_aliases, sign_in_to_gmail, try_password
from draftd.errors import SetupError
from draftd.providers.disk import explaining_write_errors, save_text
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.imap.sign_in_pauses import SignInPauses
from draftd.providers.mail.microsoft import MICROSOFT_TOKEN_NAME, holding_the_sign_in
from draftd.providers.mcp.endpoints import Web


def sign_in_again(installation: Installation, interview: Interview) -> None:
    installation.make_writable()
    config = load_config(installation.config)
    if config.mailbox.kind == "files":
        say("A mailbox of files needs no sign-in.")
        return
    if config.mailbox.kind == "gmail":
        _renew_token(config, interview)
    elif config.mailbox.microsoft_app:
        _renew_microsoft_token(config, interview)
    else:
        question = f"Password of {config.user}"
        password = ask_for_secret(interview, IMAP_PASSWORD, "password_file", question, None)
        account = try_password(config.mailbox, config.user, password)
        store_secrets({IMAP_PASSWORD: password}, installation.folder)
        SignInPauses(config.state.dir, utc_now).note_success(account)
        if secret(IMAP_PASSWORD, installation.folder) != password:
            say(f"Another {IMAP_PASSWORD} is in your environment, and wins; unset it.")
    say(f"Signed in as {config.user}.")
    is_started = installation.start(only_if_enabled=True)
    say("The service is running again." if is_started else f"Next: {installation.how_to_start}")


def sign_in_to_server(installation: Installation, name: str) -> None:
    from draftd.providers.mcp.oauth import sign_in

    config = load_config(installation.config)
    settings = config.servers.get(name)
    web = (
        Servers(config, installation.folder).endpoint(settings)
        if settings and settings.oauth
        else None
    )
    if not isinstance(web, Web):
        raise SetupError(
            f'No MCP server named "{name}" signs in by OAuth', remedy="give it oauth = true"
        )
    sign_in(web, _visit)
    say(f"Signed in to {name}.")


def _visit(link: str) -> str:
    say(f"Open this link in any browser, and allow access:\n\n{link}\n")
    say("It ends on a page that fails to load. Paste that page's address here.")
    return sys.stdin.readline().strip()


def _renew_microsoft_token(config: Config, interview: Interview) -> None:
    account, token = sign_in_to_microsoft(interview, config.mailbox, config.user)
    with explaining_write_errors(folder := config.state.dir):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with holding_the_sign_in(folder):  # or a renewal could put the old one back
            save_text(folder / MICROSOFT_TOKEN_NAME, token, private=True)
    SignInPauses(folder, utc_now).note_success(account)


def _renew_token(config: Config, interview: Interview) -> None:
    path, old = config.state.dir / TOKEN_NAME, None
    with suppress(SetupError):
        old = Token.load(path)
    token = sign_in_to_gmail(interview, config.user, known=old)
    own_aliases(config.mailbox, token, {config.user.lower(), *config.owner.addresses})
    save_text(path, token.dump(), private=True)
    if warning := token.warning(utc_now()):
        say(warning.text)
