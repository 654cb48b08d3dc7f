"""`draftd learn`."""

import logging
import sys
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

import typer

from draftd.daemon.cli.common import Days, Yes, as_daemon, exit_unless
from draftd.daemon.cli.proposals import review_each
from draftd.daemon.cli.views import usage
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Model
from draftd.daemon.core.terminal import confirmed
from draftd.daemon.learning.answers import estimated_tokens, learn, learner_of
from draftd.daemon.learning.exchanges import Exchange, exchanges_since
from draftd.daemon.learning.voice import MIN_REPLIES, voice_plan
from draftd.daemon.service.exits import FAILED
from draftd.daemon.wiring.context import open_applier
from draftd.providers.engines.prices import estimated_usd

log = logging.getLogger(__name__)


def command(
    cli: typer.Context,
    days: Days = 365,
    limit: Annotated[
        int, typer.Option(min=1, max=20_000, metavar="N", help="The most replies.")
    ] = 2_000,
    yes: Yes = False,
) -> None:
    installation = as_daemon(cli)
    config = load_config(installation.config)
    with open_applier(config, installation.folder, is_budgeted=False) as applier:
        context, refused = applier.context, 0
        learner_of(context)
        applier.resume()
        exchanges = exchanges_since(
            context.now() - timedelta(days=days), limit, context, only_new=True
        )
        if exchanges:
            log.info("%s", _price_of(exchanges, config.model))
            if not (yes or confirmed("Go on?")):
                log.info("Nothing was sent to the model.")
                raise SystemExit(FAILED)
            refused = learn(exchanges, applier)
            if len(exchanges) >= MIN_REPLIES:
                applier.apply(voice_plan(exchanges, context))
        if refused:
            log.warning("The model refused %d replies. Another run tries them again.", refused)
        if len(exchanges) >= limit:
            log.info("It stopped at %d replies. Another run goes on with older ones.", limit)
        pending = len(context.store.proposals.pending())
        cost = usage(context.meter.all_calls) or "nothing"
        log.info("Read %d new replies, for %s.", len(exchanges) - refused, cost)
        print(
            f"Proposed answers to review: {pending}. No customer is told one until you approve it."
        )
        if pending and sys.stdin.isatty() and not yes and confirmed("Review them now?"):
            review_each(applier)
        elif pending:
            print('Run `draftd proposals review`, or send yourself the note "draftd proposals".')
    exit_unless(not refused)


def _price_of(exchanges: Sequence[Exchange], model: Model) -> str:
    read, written = estimated_tokens(exchanges)
    cost = f"about {read:,} tokens in and {written:,} out"
    if model.engine == "claude":
        cost = (
            f"about ${estimated_usd(model.model_name, read, written):.2f}, outside the daily budget"
        )
    return (
        f"Replies to learn from: {len(exchanges)}, personal ones too. With the mail that each "
        f"answers, they go to {model.url}. That costs {cost}. You can stop, and go on later."
    )
