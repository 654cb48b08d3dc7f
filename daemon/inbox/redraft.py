"""Picks the mail that is meant when a mail app puts Redraft on a whole conversation."""

from collections.abc import Sequence

from draftd.daemon.core.waiting import share_a_thread
from draftd.daemon.inbox.mail import ParsedMail
from draftd.state.drafts import OPEN, DraftStatus
from draftd.state.store import Store


def spare_redrafts(mails: Sequence[ParsedMail]) -> set[str]:
    """Return the refs of the mail that has Redraft only because the mail that is meant has it."""
    marked = sorted((a for a in mails if a.redraft), key=lambda a: a.message.arrived)
    from_people = [parsed for parsed in marked if not parsed.mail.screened]
    return {
        parsed.message.ref
        for position, parsed in enumerate(from_people, 1)
        if any(_supersedes(newer, parsed) for newer in from_people[position:])
    } | {
        parsed.message.ref
        for parsed in marked
        if parsed.mail.screened
        and any(share_a_thread(parsed.message, each.message) for each in from_people)
    }


def swept_up(mails: Sequence[ParsedMail], store: Store) -> list[ParsedMail]:
    """Return the mail whose draft the owner is done with, in a thread that was labelled whole.

    Nothing tells which of its customers was meant, and a deleted draft must not come back.
    """
    marked = [each for each in mails if each.redraft and each.message.person]
    return [
        parsed
        for parsed in marked
        if _is_done_with(parsed, store)
        and any(
            other.message.person != parsed.message.person and _are_shown_together(parsed, other)
            for other in marked
        )
    ]


def _is_done_with(parsed: ParsedMail, store: Store) -> bool:
    drafts = store.drafts.answering(parsed.message)
    return any(
        last.status not in OPEN and (last.reply or last.status is not DraftStatus.WITHDRAWN)
        for last in drafts[-1:]
    )


def _supersedes(newer: ParsedMail, older: ParsedMail) -> bool:
    """Tell whether a newer mail's draft serves an older one. Each customer is owed their own."""
    return older.message.person in newer.message.readers and _are_shown_together(newer, older)


def _are_shown_together(one: ParsedMail, other: ParsedMail) -> bool:
    # A form's mails refer to nothing, but Gmail threads them by their sender and subject.
    are_merged = (one.sender, one.message.subject) == (other.sender, other.message.subject)
    return are_merged or share_a_thread(one.message, other.message)
