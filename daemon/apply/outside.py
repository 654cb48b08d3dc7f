"""Makes every change to the mailbox, the desk and the saved answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import assert_never

from draftd.daemon.config.schema import Config
from draftd.daemon.core.company_mail import fingerprint
from draftd.daemon.core.effects import (
    ArchiveMail,
    ArchiveThread,
    ChangeLabels,
    CreateLabels,
    ExternalEffect,
    MarkRead,
    PlaceMail,
    RemoveAnswers,
    RemoveDrafts,
    RemovePlacedMail,
    SaveAnswer,
    SaveDraft,
)
from draftd.daemon.core.saved_answers import answers_file, saved_answers, with_answer
from draftd.daemon.reading.own_mail import is_own_mail
from draftd.errors import MessageFault, Outage, SetupError, unless_refused
from draftd.providers.desk.desk import Desk
from draftd.providers.disk import save_text
from draftd.providers.mail.mailbox import Label, Mailbox
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.store import Store


@dataclass(frozen=True)
class Outside:
    mailbox: Mailbox
    desk: Desk | None
    config: Config
    store: Store

    def perform(self, effect: ExternalEffect, *, is_overdue: bool = False) -> None:  # noqa: C901
        """Make one change. If it `is_overdue`, an outage that only it meets is a refusal."""
        match effect:
            case SaveDraft():
                saved = self.mailbox.save_draft(effect.raw, effect.parent_ref)
                # At once, so that after a crash it is known even if the owner has deleted it.
                self.store.drafts.put(replace(effect.record, fingerprint=fingerprint(saved)))
            case RemoveDrafts(drafts):
                self._remove_unedited(drafts)
            case ChangeLabels():
                self._change_labels(effect, is_overdue)
            case MarkRead(ref):
                with unless_refused("mark a note as read"), self._blaming_the_mail(ref, is_overdue):
                    self.mailbox.mark_read(ref)
            case ArchiveMail(ref):
                with unless_refused("archive a mail"), self._blaming_the_mail(ref, is_overdue):
                    self.mailbox.archive(ref)
            case CreateLabels():
                with unless_refused("create the labels"):
                    self.mailbox.create_labels()
            case PlaceMail(message_id, raw):
                if not self.mailbox.has_placed(message_id):
                    self.mailbox.place_mail(raw)
            case RemovePlacedMail(ref):
                if (stored := self.mailbox.fetch(ref)) and is_own_mail(stored.raw):
                    self.mailbox.remove_placed(ref)
            case ArchiveThread(thread):
                assert self.desk
                self.desk.archive(thread)
            case SaveAnswer(text, question):
                _write_answers(with_answer(saved_answers(self.config), text, question), self.config)
            case RemoveAnswers(sections):
                remove_answers(sections, self.config)
            case _:
                assert_never(effect)

    def withdraw(self, ref: str, draft: DraftRecord) -> None:
        # Noted first, or after a crash it would count as one that the owner discarded.
        status = DraftStatus.WITHDRAWN if draft.status in OPEN else draft.status
        self.store.drafts.change(draft.message_id, status=status, reply=draft.reply)
        self.mailbox.remove_draft(ref)

    def _remove_unedited(self, drafts: Mapping[str, DraftRecord]) -> None:
        for waiting in self.mailbox.drafts_to(next(iter(drafts.values())).person):
            # Checked again, because the owner may have edited it while the new one was saved.
            if (old := drafts.get(waiting.ref)) and old.fingerprint == fingerprint(waiting.raw):
                self.withdraw(waiting.ref, old)

    def _change_labels(self, change: ChangeLabels, is_overdue: bool) -> None:
        star = change.star if change.star or change.unstar else None
        if not change.add and not change.remove and star is None:
            return
        with (
            unless_refused("label a mail") as refused,
            self._blaming_the_mail(change.ref, is_overdue),
        ):
            self.mailbox.label(change.ref, change.add, change.remove, star=star)
        if refused and Label.REDRAFT in change.remove:
            self.store.queue.mark_stuck(change.ref)

    @contextmanager
    def _blaming_the_mail(self, ref: str, is_overdue: bool) -> Iterator[None]:
        """Keep a lasting outage that only this mail meets from holding up all other mail."""
        try:
            yield
        except Outage as outage:
            if not is_overdue:
                raise
            self.mailbox.fetch(ref)  # raises if the whole mailbox is down
            raise MessageFault(
                "The mailbox keeps failing at it", remedy="see its receipt"
            ) from outage


def remove_answers(unwanted: Collection[str], config: Config) -> None:
    """Rewrite the file without them. `forget` calls this too, since it opens no mailbox."""
    _write_answers([each for each in saved_answers(config) if each not in unwanted], config)


def _write_answers(sections: Sequence[str], config: Config) -> None:
    try:
        save_text(answers_file(config), "".join(f"{each}\n\n" for each in sections), private=True)
    except SetupError as fault:  # only this change fails, and other mail goes on
        raise MessageFault(fault.problem, remedy=fault.remedy) from fault
