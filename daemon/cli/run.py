"""`draftd run`."""

import logging
import time
from contextlib import nullcontext

from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config, Drafts
from draftd.daemon.place import Place
from draftd.daemon.service.health import noting_faults
from draftd.daemon.service.notify import last_words_as_status
from draftd.state.store import Store

log = logging.getLogger(__name__)

_TURN_SECONDS = 20


def run_daemon(place: Place, *, triage_only: bool) -> bool:
    from draftd.daemon.service.resident import serve

    with last_words_as_status():
        serve(_config(place, triage_only), place.folder)
    return True


def run_once(place: Place, *, triage_only: bool, dry_run: bool, last: int | None) -> bool:
    # The daemon must not load these: it stays in memory, and leaves the passes to a child.
    from draftd.daemon.cli.views import show_receipt
    from draftd.daemon.service.one_pass import run_pass
    from draftd.daemon.service.worker import PASS_SECONDS, ending_at
    from draftd.daemon.wiring import assemble

    config = _config(place, triage_only)
    with (
        nullcontext() if dry_run else ending_at(PASS_SECONDS),
        nullcontext() if dry_run else noting_faults(config, place.folder),
        assemble(config, place.folder, scratch=dry_run) as parts,
    ):
        if not dry_run and not _gets_its_turn(parts.store):
            return False
        summary = run_pass(parts, last)
        receipts = summary.receipts_in(parts.store) if dry_run else []
    if dry_run:
        for receipt in receipts:
            if receipt.draft or receipt.questions or receipt.bot_errors:
                show_receipt(receipt, config.owner.timezone)
        log.info("That was a dry run: nothing was saved or labelled.")
    if not summary.actions and not summary.postponed:
        log.info("No new mail.")
    return summary.went_well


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


def _config(place: Place, triage_only: bool) -> Config:
    config = load_config(place.config)
    return config.model_copy(update={"drafts": Drafts(enabled=False)}) if triage_only else config
