"""What opens a pass: all that the owner, the docs and time have changed since the last one.

It asks no model, so an untrue draft is marked even while the model is down.
"""

from datetime import timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import read_own_mail
from draftd.daemon.leads.book import expire_their_words
from draftd.daemon.learning.voice import queue_if_drafts_were_edited
from draftd.daemon.owner.corrections import take_in_corrections
from draftd.daemon.owner.notes import take_in_note
from draftd.daemon.owner.sent_note import read_note
from draftd.daemon.service.schedule import docs_stamp, is_hourly_look_due, may_docs_have_changed
from draftd.daemon.upkeep.privacy import expire
from draftd.daemon.upkeep.refresh import queue_what_the_docs_changed
from draftd.daemon.upkeep.tracking import track_drafts
from draftd.daemon.upkeep.waiting import (
    confirm_upgraded,
    follow_drafts_fate,
    follow_moved_mail,
    remind_of_pressing_mail,
    take_in_reply,
)
from draftd.errors import unless_refused
from draftd.state.jobs import JobKind

_MAX_SENT = 500  # in a pass, which could not read many more under Gmail's quota


def catch_up(applier: Applier) -> None:
    context, store = applier.context, applier.context.store
    config, status = context.config, store.status.get()
    stamp = docs_stamp(config)  # before the docs are read, so that no change is missed
    before = context.now() - timedelta(days=config.state.keep_days)
    expire(store, before)
    if status.upkeep_at is None or config.day_of(status.upkeep_at) != context.today:
        expire_their_words(store, config.day_of(before))
    take_in_sent(applier)
    take_in_corrections(applier)
    confirm_upgraded(context)
    follow_drafts_fate(applier)
    follow_moved_mail(applier, is_thorough=is_hourly_look_due(status, context.now()))
    remind_of_pressing_mail(context)
    queue_if_drafts_were_edited(context)
    if may_docs_have_changed(stamp, status, context.now()) or stamp != docs_stamp(config):
        queue_what_the_docs_changed(applier)
        store.status.set(docs_checked_at=context.now(), docs_stamp=stamp)
    store.status.set(upkeep_at=context.now())


def take_in_sent(applier: Applier) -> None:
    """Act on the owner's notes and replies. It can safely be repeated."""
    context, store = applier.context, applier.context.store
    jobs = [job for job in store.queue.all() if job.kind is JobKind.SENT][:_MAX_SENT]
    written_to = set[str]()
    for job in jobs:
        with unless_refused("follow up a sent mail"):
            if stored := context.mailbox.fetch(job.target):
                sent = read_own_mail(stored, context.config)
                if note := read_note(stored, context):
                    take_in_note(note, applier)
                else:
                    take_in_reply(sent, applier)
                written_to |= sent.readers
    track_drafts(sorted(written_to), applier)
    with store.transaction():
        for job in jobs:
            store.queue.remove(job)
