"""Keeps how each poll and pass ended, for `doctor`, and tells the webhook and the heartbeat."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from draftd.daemon.config.connections import webhook_of
from draftd.daemon.config.schema import Config
from draftd.daemon.core.alerts import Alerts
from draftd.daemon.core.context import Context, utc_now
from draftd.errors import DraftdError, Outage, to_user_error
from draftd.providers.alerts import Webhook
from draftd.state.store import open_store

log = logging.getLogger(__name__)

_DAEMON = "draftd"


def note_good(context: Context) -> None:
    context.alerts.for_recovery(_DAEMON, context.store.status.get().good_at)
    context.store.status.set(good_at=context.now(), fault=None)
    context.alerts.send()
    if context.heartbeat:
        try:
            context.heartbeat.ping()
        except Outage as outage:
            log.warning("%s", outage)


@contextmanager
def noting_faults(
    config: Config, folder: Path, now: Callable[[], datetime] = utc_now
) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        fault = to_user_error(error)
        webhook = None
        with suppress(DraftdError):  # its missing secret may be the fault
            webhook = webhook_of(config, folder)
        try:
            with open_store(config.state.dir) as store:
                store.status.set(fault=str(fault))
                alerts = Alerts(webhook, store, now)
                alerts.for_fault(_DAEMON, fault, store.status.get().good_at)
                alerts.send()
        except (DraftdError, OSError):  # and so may the state folder
            line = f"{_DAEMON} cannot work. {fault}"
            _post_once(webhook, line, config.state.dir / f"alerted-{config.day_of(now())}")
        raise


@cache
def _post_once(webhook: Webhook | None, line: str, stamp: Path) -> None:
    """Post a line once. The stamp tells cron's next run, and the cache tells this process."""
    with suppress(Outage, OSError):
        if webhook and not os.access(stamp, os.F_OK):
            webhook.post(line)
            stamp.touch(0o600)
