"""`draftd demo`: an ordinary pass, with a config that it writes to a new folder."""

import logging
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.resources import as_file, files
from pathlib import Path
from statistics import mode
from typing import Annotated

import typer
from rich.console import Console

from draftd.daemon.cli.common import exit_unless
from draftd.daemon.cli.views import plain, show_receipt, show_receipts, show_round
from draftd.daemon.config.describe import commented
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.core.terminal import log_events
from draftd.daemon.leads.book import merge
from draftd.daemon.leads.rounds import RoundSummary, draft_follow_ups
from draftd.daemon.leads.tables import csv_rows, leads_in
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Party
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.wiring.context import open_applier
from draftd.errors import MessageFault, SetupError
from draftd.providers.mail.files import FilesMailbox
from draftd.state.receipts import Action

_MAILS_TO_GUESS_FROM = 200


def command(
    mail: Annotated[
        Path | None, typer.Option(help="Your own export: .eml files, a Maildir or an mbox.")
    ] = None,
    docs: Annotated[Path | None, typer.Option(help="Your own docs: a folder or a file.")] = None,
    owner: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Your address, if the guess is wrong. Repeatable."),
    ] = None,
) -> None:
    log_events(logging.WARNING)
    addresses = owner or []
    if (mail is None) != (docs is None) or (addresses and mail is None):
        raise SetupError("Your own mail needs your own docs", remedy="give both --mail and --docs")
    folder = Path(tempfile.mkdtemp(prefix="draftd-demo-"))
    path = folder / "draftd.toml"
    if mail and docs:
        path.write_text(_config_for(mail, docs, addresses, folder), encoding="utf-8")
    else:
        with as_file(files("draftd.daemon")) as package:
            for part in (package / "sample").iterdir():
                (shutil.copytree if part.is_dir() else shutil.copy)(part, folder / part.name)
    config = load_config(path)

    console = Console(soft_wrap=True)
    who = config.owner
    console.print(plain(f"Reading the mail of {who.name} ({', '.join(who.addresses)})."))
    console.print("The first run downloads a small model (90 MB). No mail leaves this machine.")
    with open_applier(config, folder) as applier:
        summary, store = run_pass(applier), applier.context.store
        receipts, follow_ups = summary.receipts_in(store), RoundSummary()
        if mail is None:
            rows = csv_rows((folder / "leads.csv").read_bytes())
            merge(leads_in(rows, day_first=None).leads, store, utc_now())
            follow_ups = draft_follow_ups(applier)
    show_receipts(receipts, zone=None)
    drafted = [each for each in receipts if each.action is Action.DRAFTED and each.draft]
    if drafted:
        show_receipt(drafted[0], who.timezone)
    if follow_ups.receipts:
        console.rule("Follow-ups to the leads in leads.csv", align="left")
        show_round(follow_ups, with_texts=True)
        console.print()
    saved = len(drafted) + sum(each.action is Action.DRAFTED for _, each in follow_ups.receipts)
    console.print(plain(f"{saved} drafts are in {config.mailbox.drafts}, as .eml files."))
    console.print(plain(f"To see any receipt: {sys.argv[0]} --config {path} why ID"))
    console.print("That was the local engine, which only quotes. Claude writes in its own words.")
    exit_unless(not summary.postponed)


def _config_for(mail: Path, docs: Path, addresses: Sequence[str], folder: Path) -> str:
    owner = _most_written_to(mail, folder / "drafts", addresses)
    company = owner.address.partition("@")[2].partition(".")[0].title()
    return commented(
        {
            "owner": {
                "name": owner.name,
                "addresses": list(addresses) or [owner.address],
                "business": company or "A small company",
            },
            "mailbox": {"kind": "files", "path": str(mail.absolute()), "drafts": "drafts"},
            "model": {"engine": "local"},
            "knowledge": {"docs": [str(docs.absolute())]},
            "state": {"dir": "var"},
        }
    )


def _most_written_to(mail: Path, drafts: Path, among: Sequence[str]) -> Party:
    """Guess whose export this is."""
    recipients = [Party(address.lower()) for address in among]
    with closing(FilesMailbox(mail, drafts, [])) as mailbox:
        refs = mailbox.changes(None, datetime.min.replace(tzinfo=UTC)).arrived
        for stored in filter(None, map(mailbox.fetch, refs[-_MAILS_TO_GUESS_FROM:])):
            with suppress(MessageFault):
                recipients += read(stored.raw, Identity()).to
    if not refs:
        raise SetupError(f"No mail was found in {mail}", remedy="name .eml files or an mbox")
    if not recipients:
        raise SetupError("The mail names no recipient", remedy="give yours with --owner")
    address = recipients[0].address if among else mode(each.address for each in recipients)
    names = [each.name for each in recipients if each.address == address and each.name]
    return Party(address, mode(names) if names else address.partition("@")[0].title())
