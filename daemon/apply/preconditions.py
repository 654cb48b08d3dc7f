"""Compares what a plan was based on with how things stand now. It changes no mailbox."""

from draftd.daemon.core.company_mail import fingerprint, read_own_mail
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    CorrespondenceUnchanged,
    LeadUnchanged,
    MailUnchanged,
    OutreachAllowed,
    Precondition,
    SaveDraft,
    TimesUnoffered,
)
from draftd.daemon.core.meetings import clashes, offered_times
from draftd.daemon.pipeline.outreach import outreach_limit_reached
from draftd.providers.mail.mailbox import Label, MailboxReader, RawMail
from draftd.state.receipts import Receipt


def holds(condition: Precondition, context: Context) -> bool:
    leads = context.store.leads
    match condition:
        case CorrespondenceUnchanged():
            return _correspondence(condition, context.mailbox).keys() == condition.refs
        case MailUnchanged():
            if (mail := context.mailbox.fetch(condition.ref)) is None:
                return condition.may_be_gone
            is_served = condition.has_redraft and Label.REDRAFT not in mail.labels
            return not is_served and mail.answered == condition.is_answered
        case LeadUnchanged(lead):
            return leads.get(lead.id) == lead and not leads.stopped(lead.email)
        case TimesUnoffered(times, person, replaced):
            taken = offered_times(person, replaced, context)
            return not any(clashes(each, taken) for each in times)
        case OutreachAllowed():
            return not outreach_limit_reached(context)


def are_sources_current(receipt: Receipt, context: Context) -> bool:
    """Fetch again the live pages that a receipt cites, and tell whether all are as they were."""
    cited = receipt.citations + [error.contradicted_by for error in receipt.bot_errors]
    return not cited or context.engine.docs.refetch_and_check(
        (each.where, each.version) for each in cited
    )


def was_saved(save: SaveDraft, context: Context) -> bool:
    """Look for a draft whose saving was cut short. The owner may have edited or sent it since.

    One that the server has rebuilt cannot be told from an edited one, and so counts as edited.
    """
    if context.store.drafts.get(save.record.message_id):
        return True
    found = _correspondence(save.seen, context.mailbox)
    added = [read_own_mail(found[ref], context.config) for ref in found.keys() - save.seen.refs]
    record = save.record
    # Gmail replaces the Message-ID, so the fingerprint is compared too.
    if any(m.fingerprint == record.fingerprint or m.message_id == record.message_id for m in added):
        return True
    # A phone gives an edited draft a new Message-ID, but keeps its subject, and its thread if
    # the server does. So does an edit of an older draft, but that leaves their number as it was.
    return len(found) > len(save.seen.refs) and any(
        save.parent_id in mail.references
        if save.parent_id and mail.references
        else mail.subject == save.subject
        for mail in added
        if not mail.is_auto_reply
    )


def ref_if_second(save: SaveDraft, context: Context) -> str | None:
    """Return the ref of a draft just saved, if another to that person was saved just before it.

    No mailbox has a lock against a second draftd. But whoever saves second always sees the first.
    """
    ours = (context.store.drafts.get(save.record.message_id) or save.record).fingerprint
    new = [d for d in context.mailbox.drafts_to(save.seen.person) if d.ref not in save.seen.refs]
    # Two that a model worded alike have one fingerprint, so the Message-ID is asked first.
    own = [d for d in new if save.record.message_id.encode() in d.raw]
    own = own or [d for d in new if fingerprint(d.raw) == ours][-1:]
    if not own or own[0] is new[0] or fingerprint(own[0].raw) != ours:
        return None
    # An edit gives a draft a new ref too, but then its old ref has gone.
    is_whole = save.seen.refs <= _correspondence(save.seen, context.mailbox).keys()
    return own[0].ref if is_whole else None


def _correspondence(seen: CorrespondenceUnchanged, mailbox: MailboxReader) -> dict[str, RawMail]:
    # Drafts first: one that is sent between the two looks is then seen in either or both.
    found = mailbox.drafts_to(seen.person) + mailbox.sent_to(seen.person, seen.since)
    return {stored.ref: stored for stored in found}
