"""`draftd replay`."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile

from draftd.daemon.cli.context import must_be_handed_over
from draftd.daemon.config.load import load_config
from draftd.daemon.config.save import save_text
from draftd.daemon.intake.mail import Arrival
from draftd.daemon.learning.stats import stats_of
from draftd.daemon.parts import Parts
from draftd.daemon.place import Place
from draftd.daemon.replay.page import as_page
from draftd.daemon.replay.rerun import Replayed, past_mail, rerun
from draftd.daemon.terminal import confirmed
from draftd.daemon.wiring import assemble, published_docs
from draftd.errors import DraftdError

log = logging.getLogger(__name__)

_ASSUMED_USD_A_DRAFT = 0.05


def replay(place: Place, days: int, limit: int, out: Path, *, is_confirmed: bool) -> bool:
    is_printed = str(out) == "-"
    if not is_printed and (out.is_dir() or not out.parent.is_dir()):  # before anything is paid for
        raise DraftdError(f"{out} cannot be written", remedy="name a file in a folder that exists")
    make = _from_the_service if must_be_handed_over(place) else _replayed
    page, is_whole = make(place, days, limit, is_confirmed)
    if page and is_printed:
        print(page)
    elif page:
        save_text(out, page, private=True)
        log.info("Open %s in a browser. It holds your customers' mail.", out)
    return is_whole


def _from_the_service(place: Place, days: int, limit: int, is_confirmed: bool) -> tuple[str, bool]:
    """The service cannot write to the caller's folder."""
    options = [f"--days={days}", f"--limit={limit}", "--out=-"]
    if is_confirmed:
        options.append("--yes")
    with TemporaryFile() as output:
        status = place.run("replay", *options, into=output)
        output.seek(0)
        return output.read().decode(), status == 0


def _replayed(place: Place, days: int, limit: int, is_confirmed: bool) -> tuple[str, bool]:
    config = load_config(place.config)
    with assemble(config, place.folder, scratch=True, docs=published_docs(config)) as parts:
        log.info("Reading the mail of the last %d days.", days)
        if not (arrivals := past_mail(parts.now() - timedelta(days=days), limit, parts)):
            log.info("No mail from people was found. Try more --days.")
            return "", True
        log.info("%s", _price_of(arrivals, parts))
        if not (is_confirmed or config.model.engine == "local" or confirmed("Go on?")):
            log.info("Nothing was replayed.")
            return "", False
        caveats = []
        if len(arrivals) >= limit:
            caveats.append(f"It stopped at {limit} mails. --limit raises that.")
        replayed: list[Replayed] = []
        try:
            replayed.extend(rerun(arrivals, parts))
        except DraftdError as fault:  # what has been paid for is still shown
            if not replayed:
                raise
            log.warning("%s", fault)
            caveats.append(f"It ended after {len(replayed)} of {len(arrivals)}. {fault.problem}.")
    return as_page(replayed, days, caveats, config), len(replayed) == len(arrivals)


def _price_of(arrivals: Sequence[Arrival], parts: Parts) -> str:
    model, count = parts.config.model, f"Mails to replay: {len(arrivals)}."
    if model.engine == "local":
        return f"{count} It costs nothing, and no mail leaves this machine."
    if model.engine == "openai":
        return (
            f"{count} It costs up to {3 * len(arrivals)} calls to {model.url}, more for rewrites."
        )
    measured = stats_of(parts.store, parts.now()).usd_a_draft
    each, basis = (
        measured or _ASSUMED_USD_A_DRAFT,
        "your drafts' mean" if measured else "an assumed",
    )
    return (
        f"{count} They go to {model.url} and cost about ${each * len(arrivals):.2f}, at {basis} "
        f"${each:.3f} each. It stops at what is left of today's budget of ${model.daily_budget:g}."
    )
