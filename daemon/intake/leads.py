"""Turns a lead into a request for outreach."""

from dataclasses import replace
from datetime import timedelta

from draftd.daemon.leads.book import known_lead
from draftd.daemon.leads.hearing import hear_new_mail, unsorted_mail_of
from draftd.daemon.parts import Parts
from draftd.daemon.reading.subjects import topic
from draftd.daemon.request import Request, Supplied, audience_of_lead
from draftd.daemon.steps.owner_mail import company_mail_to
from draftd.daemon.steps.past import LEAD_DAYS
from draftd.state.handled import Message
from draftd.state.receipts import Origin


def outreach_to(
    lead_id: int, origin: Origin, parts: Parts, subject: str = "", supplied: Supplied | None = None
) -> Request:
    """It joins the earlier thread, if there is one and no other subject is given."""
    if supplied:  # a round has looked once, for all its leads
        hear_new_mail(parts)
    lead = known_lead(lead_id, parts.store)
    new = Message(
        key=f"lead {lead.id}", ref="", arrived=parts.now(), person=lead.email, subject=subject
    )
    sent = (
        company_mail_to(lead.email, parts.now() - timedelta(days=LEAD_DAYS), parts)
        if lead.email
        else []
    )
    unsorted = unsorted_mail_of(lead, sent, parts) if lead.email else ()
    lead = known_lead(lead_id, parts.store)  # that search may have changed it
    received = [
        m for m in parts.store.handled.written_by(lead.email or "") if m.text and not m.fails_dmarc
    ]
    # A mail to several is no conversation with this one.
    threads = [
        (m.at, m.ref, m.message_id, m.references, m.subject) for m in sent if len(m.readers) == 1
    ]
    threads += [(m.arrived, m.ref, m.message_id, m.references, m.subject) for m in received]
    usable = [each for each in threads if each[2] and _topic(subject) in ("", _topic(each[4]))]
    message = new
    if usable:
        _, ref, message_id, references, theirs = max(usable, key=lambda each: each[0])
        message = replace(
            new, ref=ref, message_id=message_id, references=references, subject=theirs
        )
    # An answer or a bounce goes to the sender, and should come where draftd reads.
    own = (mail.sender for mail in sent[::-1] if not mail.is_a_teammates)
    senders = [
        *own,
        *(each for each in parts.config.mailbox.only_to if each in parts.identity.addresses),
    ]
    audience = audience_of_lead(lead, senders, parts.identity, parts.aliases)
    return Request(
        message,
        audience,
        first_hand=True,
        origin=origin,
        lead=lead,
        unsorted=unsorted,
        supplied=supplied,
    )


def _topic(subject: str) -> str:
    return topic(subject).casefold()
