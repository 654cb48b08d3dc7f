"""`draftd report`."""

from typing import Annotated

import typer

from draftd.daemon.cli.common import as_daemon
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.report.contents import gather
from draftd.daemon.report.render import as_html, as_text
from draftd.daemon.service.daily import deliver_report
from draftd.daemon.service.schedule import is_report_due
from draftd.daemon.wiring.context import open_context
from draftd.state.store import open_store


def command(
    cli: typer.Context,
    deliver: Annotated[
        bool, typer.Option("--deliver", help="Place today's in your inbox, unless that was done.")
    ] = False,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="With --deliver: not before schedule.report.")
    ] = False,
    html: Annotated[bool, typer.Option("--html", help="Print it as a phone gets it.")] = False,
) -> None:
    installation = as_daemon(cli)
    config, folder = load_config(installation.config), installation.folder
    if not deliver:
        with open_context(config, folder, scratch=True) as context:
            print((as_html if html else as_text)(gather(context, folder), context))
        return
    with open_store(config.state.dir) as store:
        if if_due and not is_report_due(config, store, utc_now()):
            return
    if not deliver_report(config, folder):
        print("Today's report has been placed already.")
