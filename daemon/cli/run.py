"""`draftd run`."""

import logging
import time
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from draftd.daemon.cli.common import as_daemon, exit_unless
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config, DraftSettings
from draftd.daemon.service.health import noting_faults
from draftd.daemon.service.systemd import last_words_as_status
from draftd.daemon.service.worker import PASS_SECONDS, ending_at
from draftd.daemon.wiring.context import open_applier
from draftd.state.store import Store

log = logging.getLogger(__name__)

_TURN_SECONDS = 20


def command(
    cli: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Make one pass, then exit.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what one pass would do, and change nothing.")
    ] = False,
    triage_only: Annotated[
        bool, typer.Option("--triage-only", help="Sort and label, but write no drafts.")
    ] = False,
    last: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, metavar="N", help="In a dry run, only the latest N mails."),
    ] = None,
) -> None:
    if last and not dry_run:
        raise typer.BadParameter("it goes with --dry-run.", param_hint="--last")
    installation = as_daemon(cli)
    with last_words_as_status():
        config = load_config(installation.config)
        if triage_only:  # with a date of its own, so that no note which reset the config applies
            config = config.model_copy(
                update={"drafts": DraftSettings(enabled=False, start=date.max)}
            )
        # Each imports what it needs, since the daemon stays in memory and must load little.
        if dry_run:
            _dry_run(config, installation.folder, last)
        elif once:
            _run_once(config, installation.folder)
        else:
            from draftd.daemon.service.resident import serve

            serve(config, installation.folder)


def _run_once(config: Config, folder: Path) -> None:
    from draftd.daemon.service.one_pass import run_pass

    with (
        ending_at(PASS_SECONDS),
        noting_faults(config, folder),
        open_applier(config, folder) as applier,
    ):
        exit_unless(_gets_its_turn(applier.context.store))
        summary = run_pass(applier)
    if not summary.actions and not summary.postponed:
        log.info("No new mail.")
    exit_unless(summary.went_well)


def _dry_run(config: Config, folder: Path, last: int | None) -> None:
    from draftd.daemon.cli.views import show_receipt
    from draftd.daemon.service.one_pass import run_pass

    with open_applier(config, folder, dry_run=True) as applier:
        summary = run_pass(applier, last)
        for receipt in summary.receipts_in(applier.context.store):
            if receipt.draft or receipt.questions or receipt.bot_errors:
                show_receipt(receipt, config.owner.timezone)
    log.info("That was a dry run: nothing was saved or labelled.")
    if not summary.actions and not summary.postponed:
        log.info("No new mail.")
    exit_unless(summary.went_well)


def _gets_its_turn(store: Store) -> bool:
    """Wait a little for a pass that is running, but not so long that cron's would pile up."""
    if store.is_locked("pass"):
        log.info("Another pass is running and holds the lock; waiting up to %d s.", _TURN_SECONDS)
    deadline = time.monotonic() + _TURN_SECONDS
    while store.is_locked("pass"):
        if time.monotonic() > deadline:
            log.warning("The other pass is still running, so this one has done nothing.")
            return False
        time.sleep(0.1)
    return True
