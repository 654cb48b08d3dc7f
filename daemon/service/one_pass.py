"""One pass over the mail and the desk: collect what is new, then take each to its receipt."""

import logging
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import groupby

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.effects import CreateLabels
from draftd.daemon.core.terminal import progress
from draftd.daemon.desk.round import DeskRound
from draftd.daemon.inbox.collect import find_news, is_rationed, workable
from draftd.daemon.inbox.order import MailJob, in_order
from draftd.daemon.leads.rounds import review_leads
from draftd.daemon.service.catch_up import catch_up, take_in_sent
from draftd.daemon.service.health import note_good
from draftd.daemon.service.jobs import HANDLERS, Attempts
from draftd.daemon.service.mail_jobs import MailReader
from draftd.providers.overlap import LaneTask, run_together
from draftd.state.jobs import Job, JobKind
from draftd.state.receipts import Action, Receipt
from draftd.state.store import Store

log = logging.getLogger(__name__)

_BATCH = 200  # mails in memory at a time
_BETWEEN_LOOKS = timedelta(minutes=1)
_ALONE = object()
"""The lane of mail that has failed before: if it kills the process, it takes no other with it."""


@dataclass(frozen=True)
class Summary:
    actions: dict[int | None, Action]
    """Each receipt's action, by id. The receipts themselves would fill the memory in a flood."""
    postponed: int
    """How many jobs have to wait: for another attempt, for tomorrow's budget, or for the desk."""

    @property
    def went_well(self) -> bool:
        return not self.postponed and Action.FAILED not in self.actions.values()

    def receipts_in(self, store: Store) -> list[Receipt]:
        return list(filter(None, map(store.receipts.get, self.actions)))


def run_pass(applier: Applier, last: int | None = None) -> Summary:
    """Make one pass. With `last`, take only that many of the newest mails."""
    with applier.context.store.lock("pass"):
        return _Pass(applier).run(last)


class _Pass:
    def __init__(self, applier: Applier) -> None:
        self._applier = applier = replace(applier, on_receipt=self._note)
        self._context = context = applier.context
        self._store = context.store
        self._actions: dict[int | None, Action] = {}
        self._attempts = Attempts(applier)
        self._desk = DeskRound(context.desk, applier) if context.desk else None
        self._reader = MailReader(applier, self._desk)
        self._answered: set[Job] = set()
        self._collected_at = context.now()
        self._webhook_answers = True

    def run(self, last: int | None) -> Summary:
        self._applier.resume()
        if self._store.status.get().good_at is None:
            self._applier.perform(CreateLabels())
        self._collect()
        catch_up(self._applier)
        if self._desk:
            self._desk.poll()
        if last:
            self._answer_only(self._due()[-last:])
        else:
            self._answer_mail()
            self._run_other_jobs()
        if self._desk:
            self._desk.finish()
        review_leads(self._applier)
        waiting = self._over_budget() + bool(self._desk and self._desk.has_failed)
        note_good(self._context)
        return Summary(self._actions, self._attempts.postponed + waiting)

    def _collect(self) -> None:
        news, self._collected_at = find_news(self._context), self._context.now()
        self._store.queue.advance(news.position, news.jobs, self._collected_at)

    def _answer_only(self, jobs: Sequence[Job]) -> None:
        for batch in self._batches(jobs):
            self._run(map(self._turn, batch))

    def _answer_mail(self) -> None:
        if len(self._due()) > _BATCH:
            self._run(self._what_cannot_wait(besides=set()))
        for batch in self._batches(self._due()):
            self._run(self._turns_of(batch))

    def _run(self, turns: Iterable[LaneTask]) -> None:
        for is_alone, group in groupby(turns, lambda turn: turn[0] is _ALONE):
            run_together(group, 1 if is_alone else self._context.config.model.lanes)

    def _turns_of(self, batch: Sequence[MailJob]) -> Iterator[LaneTask]:
        """Yield the batch's mail, and in between any pressing mail that has come since."""
        for mail in progress(batch, "Answering"):
            if mail.cannot_wait or mail.parsed.mail.screened or not is_rationed(self._context):
                yield self._turn(mail)
            else:
                self._store.queue.update(replace(mail.job, readable=True, can_wait=True))
            if self._context.now() - self._collected_at > _BETWEEN_LOOKS:
                self._collect()
                take_in_sent(self._applier)
                yield from self._what_cannot_wait(besides={each.person for each in batch})

    def _what_cannot_wait(self, besides: Set[str]) -> Iterator[LaneTask]:
        """Yield the pressing mail, except that of people whose earlier mail must come first.

        The rest is read again in its turn, so that a flood is never all in memory.
        """
        for batch in self._batches([each for each in self._due() if not each.readable]):
            yield from (self._turn(m) for m in batch if m.cannot_wait and m.person not in besides)

    def _due(self) -> list[Job]:
        jobs = (job for job in workable(self._context) if job not in self._answered)
        return [job for job in jobs if job.kind in (JobKind.MAIL, JobKind.CHAT)]

    def _batches(self, due: Sequence[Job]) -> Iterator[list[MailJob]]:
        """Read the mail in batches, the newest batch first."""
        for end in range(len(due), 0, -_BATCH):
            mails = []
            for job in progress(due[max(0, end - _BATCH) : end], "Reading mail"):
                if parsed := self._attempts.read(job, partial(self._reader.read, job)):
                    mails.append((job, parsed))
            yield in_order(list(self._reader.one_redraft_each(mails)), self._store)

    def _turn(self, mail: MailJob) -> LaneTask:
        self._answered.add(mail.job)
        answer = partial(
            self._attempts.handle, mail.job, partial(self._reader.answer, mail), mail.parsed.message
        )
        return _ALONE if mail.job.attempts else mail.person, answer

    def _run_other_jobs(self) -> None:
        for job in workable(self._context):
            if handler := HANDLERS.get(job.kind):
                self._attempts.handle(job, partial(handler.run, job, self._applier))

    def _note(self, receipt: Receipt) -> None:
        self._actions[receipt.id] = receipt.action
        labels = ", ".join(receipt.labels)
        person = receipt.person or "-"
        log.info("#%s %s %s [%s]: %s", receipt.id, receipt.action, person, labels, receipt.reason)
        # At once, since a pass can be long. A webhook that hangs is waited for only once.
        self._webhook_answers = self._webhook_answers and self._context.alerts.send()

    def _over_budget(self) -> int:
        """Tell the owner of what waits for that reason, and return how much it is."""
        budget, due = self._context.budget, self._store.queue.due(self._context.now())
        waiting = len(due) if budget.is_spent else len(due) - len(workable(self._context))
        if waiting:
            log.warning("%s", budget.fault)
            self._context.alerts.add(f"budget {budget.today}", str(budget.fault))
        return waiting
