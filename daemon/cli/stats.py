"""`draftd stats`."""

import json
from dataclasses import asdict

import typer
from rich.console import Console

from draftd.daemon.cli.common import AsJson, Days, as_daemon
from draftd.daemon.cli.views import facts
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.report.stats import stats_of
from draftd.state.store import existing_store


def command(cli: typer.Context, days: Days = 30, as_json: AsJson = False) -> None:
    with existing_store(load_config(as_daemon(cli).config).state.dir) as store:
        stats = stats_of(store, utc_now(), days)
    if as_json:
        print(json.dumps(asdict(stats) | {"share_unedited": stats.share_unedited}))
        return
    counts = {
        "Sent as written": stats.sent_as_written,
        "Sent with edits": stats.sent_with_edits,
        "Discarded": stats.discarded,
        "Answered otherwise": stats.answered_otherwise,
        "Still waiting": stats.waiting,
        "Replaced or withdrawn": stats.withdrawn,
    }
    print(f"Drafts of the last {days} days: {sum(counts.values())}.")
    if any(counts.values()):
        rows = [("", " "), *stats.headlines, ("", " "), *((n, str(c)) for n, c in counts.items())]
        Console().print(facts(rows))
