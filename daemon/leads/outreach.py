"""Turns a lead into a request for outreach."""

from collections.abc import Sequence
from datetime import datetime

from draftd.daemon.core.company_mail import CompanyMail, company_mail_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.leads import LEAD_HISTORY
from draftd.daemon.core.request import Outreach, Supplied, audience_of_lead
from draftd.daemon.leads.book import known_lead
from draftd.daemon.leads.incoming import unsorted_mail_of, update_leads_from_new_mail
from draftd.daemon.reading.subjects import topic
from draftd.providers.engines.engine import Turn
from draftd.state.handled import Message
from draftd.state.receipts import Origin


def outreach_to(
    lead_id: int,
    origin: Origin,
    context: Context,
    subject: str = "",
    supplied: Supplied | None = None,
) -> Outreach:
    """Return the request. It joins the latest thread with them, unless another subject is given."""
    store = context.store
    if supplied:  # a round has looked once, for all its leads
        update_leads_from_new_mail(context)
    lead, sent, unsorted = known_lead(lead_id, store), list[CompanyMail](), tuple[Turn, ...]()
    if lead.email:
        sent = company_mail_to(lead.email, context.now() - LEAD_HISTORY, context)
        unsorted = unsorted_mail_of(lead, sent, context)
        lead = known_lead(lead_id, store)  # that search may have changed it
    # An answer or a bounce goes to the sender, and should come where draftd reads.
    senders = [mail.sender for mail in sent[::-1] if not mail.is_from_a_teammate]
    senders += [
        each for each in context.config.mailbox.only_to if each in context.identity.addresses
    ]
    return Outreach(
        audience=audience_of_lead(lead, senders, context.identity, context.aliases),
        lead=lead,
        origin=origin,
        supplied=supplied,
        parent=_latest_mail(sent, store.handled.written_by(lead.email or ""), subject),
        subject=subject,
        unsorted=unsorted,
    )


def _latest_mail(
    sent: Sequence[CompanyMail], received: Sequence[Message], subject: str
) -> CompanyMail | Message | None:
    # A mail to several is no conversation with this one.
    mails: list[tuple[datetime, CompanyMail | Message]] = [
        *((mail.at, mail) for mail in sent if len(mail.readers) == 1),
        *((mail.arrived, mail) for mail in received if mail.text and not mail.fails_dmarc),
    ]
    wanted = topic(subject).casefold()
    usable = [
        (at, m) for at, m in mails if m.message_id and wanted in ("", topic(m.subject).casefold())
    ]
    return max(usable, key=lambda each: each[0])[1] if usable else None
