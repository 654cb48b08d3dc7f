"""`draftd demo`: an ordinary pass, with a config that it writes to a new folder."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.resources import as_file, files
from pathlib import Path
from statistics import mode

from rich.console import Console

from draftd.daemon.cli.follow_ups import show_round
from draftd.daemon.cli.views import plain, show_receipt, show_receipts
from draftd.daemon.config.describe import commented
from draftd.daemon.config.load import load_config
from draftd.daemon.leads.book import merge
from draftd.daemon.leads.rounds import RoundSummary, draft_follow_ups
from draftd.daemon.leads.tables import csv_rows, leads_in
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Party
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.wiring import assemble
from draftd.errors import MessageFault, SetupError
from draftd.providers.mail.files import FilesMailbox
from draftd.state.receipts import Action

_MAILS_TO_GUESS_FROM = 200


def run_demo(mail: Path | None, docs: Path | None, addresses: Sequence[str]) -> bool:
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
    owner = config.owner
    console.print(plain(f"Reading the mail of {owner.name} ({', '.join(owner.addresses)})."))
    console.print("The first run downloads a small model (90 MB). No mail leaves this machine.")
    with assemble(config, folder) as parts:
        summary = run_pass(parts)
        receipts = summary.receipts_in(parts.store)
        if mail is None:
            merge(
                leads_in(csv_rows((folder / "leads.csv").read_bytes()), day_first=None).leads,
                parts.store,
                parts.now(),
            )
        follow_ups = RoundSummary() if mail else draft_follow_ups(parts)
    show_receipts(receipts, zone=None)
    drafted = [each for each in receipts if each.action is Action.DRAFTED and each.draft]
    if drafted:
        show_receipt(drafted[0], owner.timezone)
    if follow_ups.receipts:
        console.rule("Follow-ups to the leads in leads.csv", align="left")
        show_round(follow_ups, with_texts=True)
        console.print()
    saved = len(drafted) + sum(each.action is Action.DRAFTED for _, each in follow_ups.receipts)
    console.print(plain(f"{saved} drafts are in {config.mailbox.drafts}, as .eml files."))
    console.print(plain(f"To see any receipt: {sys.argv[0]} --config {path} why ID"))
    console.print("That was the local engine, which only quotes. Claude writes in its own words.")
    return not summary.postponed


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
