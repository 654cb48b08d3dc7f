"""`draftd voice`."""

import logging
from datetime import timedelta
from typing import Annotated

import typer

from draftd.daemon.apply.applier import Applier
from draftd.daemon.cli.common import Yes, as_daemon, exit_unless
from draftd.daemon.config.load import load_config
from draftd.daemon.core.terminal import confirmed
from draftd.daemon.learning.answers import learner_of
from draftd.daemon.learning.exchanges import exchanges_since
from draftd.daemon.learning.voice import MAX_SAMPLED, MIN_REPLIES, SAMPLED_DAYS, voice_plan
from draftd.daemon.wiring.context import open_applier
from draftd.errors import DraftdError

log = logging.getLogger(__name__)


def command(
    cli: typer.Context,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Renew it from your latest replies.")
    ] = False,
    yes: Yes = False,
) -> None:
    installation = as_daemon(cli)
    config = load_config(installation.config)
    with open_applier(config, installation.folder, is_budgeted=False) as applier:
        store = applier.context.store
        if refresh or not store.voice.get().guides:
            _renew(applier, is_confirmed=yes)
        guides = store.voice.get().guides
    for code, guide in guides.items():
        print(f"Language: {code}")
        print(f"Greeting: {guide.greeting or '(none)'}\nClosing: {guide.closing or '(none)'}")
        print(*(f"- {line}" for line in guide.manner), sep="\n")
        print("Phrases:", " | ".join(guide.phrases) or "(none)", end="\n\n")
    log.info(
        "Drafts follow this. What %s says overrules it.",
        config.owner.instructions or "owner.instructions",
    )


def _renew(applier: Applier, *, is_confirmed: bool) -> None:
    context = applier.context
    learner_of(context)
    since = context.now() - timedelta(days=SAMPLED_DAYS)
    if len(replies := exchanges_since(since, MAX_SAMPLED, context, only_new=False)) < MIN_REPLIES:
        raise DraftdError(
            f"Sent has too few replies in your own words from the last year ({len(replies)})",
            remedy=f"try again once there are {MIN_REPLIES}",
        )
    question = (
        f"Send {len(replies)} of your replies to {context.config.model.url}, for a few cents?"
    )
    exit_unless(is_confirmed or confirmed(question))
    applier.apply(voice_plan(replies, context))
