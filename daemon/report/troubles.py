"""What kept draftd from its work. It stands first, since a quiet report could hide it."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from draftd.daemon.drafts.twins import SECOND_DRAFTD
from draftd.daemon.parts import Parts
from draftd.state.handled import CHAT_PREFIX
from draftd.state.receipts import Receipt

_LONGEST_SILENCE = timedelta(hours=1)


def troubles(parts: Parts, since: datetime, receipts: Sequence[Receipt]) -> Iterator[str]:
    store, config, now = parts.store, parts.config, parts.now()
    if fault := store.health.fault():
        yield fault
    if (seen_at := store.health.second_draftd_at()) and seen_at >= since:
        yield SECOND_DRAFTD
    if parts.desk and (fault := store.desk.status().fault):
        yield f"Chats are waiting. {fault}"
    between_polls = timedelta(seconds=config.schedule.poll_seconds)
    if (good_at := store.health.good_at()) and now - good_at > _LONGEST_SILENCE + between_polls:
        yield f"The last good pass was on {good_at.astimezone(config.owner.timezone):%a at %H:%M}."
    for day in sorted({config.day_of(since), config.day_of(now)}):
        if parts.budget.is_spent_on(day):
            budget = f"${config.model.daily_budget:g}"
            yield f"The budget of {budget} ran out on {day:%A}, so mail had to wait for midnight."
    queued = store.queue.due(now + timedelta(days=1))
    if waiting := sum(
        each.readable or each.attempts > 0 or each.ref.startswith(CHAT_PREFIX) for each in queued
    ):
        yield f"Mail and chats that are not handled yet: {waiting}."
    for source in dict.fromkeys(each for receipt in receipts for each in receipt.not_consulted):
        yield f"Not consulted: {source}."
