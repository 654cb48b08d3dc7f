"""`draftd run`."""

import logging
from pathlib import Path

from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config, Drafts

log = logging.getLogger(__name__)


def run_mailbox(path: Path, *, once: bool, dry_run: bool, triage_only: bool) -> bool:
    config, folder = load_config(path), path.absolute().parent
    if triage_only:
        config = config.model_copy(update={"drafts": Drafts(enabled=False)})
    if once or dry_run:
        return _run_once(config, folder, dry_run=dry_run)

    from draftd.daemon.service.resident import serve

    serve(config, folder)
    return True


def _run_once(config: Config, folder: Path, *, dry_run: bool) -> bool:
    # The daemon must not load these: it stays in memory, and leaves the passes to a child.
    from draftd.daemon.cli.views import show_receipt
    from draftd.daemon.service.one_pass import run_pass
    from draftd.daemon.wiring import assemble

    with assemble(config, folder, scratch=dry_run) as parts:
        summary = run_pass(parts)
    if dry_run:
        for receipt in summary.receipts:
            if receipt.draft or receipt.questions:
                show_receipt(receipt, config.owner.timezone)
        log.info("That was a dry run: nothing was saved or labelled.")
    if not summary.receipts and not summary.postponed:
        log.info("No new mail.")
    return summary.went_well
