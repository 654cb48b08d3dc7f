"""`draftd voice`."""

import logging

import typer

from draftd.daemon.cli.common import as_daemon
from draftd.daemon.config.load import load_config
from draftd.daemon.owner import voice
from draftd.daemon.wiring.context import open_context
from draftd.errors import DraftdError

log = logging.getLogger(__name__)


def command(cli: typer.Context) -> None:
    installation = as_daemon(cli)
    config = load_config(installation.config)
    with open_context(config, installation.folder, scratch=True) as context:
        sample = voice.sample_replies(context)
    if len(sample.replies) < voice.MIN_REPLIES:
        raise DraftdError(
            f"Sent has too few replies in your own words from the last {voice.DAYS} days "
            f"({len(sample.replies)})",
            remedy=f"try again once there are {voice.MIN_REPLIES}",
        )
    path = config.owner.instructions or "a file, and name that in owner.instructions"
    counts = len(sample.replies), len(sample.edits)
    log.info("From %d replies, %d of them edited drafts. If it fits, put it in %s.", *counts, path)
    print(f"\n{voice.tone_section(sample)}", end="")
