"""`draftd init`: asks, signs in, and only then writes anything."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from draftd.daemon.config.schema import (
    EngineName,
    MailboxSettings,
    MicrosoftApp,
    SignInUrl,
    Workspace,
)
from draftd.daemon.config.secrets import API_KEY, CALENDAR, IMAP_PASSWORD, MODEL_KEY
from draftd.daemon.config.values import (
    Address,
    ConfidentialUrl,
    Line,
    WebAddress,
    as_https,
    server_url,
)
from draftd.daemon.core.context import utc_now
from draftd.daemon.service.exits import BAD_SETUP
from draftd.daemon.service.installation import Installation
from draftd.daemon.setup.aliases import missing_aliases
from draftd.daemon.setup.files import Files
from draftd.daemon.setup.hosts import PROVIDERS, recognise
from draftd.daemon.setup.interview import (
    Interview,
    address_list,
    as_a,
    ask_for_secret,
    docs_place,
    say,
)
from draftd.daemon.setup.microsoft import ask_for_app, sign_in_to_microsoft
from draftd.daemon.setup.sign_in import (
    ask_for_server,
    checked,
    own_aliases,
    sign_in_to_gmail,
    sign_in_to_imap,
)
from draftd.errors import DraftdError, SetupError
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.imap.connection import Account
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.mailbox import Alias
from draftd.providers.mail.microsoft import MICROSOFT_TOKEN_NAME

_DRY_RUN_MAILS = 5
_OLLAMA = "http://127.0.0.1:11434"
_WAYS_INTO_GMAIL = {
    "password": "an app password, over IMAP. The quickest start.",
    "api": "adds colours and signatures, but needs a Google Cloud project.",
}
_ENGINES = {
    "claude": "the best drafts. Mail and docs go to Anthropic. Needs an API key.",
    "local": "sorts mail, and sends none anywhere. Its drafts are only a demo. Downloads 0.9 GB.",
    "openai": "any model behind chat completions: OpenAI, Ollama, llama.cpp or vLLM.",
}
_READERS: dict[str, Callable[[str], Any]] = {
    "timezone": as_a(ZoneInfo),
    "serve": address_list,
    "docs": docs_place,
    "engine": as_a(EngineName),
    "gmail_url": as_a(ConfidentialUrl),
    "model_url": as_a(ConfidentialUrl),
    "model": as_a(Line),
    "workspace": as_a(Workspace),
    "microsoft_app": as_a(MicrosoftApp),
    "sign_in_url": as_a(SignInUrl),
    "aliases": lambda text: [] if text.lower() in ("", "none") else address_list(text),
    "booking_url": lambda text: text and as_a(WebAddress)(text),
}


@dataclass
class _Account:
    settings: dict[str, Any]
    aliases: list[Alias] = field(default_factory=list)
    secrets: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, str] = field(default_factory=dict)
    imap: Account | None = None


def set_up(installation: Installation, interview: Interview) -> bool:
    installation.make_writable()
    for flag, read in _READERS.items():  # now, so that a slip costs no sign-in
        interview.given(flag, read)
    files = Files(installation, interview)
    address = interview.ask("address", "Your email address", as_a(Address))
    account = _sign_in(interview, address, installation.folder, files)
    files.require_state_of(account.settings["user"])
    say(f"Signed in as {address}.\n")

    owner = _owner(interview, account.aliases)
    known = [address, *(alias.address for alias in account.aliases), *files.addresses]
    known += _found_aliases(interview, account.imap, known)
    owner["addresses"], only_to = _addresses(interview, list(dict.fromkeys(known)))
    zone = ZoneInfo((files.kept["owner"] | owner)["timezone"])
    values = {
        "owner": owner,
        "mailbox": account.settings | {"only_to": only_to},
        "knowledge": _knowledge(interview),
        "model": _model(
            interview, installation.folder, account.secrets, files.kept.get("model", {})
        ),
        "history": _history(interview),
    }
    if values["model"]["engine"] != "local":
        values["model"] |= _attachments(interview, files.kept.get("model", {}))
        owner |= _calls(interview, account.secrets)
    was_local = str(files.kept.get("model", {}).get("engine")).lower() == "local"
    values["drafts"] = _drafts(interview, zone, values["model"]["engine"], was_local=was_local)
    files.write(values, account.secrets, account.tokens)
    return _try_out(installation, interview, values["model"]["engine"])


def _sign_in(interview: Interview, address: str, folder: Path, files: Files) -> _Account:
    flags = interview.flags
    if flags["provider"]:
        name = interview.choose("provider", "Provider", dict.fromkeys(PROVIDERS, ""))
    elif flags["gmail"] or flags["client"]:
        name = "gmail"
    elif flags["microsoft_app"]:
        name = "microsoft"
    else:
        name = "" if flags["host"] else recognise(address) or ""
    if provider := PROVIDERS.get(name):
        say(f"This address is on {provider.title}.")
    if name == "gmail" and (
        flags["client"] or interview.choose("gmail", "Sign in with", _WAYS_INTO_GMAIL) == "api"
    ):
        return _gmail_account(interview, address, files.token_path)
    if name == "microsoft":
        return _microsoft_account(interview, address, files.kept.get("mailbox", {}))
    settings, account = sign_in_to_imap(interview, address, provider, folder)
    return _Account(settings, secrets={IMAP_PASSWORD: account.password}, imap=account)


def _microsoft_account(interview: Interview, address: str, earlier: dict[str, Any]) -> _Account:
    values = ask_for_server(interview, address, PROVIDERS["microsoft"])
    values["microsoft_app"] = ask_for_app(interview, earlier.get("microsoft_app"))
    if url := interview.flags["sign_in_url"] or earlier.get("sign_in_url"):
        values["sign_in_url"] = url
    account, token = sign_in_to_microsoft(interview, checked(values), values["user"])
    return _Account(values, tokens={MICROSOFT_TOKEN_NAME: token}, imap=account)


def _gmail_account(interview: Interview, address: str, token_path: Path) -> _Account:
    values = {"kind": "gmail", "user": address} | _flagged(interview, "gmail_url", "base_url")
    settings = MailboxSettings.model_validate(values)
    if token_path.exists():
        with suppress(SetupError):
            return _Account(values, own_aliases(settings, Token.load(token_path), [address]))
        interview.confirm_overwrite(str(token_path))
    token = sign_in_to_gmail(interview, address)
    return _Account(
        values, own_aliases(settings, token, [address]), tokens={TOKEN_NAME: token.dump()}
    )


def _owner(interview: Interview, aliases: list[Alias]) -> dict[str, Any]:
    known_name = next((alias.name for alias in aliases if alias.name), None)
    return _flagged(interview, "timezone", "timezone") | {
        "name": interview.ask("name", "Your name, as drafts are signed", as_a(Line), known_name),
        "business": interview.ask("business", "What you sell, in one line", as_a(Line)),
    }


def _found_aliases(interview: Interview, account: Account | None, known: list[str]) -> list[str]:
    found: list[str] = []
    # A script that names the addresses to serve has said all that it wants.
    if account and (interview.is_attended or not interview.flags["serve"]):
        # `doctor` is about to say what is wrong with the folders.
        with suppress(DraftdError), closing(ImapMailbox(account, FolderChoice())) as mailbox:
            found = missing_aliases(mailbox, known)
    if not found and not interview.flags["aliases"]:
        return []
    question = (
        "\nYour recent mail suggests that these addresses are yours too.\n"
        'Keep those that are, or type "none"'
    )
    return list(interview.ask("aliases", question, _READERS["aliases"], ", ".join(found)))


def _addresses(interview: Interview, known: list[str]) -> tuple[list[str], list[str] | None]:
    """Return all the owner's addresses, and those to serve unless that is all of them."""
    question = (
        "\nAdd any other address of this mailbox, such as support@, after a comma.\n"
        "If you take one out, its mail is left alone.\nAddresses to serve"
    )
    served = interview.ask("serve", question, address_list, ", ".join(known))
    everyone = list(dict.fromkeys(served + known))
    return everyone, None if set(served) == set(everyone) else served


def _knowledge(interview: Interview) -> dict[str, Any]:
    question = (
        "\nAnswers come from your docs, and customers may be told anything in them.\n"
        "Folder or web address of your public docs"
    )
    path = interview.ask("docs", question, docs_place, default="")
    return {"docs": [str(path)]} if path else {}


def _model(
    interview: Interview, folder: Path, secrets: dict[str, str], earlier: dict[str, Any]
) -> dict[str, Any]:
    engine = interview.choose("engine", "Engine", _ENGINES)
    if engine == "claude":
        if interview.is_attended:
            say(
                "Make a key at https://platform.claude.com. Pick a workspace for it, and no expiry."
            )
        question = "API key"
        secrets[API_KEY] = ask_for_secret(interview, API_KEY, "key_file", question, folder)
    settings: dict[str, Any] = {"engine": engine}
    if "openai" in {engine} ^ {str(earlier.get("engine")).lower()}:
        settings |= {"name": None, "base_url": None}  # or a key would go to the other's server
    settings |= _flagged(interview, "model", "name") | _flagged(interview, "workspace", "workspace")
    if engine != "openai":
        return settings | _flagged(interview, "model_url", "base_url")
    if interview.flags["key_file"]:
        secrets[MODEL_KEY] = ask_for_secret(interview, MODEL_KEY, "key_file", "", None)
    kept = earlier | settings
    usual_url = kept.get("base_url") or _OLLAMA
    url = interview.ask("model_url", "The server's address", as_a(ConfidentialUrl), usual_url)
    name = interview.ask("model", "The model's name on that server", as_a(Line), kept.get("name"))
    return settings | {"base_url": url, "name": name}


def _attachments(interview: Interview, earlier: dict[str, Any]) -> dict[str, Any]:
    question = (
        "\nCustomers' screenshots, PDFs and logs can be read too. A picture cannot be redacted,\n"
        "so all that it shows goes to the model.\nRead attachments?"
    )
    usual = bool(earlier.get("attachments", interview.is_attended))  # a script has to say so
    return {"attachments": interview.confirm("attachments", question, default=usual)}


def _calls(interview: Interview, secrets: dict[str, str]) -> dict[str, Any]:
    question = (
        "\nSomeone who wants a call can be offered your free times. No event's title is read.\n"
        "Your calendar's secret iCal address, or Enter for none"
    )
    settings: dict[str, Any] = {}
    can_ask = interview.flags.get("calendar_file") or interview.is_attended
    if can_ask and (address := interview.ask_secret("calendar_file", question, _calendar_address)):
        secrets[CALENDAR], settings["calendar"] = address, [f"${{{CALENDAR}}}"]
    link = interview.ask(
        "booking_url", "Your booking link, or Enter for none", _READERS["booking_url"], ""
    )
    return settings | ({"booking_url": link} if link else {})


def _calendar_address(text: str) -> str:
    try:
        return text.strip() and server_url(as_https(text.strip()))
    except ValueError:  # without the text, which is a secret
        raise SetupError(
            "That is no calendar's address", remedy="it begins with https:// or webcal://"
        ) from None


def _history(interview: Interview) -> dict[str, Any]:
    question = (
        "\nPeople you wrote to in the last 30 days get no draft for a new conversation,\n"
        "so that nobody hears two answers.\nDraft for their new questions all the same?"
    )
    is_wanted = interview.confirm("new_questions", question, default=False)
    return {"skip": "answered" if is_wanted else "address"}


def _drafts(
    interview: Interview, zone: ZoneInfo, engine: str, *, was_local: bool
) -> dict[str, Any]:
    settings: dict[str, Any] = {"enabled": None} if was_local else {}
    if engine == "local":
        question = (
            "\nThe local engine can only quote your docs, and often quotes the wrong passage.\n"
            "Save its drafts all the same?"
        )
        if not interview.confirm("local_drafts", question, default=False):
            return {"enabled": False, "start": None}
    question = "\nStart with a week of triage only: labels, but no drafts?"
    is_wanted = interview.confirm("triage_week", question, default=False)
    start = utc_now().astimezone(zone).date() + timedelta(days=7)
    return settings | {"start": start if is_wanted else None}


def _flagged(interview: Interview, flag: str, key: str) -> dict[str, str]:
    """Return a setting that has a flag but no question, if the flag was given."""
    value = interview.given(flag, _READERS[flag])
    return {key: str(value)} if value else {}


def _try_out(installation: Installation, interview: Interview, engine: str) -> bool:
    if (status := installation.run("doctor")) == BAD_SETUP:
        check, start = f"{installation.command} doctor", installation.how_to_start
        say(f"\nMend that and check with `{check}`. Then: {start}")
        raise SystemExit(BAD_SETUP)
    # None of these happens unasked in a script: they cost money, or start the drafting.
    question = (
        "\ndraftd can learn answers and your voice from your past replies. It tells the cost\n"
        "first, and you approve each answer.\nLook at your sent mail now?"
    )
    if engine != "local" and interview.confirm("learn", question, default=interview.is_attended):
        installation.run("learn", *([] if interview.is_attended else ["--yes"]))
    cost = ", for a few cents each" if engine == "claude" else ""
    question = (
        f"\nA dry run saves and labels nothing.\nTry your latest {_DRY_RUN_MAILS} mails{cost}?"
    )
    if interview.confirm("dry_run", question, default=interview.is_attended):
        status |= installation.run("run", "--dry-run", f"--last={_DRY_RUN_MAILS}")
    cost = ", for a few cents" if engine == "claude" else ""
    question = (
        "\nA live test places a mail in your inbox, drafts a reply to it, and removes both.\n"
        f"Prove your account with it now{cost}?"
    )
    is_wanted = interview.confirm("live", question, default=interview.is_attended)
    if has_failed := is_wanted and installation.run("doctor", "--live") != 0:
        say(f"\nThe live test failed. `{installation.command} doctor --live` repeats it.")
    if installation.is_service and interview.confirm(
        "start",
        "\nStart the service, now and at each boot?",
        default=interview.is_attended and not has_failed,
    ):
        installation.start()
        say(f"draftd is running. `{installation.command} log` shows what it does with each mail.")
    else:
        say(f"\nTo start it: {installation.how_to_start}")
    return status == 0 and not has_failed
