"""How the drafts have fared. The share that is sent unedited is draftd's real score."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, median

from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.store import Store

USUAL_DAYS = 30


@dataclass(frozen=True)
class Stats:
    days: int
    sent_as_written: int
    sent_with_edits: int
    discarded: int
    answered_otherwise: int
    """The drafts that still waited when the owner wrote a reply of their own."""
    waiting: int
    withdrawn: int
    """The drafts that draftd replaced or found untrue, which the owner has not judged."""
    seconds_to_draft: float | None
    """The median time from a mail's arrival, as is the next."""
    seconds_to_reply: float | None
    usd_a_draft: float | None

    @property
    def decided(self) -> int:
        sent = self.sent_as_written + self.sent_with_edits
        return sent + self.discarded + self.answered_otherwise

    @property
    def share_unedited(self) -> float | None:
        return self.sent_as_written / self.decided if self.decided else None

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """The figures that are known, each with its name."""
        share = f"{self.share_unedited or 0:.0%} ({self.sent_as_written} of {self.decided})"
        figures = {
            "Sent unedited": share if self.decided else None,
            "Arrival to draft": _spoken(self.seconds_to_draft),
            "Arrival to reply": _spoken(self.seconds_to_reply),
            "Cost of a draft": None if self.usd_a_draft is None else f"${self.usd_a_draft:.3f}",
        }
        return [(name, figure) for name, figure in figures.items() if figure]


def stats_of(store: Store, now: datetime, days: int = USUAL_DAYS) -> Stats:
    drafts = store.drafts.made_since(now - timedelta(days=days))
    counts = Counter(draft.status for draft in drafts)
    overtaken = sum(d.status is DraftStatus.WITHDRAWN and d.reply is not None for d in drafts)
    receipts = filter(None, (store.receipts.get(draft.receipt) for draft in drafts))
    costs = [receipt.cost_usd for receipt in receipts]
    return Stats(
        days,
        sent_as_written=counts[DraftStatus.SENT],
        sent_with_edits=counts[DraftStatus.SENT_EDITED],
        discarded=counts[DraftStatus.DISCARDED],
        answered_otherwise=overtaken,
        waiting=sum(counts[status] for status in OPEN),
        withdrawn=counts[DraftStatus.WITHDRAWN] - overtaken,
        seconds_to_draft=_median(_waits([(d, d.made_at) for d in drafts], store)),
        seconds_to_reply=_median(_waits([(d, d.reply.at) for d in drafts if d.reply], store)),
        usd_a_draft=fmean(c or 0 for c in costs) if costs and None not in costs else None,
    )


def _waits(events: Sequence[tuple[DraftRecord, datetime]], store: Store) -> Iterator[float]:
    """Yield, for each mail, the seconds until the first of its events."""
    first: dict[str, datetime] = {}
    for draft, at in events:
        for key in draft.answers:
            first[key] = min(at, first.get(key, at))
    for key, at in first.items():
        if message := store.handled.get(key):
            yield max(0, (at - message.arrived).total_seconds())


def _median(values: Iterable[float]) -> float | None:
    return round(median(listed), 1) if (listed := list(values)) else None


def _spoken(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    units = (("days", 86_400), ("h", 3_600), ("min", 60))
    name, size = next(((name, size) for name, size in units if seconds >= 2 * size), ("s", 1))
    return f"{seconds / size:.0f} {name}"
