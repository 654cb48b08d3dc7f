"""`draftd init`: asks, signs in, and only then writes anything."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tzlocal

from draftd.daemon.config.describe import commented
from draftd.daemon.config.load import parse_config
from draftd.daemon.config.save import save_text
from draftd.daemon.config.schema import MailboxSettings
from draftd.daemon.config.secrets import (
    API_KEY,
    ENV_FILE,
    IMAP_PASSWORD,
    store_secrets,
    stored_secret,
)
from draftd.daemon.config.values import Address, ConfidentialUrl, Line
from draftd.daemon.exits import BAD_SETUP
from draftd.daemon.parts import utc_now
from draftd.daemon.place import Place
from draftd.daemon.setup import answers
from draftd.daemon.setup.gmail_sign_in import own_aliases, sign_in_to_gmail
from draftd.daemon.setup.hosts import PROVIDERS, recognise
from draftd.daemon.setup.imap_sign_in import sign_in_to_imap
from draftd.daemon.setup.interview import Interview, as_a, say
from draftd.errors import SetupError
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.mailbox import Alias

_INSTRUCTIONS = "instructions.md"
_DRY_RUN_MAILS = 5
_WAYS_INTO_GMAIL = {
    "password": "an app password, over IMAP. The quickest start.",
    "api": "adds colours and signatures, but needs a Google Cloud project.",
}
_ENGINES = {
    "claude": "the best drafts. Mail and docs go to Anthropic. Needs an API key.",
    "local": "no mail leaves this machine. It only quotes, and answers far less.",
}


@dataclass
class _Account:
    settings: dict[str, Any]
    aliases: list[Alias] = field(default_factory=list)
    secrets: dict[str, str] = field(default_factory=dict)
    new_token: Token | None = None


def set_up(place: Place, interview: Interview) -> bool:
    place.make_writable()
    if place.config.exists():
        interview.require_leave(str(place.config))
    address = interview.ask("address", "Your email address", as_a(Address))
    account = _sign_in(place, interview, address)
    say(f"Signed in as {address}.\n")

    owner = _owner(interview, account.aliases)
    owner["addresses"], only_to = _addresses(interview, address, account.aliases)
    values = {
        "owner": owner,
        "mailbox": account.settings | {"only_to": only_to},
        "knowledge": {"docs": _docs(interview)},
        "model": _model(interview, place.folder, account.secrets),
        "history": _history(interview),
        "drafts": _drafts(interview, ZoneInfo(owner["timezone"])),
        "state": {"dir": place.state_dir},
    }
    _write(place, interview, commented(values), account)
    return _try_out(place, interview, values["model"]["engine"])


def _sign_in(place: Place, interview: Interview, address: str) -> _Account:
    flags = interview.flags
    if flags["provider"]:
        name = interview.choose("provider", "Provider", dict.fromkeys(PROVIDERS, ""))
    elif flags["gmail"] or flags["client"]:
        name = "gmail"
    else:
        name = "" if flags["host"] else recognise(address) or ""
    if provider := PROVIDERS.get(name):
        say(f"This address is on {provider.title}.")
    if name == "gmail" and (
        flags["client"] or interview.choose("gmail", "Sign in with", _WAYS_INTO_GMAIL) == "api"
    ):
        return _gmail_account(place, interview, address)
    settings, password = sign_in_to_imap(interview, address, provider, place.folder)
    return _Account(settings, secrets={IMAP_PASSWORD: password})


def _gmail_account(place: Place, interview: Interview, address: str) -> _Account:
    values = {"kind": "gmail", "user": address, "base_url": _url(interview, "gmail_url")}
    settings = MailboxSettings.model_validate({k: v for k, v in values.items() if v})
    if (path := _token_path(place)).exists():
        with suppress(SetupError):
            return _Account(values, own_aliases(settings, Token.load(path), [address]))
        interview.require_leave(str(path))
    token = sign_in_to_gmail(interview, address)
    return _Account(values, own_aliases(settings, token, [address]), new_token=token)


def _owner(interview: Interview, aliases: list[Alias]) -> dict[str, Any]:
    known_name = next((alias.name for alias in aliases if alias.name), None)
    zone = interview.flags["timezone"] or tzlocal.get_localzone_name() or "UTC"
    return {
        "timezone": str(as_a(ZoneInfo)(zone)),
        "name": interview.ask("name", "Your name, as drafts are signed", as_a(Line), known_name),
        "business": interview.ask("business", "What you sell, in one line", as_a(Line)),
        "instructions": _INSTRUCTIONS,
    }


def _addresses(
    interview: Interview, address: str, aliases: list[Alias]
) -> tuple[list[str], list[str] | None]:
    """Return all the owner's addresses, and those to serve unless that is all of them."""
    known = list(dict.fromkeys([address, *(alias.address for alias in aliases)]))
    question = (
        "\nAdd any other address of this mailbox, such as support@, after a comma.\n"
        "If you take one out, its mail is left alone.\nAddresses to serve"
    )
    served = interview.ask("serve", question, answers.addresses, ", ".join(known))
    everyone = list(dict.fromkeys(served + known))
    return everyone, None if set(served) == set(everyone) else served


def _docs(interview: Interview) -> list[str]:
    question = (
        "\nAnswers come from your docs, and customers may be told anything in them.\n"
        "Folder of your public docs"
    )
    return interview.ask(
        "docs", question, lambda text: [str(answers.docs_path(text))] if text else [], default=""
    )


def _model(interview: Interview, folder: Path, secrets: dict[str, str]) -> dict[str, Any]:
    engine = interview.choose("engine", "Engine", _ENGINES)
    if engine == "claude":
        question = "API key, from https://console.anthropic.com"
        secrets[API_KEY] = answers.ask_for_secret(interview, API_KEY, "key_file", question, folder)
    return {"engine": engine, "base_url": _url(interview, "model_url")}


def _history(interview: Interview) -> dict[str, Any]:
    question = (
        "\nPeople you wrote to in the last 30 days get no draft for a new conversation,\n"
        "so that nobody hears two answers.\nDraft for their new questions all the same?"
    )
    is_wanted = interview.confirm("new_questions", question, default=False)
    return {"skip": "answered" if is_wanted else "address"}


def _drafts(interview: Interview, zone: ZoneInfo) -> dict[str, Any]:
    question = "\nStart with a week of triage only: labels, but no drafts?"
    is_wanted = interview.confirm("triage_week", question, default=False)
    return {"start": utc_now().astimezone(zone).date() + timedelta(days=7) if is_wanted else None}


def _url(interview: Interview, flag: str) -> str | None:
    return as_a(ConfidentialUrl)(url) if (url := interview.flags[flag]) else None


def _token_path(place: Place) -> Path:
    return place.folder / place.state_dir / TOKEN_NAME


def _write(place: Place, interview: Interview, config: str, account: _Account) -> None:
    parse_config(config, place.config)
    for name, value in account.secrets.items():
        if stored_secret(name, place.folder) not in (None, "", value):
            interview.require_leave(f"Another {name} in {place.folder / ENV_FILE}")
    save_text(place.config, config)
    store_secrets(account.secrets, place.folder)
    if account.new_token:
        save_text(_token_path(place), account.new_token.dump(), private=True)
    if not (instructions := place.folder / _INSTRUCTIONS).exists():
        save_text(instructions, (files(__package__) / _INSTRUCTIONS).read_text("utf-8"))
    say(f"\nYour settings are in {place.config}, beside {_INSTRUCTIONS} and {ENV_FILE}.\n")


def _try_out(place: Place, interview: Interview, engine: str) -> bool:
    if (status := place.run("doctor")) == BAD_SETUP:
        say(f"\nMend that, check with `draftd doctor`, and start with `{place.how_to_start}`.")
        raise SystemExit(BAD_SETUP)
    # Neither happens unasked in a script: one may cost money, and the other starts drafting.
    cost = ", for a few cents each" if engine == "claude" else ""
    question = (
        f"\nA dry run saves and labels nothing.\nTry your latest {_DRY_RUN_MAILS} mails{cost}?"
    )
    if interview.confirm("dry_run", question, default=interview.is_attended):
        status |= place.run("run", "--dry-run", f"--last={_DRY_RUN_MAILS}")
    if place.is_service and interview.confirm(
        "start", "\nStart the service, now and at each boot?", default=interview.is_attended
    ):
        place.start()
        say("draftd is running. `draftd log` shows what it does with each mail.")
    else:
        say(f"\nTo start drafting: {place.how_to_start}")
    return status == 0
