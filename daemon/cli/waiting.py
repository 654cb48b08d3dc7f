"""`draftd waiting`."""

import json

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from draftd.daemon.cli.common import AsJson, as_daemon
from draftd.daemon.cli.views import plain
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.core.waiting import age, summary, waiting_list
from draftd.printable import as_sentence
from draftd.state.store import existing_store


def command(cli: typer.Context, as_json: AsJson = False) -> None:
    config, now = load_config(as_daemon(cli).config), utc_now()
    with existing_store(config.state.dir) as store:
        entries, drafts = waiting_list(store), len(store.drafts.open())
    today = config.day_of(now)
    if as_json:
        for entry in entries:
            print(json.dumps(entry.as_record(today)))
        return
    table = Table("ID", "Who and what", "Waiting", "To do", box=box.HORIZONTALS, show_lines=True)
    for entry in entries:
        to_do, reason = entry.advice
        day = entry.snoozed_until(today)
        table.add_row(
            str(entry.receipt.id),
            plain(f"{entry.message.person or entry.who}\n{entry.message.subject}"),
            plain(age(entry.since, now) + ("\npressing" if entry.is_pressing else "")),
            plain(f"Snoozed until {day}" if day else f"{to_do}\n{as_sentence(reason)}"),
        )
    if entries:
        Console().print(table)
    awake = [each for each in entries if not each.snoozed_until(today)]
    print(as_sentence(summary(awake, drafts, now)))
