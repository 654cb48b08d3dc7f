"""Reads the mail and chats in the queue, and drops from it what is not draftd's to answer."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, repeat

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.effects import ChangeLabels
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.daemon.desk.round import DeskRound
from draftd.daemon.inbox.collect import position_of
from draftd.daemon.inbox.mail import ParsedMail, parse_mail, plan_mail
from draftd.daemon.inbox.order import MailJob
from draftd.daemon.inbox.redraft import spare_redrafts, swept_up
from draftd.daemon.leads.incoming import update_lead_from_mail
from draftd.daemon.owner.notes import tidy_if_a_copy
from draftd.daemon.reading.own_mail import is_own_mail
from draftd.daemon.reading.types import Screen
from draftd.daemon.upkeep.waiting import take_in_teammates_mail
from draftd.providers.mail.mailbox import Label
from draftd.state.jobs import Job, JobKind
from draftd.state.receipts import Reason

_REDRAFT = frozenset({Label.REDRAFT})
_SWEPT_UP = (
    "Redraft was on several people's mail at once, and you had deleted or sent this one's "
    'draft; for a new one, forward the mail to yourself with the first line "draftd"'
)


class MailReader:
    def __init__(self, applier: Applier, desk: DeskRound | None) -> None:
        self._applier = applier
        self._context = applier.context
        self._store = applier.context.store
        self._desk = desk

    def read(self, job: Job) -> ParsedMail | None:
        if (parsed := self._fetch(job)) is None:
            return None
        message = parsed.message
        if self._store.forgotten.covers(message.person, message.arrived) and not parsed.redraft:
            self._store.queue.remove(job)
            return None
        update_lead_from_mail(parsed, self._context)
        take_in_teammates_mail(parsed, self._applier)
        return parsed

    def answer(self, mail: MailJob) -> None:
        # If the first plan is stale, the mail is read again for the second.
        mails = chain([mail.parsed], map(self.read, repeat(mail.job)))

        def plan() -> Plan | None:
            parsed = next(mails)
            if not parsed or self._is_handled(parsed):
                return None
            return plan_mail(parsed, mail.older, self._context)

        self._applier.run_job(mail.job, plan)

    def one_redraft_each(
        self, mails: Sequence[tuple[Job, ParsedMail]]
    ) -> Iterator[tuple[Job, ParsedMail]]:
        """Take spare Redraft labels off first: after a crash, one left alone would be served."""
        spare = spare_redrafts([parsed for _, parsed in mails])
        meant = [parsed for _, parsed in mails if parsed.message.ref not in spare]
        refused = {each.message.ref for each in swept_up(meant, self._store)}
        for job, parsed in mails:
            message, screened = parsed.message, parsed.mail.screened
            if message.ref not in spare | refused:
                yield job, parsed
                continue
            unmark = ChangeLabels(message.ref, remove=_REDRAFT)
            if message.ref in refused:
                outcome, now = Outcome(Reason.NOTE_REFUSED, _SWEPT_UP), self._context.now()
                self._applier.apply(
                    side_plan(message, f"redraft {message.key}", outcome, now).adding(unmark)
                )
            else:
                self._applier.perform(unmark)
            if (screened and screened.kind is Screen.OWN) or message.arrived < self._horizon:
                self._store.queue.remove(job)
            else:
                yield job, parsed.without_redraft

    @property
    def _horizon(self) -> datetime:
        return position_of(self._context.config, self._store, self._context.now()).horizon

    def _is_handled(self, parsed: ParsedMail) -> bool:
        message = parsed.message
        if parsed.redraft or message.key not in self._store.handled:
            return False
        if parsed.labels:  # so it is no second copy, but was moved or renumbered
            self._store.handled.relocate(message.key, message.ref)
        return True

    def _fetch(self, job: Job) -> ParsedMail | None:
        if self._desk and job.kind is JobKind.CHAT:
            return self._desk.read(job)
        stored = self._context.mailbox.fetch(job.target) if job.kind is JobKind.MAIL else None
        if stored and (stored.arrived >= self._horizon or Label.REDRAFT in stored.labels):
            if not is_own_mail(stored.raw):
                if (parsed := parse_mail(stored, self._context)).mail.note:
                    tidy_if_a_copy(stored, self._applier)
                return parsed
            self._applier.perform(ChangeLabels(stored.ref, remove=stored.labels & _REDRAFT))
        self._store.queue.remove(job)
        return None
