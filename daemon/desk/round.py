"""A pass's dealings with the support desk. Whatever the desk does, the mail goes on."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.apply.state_effects import close_obligations
from draftd.daemon.config.schema import FIRST_RUN_DAYS
from draftd.daemon.core.drafts import removals_for, withdrawal
from draftd.daemon.core.effects import ArchiveThread
from draftd.daemon.desk.chat import first_unhandled, parse_chat, person_of, staff_wrote_last
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.reading.company import matches
from draftd.providers.desk.desk import DeskDown, DeskFault, DeskReader, Speaker, Thread
from draftd.state.handled import Message, chat_ref
from draftd.state.jobs import Job, JobKind

log = logging.getLogger(__name__)

_NAME = "The desk"
_FOR_A_THREAD_TO_BLAME = timedelta(hours=1)


class DeskRound:
    def __init__(self, desk: DeskReader, applier: Applier) -> None:
        self._desk = desk
        self._applier = applier
        self._context = context = applier.context
        self._store = context.store
        self._pause = timedelta(seconds=context.config.desk.poll_seconds)
        self._open: list[Thread] = []
        self._is_down = True
        self.has_failed = False

    def poll(self) -> None:
        """Queue the threads that have something new."""
        now, days = self._context.now(), self._context.config.mailbox.first_run_days
        backlog = timedelta(days=FIRST_RUN_DAYS if days is None else days)
        horizon = self._store.status.get().desk_horizon or now - backlog
        self._store.status.set(desk_polled_at=now, desk_horizon=horizon)
        with self._noting_faults():
            self._open, self._is_down = self._desk.threads(), False
            for thread in filter(self._may_have_news, self._open):
                with self._store.transaction():
                    self._store.desk_threads.set_activity(thread.id, thread.activity)
                    self._store.queue.add(Job(JobKind.CHAT, thread.id), now)
            # What waited for the desk can be read now, unless it is what brought the desk down.
            self._store.queue.wake(JobKind.CHAT, now, within=self._pause)

    def read(self, job: Job) -> ParsedMail | None:
        """Return what is new in a thread, if anything. One that cannot be read now stays queued."""
        was_down = self._is_down
        with self._noting_faults():
            if not was_down:
                if (parsed := self._news_in(job.target)) is None:
                    self._store.queue.remove(job)
                return parsed
        is_to_blame = self._is_down and not was_down
        wait = self._pause + _FOR_A_THREAD_TO_BLAME * is_to_blame
        self._store.queue.update(job, due_at=self._context.now() + wait)
        return None

    def _news_in(self, thread: str) -> ParsedMail | None:
        ref = chat_ref(thread)
        lines, person = self._desk.read(thread), person_of(self._desk.visitor(thread))
        handled = self._store.handled.at(ref)
        # Once there is an address, what was said without one can be answered after all.
        answerable = [each for each in handled if each.person or not person.address]
        start = first_unhandled(lines, answerable, self._horizon)
        has_an_address_now = start is not None and len(answerable) < len(handled)
        if staff_wrote_last(lines) or has_an_address_now:
            over = (
                handled if staff_wrote_last(lines) else [m for m in handled if m not in answerable]
            )
            self._settle(over)
        return None if start is None else parse_chat(ref, lines, start, person, self._context)

    def _settle(self, messages: Sequence[Message]) -> None:
        """Take messages off the waiting list, and withdraw a draft that answers only them."""
        for removal in removals_for(messages, self._context):
            for ref, draft in removal.drafts.items():
                self._applier.apply(
                    withdrawal(ref, draft, "your team answered in the chat", self._context)
                )
        owed = [each for message in messages for each in self._store.obligations.of(message.key)]
        close_obligations(owed, self._store)

    def finish(self) -> None:
        """Archive the threads whose draft or skip is on record, and that need nobody."""
        needing = self._store.handled.needing_owner()
        # By person too: a chat may have been taken up by a mail's draft that needs the owner.
        waiting = {each.person or each.ref for each in needing}
        waiting |= {chat_ref(j.target) for j in self._store.queue.all() if j.kind is JobKind.CHAT}
        for thread in self._open:
            handled = self._store.handled.at(ref := chat_ref(thread.id))
            is_done = waiting.isdisjoint([ref, *(each.person for each in handled)])
            if handled and is_done and not self._is_down:
                with self._noting_faults():
                    self._close(thread.id, handled)
        if not self.has_failed:
            self._context.alerts.for_recovery(_NAME, self._store.status.get().desk_good_at)
            self._store.status.set(desk_good_at=self._context.now(), desk_fault=None)

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except DeskFault as fault:
            log.warning("%s", fault)
            self.has_failed = True
            self._is_down |= isinstance(fault, DeskDown)
            self._store.status.set(desk_fault=str(fault))
            self._context.alerts.for_fault(_NAME, fault, self._store.status.get().desk_good_at)

    def _close(self, thread: str, handled: list[Message]) -> None:
        last = handled[-1]
        if self._store.desk_threads.closed_after(thread) == last.key:
            return  # so the owner has opened it again
        lines = self._desk.read(thread)
        if first_unhandled(lines, handled, self._horizon) is not None:
            self._store.queue.add(Job(JobKind.CHAT, thread), self._context.now())
            return
        is_ignored = matches(last.person or "", self._context.identity.ignore)
        if not is_ignored and all(line.by is not Speaker.STAFF for line in lines):
            self._applier.perform(ArchiveThread(thread))
        self._store.desk_threads.close(thread, last.key)

    def _may_have_news(self, thread: Thread) -> bool:
        if thread.activity is None or thread.activity != self._store.desk_threads.activity(
            thread.id
        ):
            return True
        # A visitor may leave an address after the last line.
        handled = self._store.handled.at(chat_ref(thread.id))
        has_none = bool(handled) and not any(each.person for each in handled)
        return has_none and bool(person_of(self._desk.visitor(thread.id)).address)

    @property
    def _horizon(self) -> datetime:
        return self._store.status.get().desk_horizon or self._context.now()
