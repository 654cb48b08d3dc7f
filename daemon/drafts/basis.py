"""Compares what a planned draft was based on with how things stand now. It changes nothing."""

from draftd.daemon.drafts.fingerprint import fingerprint
from draftd.daemon.parts import Parts
from draftd.daemon.plan import NewDraft, Plan
from draftd.daemon.steps.outreach import closed_for_now
from draftd.daemon.steps.owner_mail import read_owner_mail
from draftd.providers.mail.mailbox import Label, Mailbox, Stored
from draftd.state.receipts import Origin


def no_longer_holds(plan: Plan, draft: NewDraft, parts: Parts) -> bool:
    """Tell whether this person was dealt with, or a guard closed, while the draft was written."""
    return (
        _is_outreach_closed(plan, draft, parts)
        or _has_the_mail_changed(plan, parts.mailbox)
        or (draft.must_replace and not draft.replaces)
        or _correspondence(draft, parts.mailbox).keys() != draft.basis.refs
    )


def was_saved(plan: Plan, draft: NewDraft, parts: Parts) -> bool:
    """Look for the draft, which the owner may have edited or sent in the meantime."""
    if parts.store.drafts.get(draft.record.message_id):
        return True
    found = _correspondence(draft, parts.mailbox)
    added = [found[ref] for ref in found.keys() - draft.basis.refs]
    if any(fingerprint(each.raw) == draft.record.fingerprint for each in added):
        return True  # Gmail replaces the Message-ID
    newer = [read_owner_mail(each, parts.config.owner.addresses) for each in added]
    if any(mail.message_id == draft.record.message_id for mail in newer):
        return True
    # A phone gives an edited draft a new Message-ID, but keeps its thread and its subject. So
    # does an edit of an older draft, but that leaves their number as it was.
    parent = plan.message.message_id
    return len(found) > len(draft.basis.refs) and any(
        parent in mail.references if parent else mail.subject == draft.subject
        for mail in newer
        if not mail.is_auto_reply
    )


def _is_outreach_closed(plan: Plan, draft: NewDraft, parts: Parts) -> bool:
    lead, leads = draft.lead, parts.store.leads
    if lead is None:
        return False
    if leads.get(lead.id) != lead or leads.stopped(lead.email):
        return True
    return plan.receipt.origin is not Origin.RELEASE and bool(closed_for_now(parts))


def _has_the_mail_changed(plan: Plan, mailbox: Mailbox) -> bool:
    if not plan.handles_message or plan.message.is_chat:
        return False
    if mail := mailbox.fetch(plan.message.ref):
        # Another draftd may have served the same Redraft.
        is_served = Label.REDRAFT in plan.marks.remove - mail.labels and not plan.errand
        return is_served or mail.answered != plan.message.marked_answered
    return not plan.errand  # an errand's mail may well have left the inbox


def _correspondence(draft: NewDraft, mailbox: Mailbox) -> dict[str, Stored]:
    person = draft.record.person
    # Drafts first: one that is sent between the two looks is then seen in either or both.
    found = mailbox.drafts_to(person) + mailbox.sent_to(person, draft.basis.since)
    return {stored.ref: stored for stored in found}
