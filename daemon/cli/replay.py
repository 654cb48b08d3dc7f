"""`draftd replay`."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from draftd.daemon.cli.common import Days, Yes, as_caller, exit_unless, must_be_handed_over
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import Context
from draftd.daemon.core.terminal import confirmed
from draftd.daemon.evaluation.replay import Replayed, as_page, past_mail, rerun
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.report.stats import stats_of
from draftd.daemon.service.installation import Installation
from draftd.daemon.wiring.context import open_context, published_docs
from draftd.errors import DraftdError
from draftd.providers.disk import save_text

log = logging.getLogger(__name__)

_ASSUMED_USD_A_DRAFT = 0.05


def command(
    cli: typer.Context,
    days: Days = 30,
    limit: Annotated[
        int, typer.Option(min=1, max=5_000, metavar="N", help="The most mails.")
    ] = 100,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The page. - is standard output.")
    ] = Path("replay.html"),
    yes: Yes = False,
) -> None:
    installation = as_caller(cli)
    is_printed = str(out) == "-"
    if not is_printed and (out.is_dir() or not out.parent.is_dir()):  # before anything is paid for
        raise DraftdError(f"{out} cannot be written", remedy="name a file in a folder that exists")
    make = _from_the_service if must_be_handed_over(installation) else _replayed
    page, is_whole = make(installation, days, limit, yes)
    if page and is_printed:
        print(page)
    elif page:
        save_text(out, page, private=True)
        log.info("Open %s in a browser. It holds your customers' mail.", out)
    exit_unless(is_whole)


def _from_the_service(
    installation: Installation, days: int, limit: int, is_confirmed: bool
) -> tuple[str, bool]:
    """Get the page from the service, which cannot write to the caller's folder."""
    options = [f"--days={days}", f"--limit={limit}", "--out=-"]
    if is_confirmed:
        options.append("--yes")
    with TemporaryFile() as output:
        status = installation.run("replay", *options, into=output)
        output.seek(0)
        return output.read().decode(), status == 0


def _replayed(
    installation: Installation, days: int, limit: int, is_confirmed: bool
) -> tuple[str, bool]:
    config = load_config(installation.config)
    with open_context(
        config, installation.folder, scratch=True, docs=published_docs(config)
    ) as context:
        log.info("Reading the mail of the last %d days.", days)
        if not (mails := past_mail(context.now() - timedelta(days=days), limit, context)):
            log.info("No mail from people was found. Try more --days.")
            return "", True
        log.info("%s", _price_of(mails, context))
        if not (is_confirmed or config.model.engine == "local" or confirmed("Go on?")):
            log.info("Nothing was replayed.")
            return "", False
        caveats = []
        if len(mails) >= limit:
            caveats.append(f"It stopped at {limit} mails. --limit raises that.")
        replayed: list[Replayed] = []
        try:
            rerun(mails, context, replayed)
        except DraftdError as fault:  # what has been paid for is still shown
            if not replayed:
                raise
            log.warning("%s", fault)
            caveats.append(f"It ended after {len(replayed)} of {len(mails)}. {fault.problem}.")
    return as_page(replayed, days, caveats, config), len(replayed) == len(mails)


def _price_of(mails: Sequence[ParsedMail], context: Context) -> str:
    model, count = context.config.model, f"Mails to replay: {len(mails)}."
    if model.engine == "local":
        return f"{count} It costs nothing, and no mail leaves this machine."
    if model.engine == "openai":
        return f"{count} It costs up to {3 * len(mails)} calls to {model.url}, more for rewrites."
    measured = stats_of(context.store, context.now()).usd_a_draft
    each, basis = (
        measured or _ASSUMED_USD_A_DRAFT,
        "your drafts' mean" if measured else "an assumed",
    )
    return (
        f"{count} They go to {model.url} and cost about ${each * len(mails):.2f}, at {basis} "
        f"${each:.3f} each. It stops at what is left of today's budget of ${model.daily_budget:g}."
    )
