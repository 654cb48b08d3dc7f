"""Lines for the owner's webhook. Each is stored first, so that a crash or an outage loses none."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from draftd.errors import DraftdError, Outage, SetupError
from draftd.providers.alerts import Webhook
from draftd.state.receipts import Action, Reason, Receipt
from draftd.state.store import Store

log = logging.getLogger(__name__)

SECOND_DRAFTD = "Another draftd seems to serve this mailbox from another state folder; stop one."
MAX_AN_HOUR = 60
_PATIENCE = timedelta(minutes=15)
_WORTH_SENDING = timedelta(days=1)
_REMEMBERED = timedelta(days=7)


@dataclass(frozen=True)
class Alerts:
    webhook: Webhook | None
    store: Store
    now: Callable[[], datetime]

    def add(self, key: str, line: str) -> None:
        if self.webhook:
            self.store.outbox.add(key, line, self.now())

    def for_receipt(self, receipt: Receipt) -> None:
        """Alert to urgent or failed mail. None of its words, not even the subject, is sent."""
        if receipt.action is Action.FAILED:
            kind = "Unhandled"  # it may be anyone's
        elif receipt.reason_code is Reason.IMPORTANT:
            kind = "Important"
        elif receipt.category == "urgent":
            kind = "Urgent"
        else:
            return
        if self.store.outbox.count_since(self.now() - timedelta(hours=1)) >= MAX_AN_HOUR:
            self.add(f"flood {self.now():%F %H}", "More urgent mail has come than is listed here.")
            return
        what = "chat with" if receipt.origin == "desk" else "mail from"
        who = receipt.person or "someone unknown"
        self.add(f"mail {receipt.key}", f"{kind} {what} {who}, {receipt.action}: {receipt.reason}")

    def for_fault(self, what: str, fault: DraftdError, good_at: datetime | None) -> None:
        """Alert to a fault once: at once if only the owner can mend it, or else if it lasts."""
        is_final = isinstance(fault, SetupError)
        if is_final or good_at is None or self.now() - good_at >= _PATIENCE:
            self.add(_key(what, good_at, is_final), f"{what} cannot work. {fault}")

    def for_recovery(self, what: str, good_at: datetime | None) -> None:
        if any(_key(what, good_at, is_final) in self.store.outbox for is_final in (True, False)):
            self.add(f"{what} is back since {good_at}", f"{what} works again.")

    def for_second_draftd(self) -> None:
        log.warning("%s", SECOND_DRAFTD)
        self.add(f"second draftd {self.now():%F}", SECOND_DRAFTD)
        self.store.status.set(second_draftd_at=self.now())

    def send(self) -> bool:
        """Post the stored lines, and tell whether all went out. The rest is retried next time."""
        if not self.webhook:
            return True
        outbox = self.store.outbox
        with self.store.lock("alerts"):
            outbox.forget_before(self.now() - _REMEMBERED)
            for key, line in outbox.unsent_since(self.now() - _WORTH_SENDING).items():
                try:
                    self.webhook.post(line)
                except Outage as outage:
                    log.warning("%s", outage)
                    return False
                outbox.mark_sent(key)
        return True


def _key(what: str, good_at: datetime | None, is_final: bool) -> str:
    return f"{what} {'stopped' if is_final else 'waits'} since {good_at}"
