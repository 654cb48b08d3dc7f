"""Leads in an office, and a scripted follow-up that passes."""

from datetime import UTC, datetime

from draftd.daemon.leads.book import LeadChanges, add_lead
from draftd.daemon.leads.rounds import draft_follow_ups
from tests.support.mails import CUSTOMER
from tests.support.scripted import PRICE, reply, sentence

NOTE = "Asked about the Team plan for her bakery."
RECALLED = "You asked about the Team plan for your bakery."
QUESTION = "Is that still on your list?"


def add(office, name="Noor Haddad", email=CUSTOMER, note=NOTE, follow_up="today", **more):
    with office.context() as context:
        changes = LeadChanges(name, email, follow_up=follow_up, note=note, **more)
        return add_lead(
            changes, context.store, context.now().astimezone(context.config.owner.timezone)
        )


def lead(office, number=1):
    with office.context() as context:
        return context.store.leads.get(number)


def follow_up(office):
    """Make a round, and return its receipts."""
    with office.applier() as applier:
        return [receipt for _, receipt in draft_follow_ups(applier).receipts]


def written(*texts):
    """A reply in which the price quotes the docs, and all else but a question the first note."""

    def write(brief):
        kinds = [each.kind for each in brief.passages]
        own = next(n for n, kind in enumerate(kinds, 1) if kind in ("note", "customer"))
        note = brief.passages[own - 1].text

        def said(text):
            if text.endswith("?"):
                return sentence(text, None)
            return sentence() if text == PRICE else sentence(text, note, own)

        return reply(*map(said, texts or [RECALLED, PRICE, QUESTION]), greeting="Hello,")

    return write


def set_clock(office, text):
    moment = datetime.fromisoformat(text)
    office.now = lambda: moment.replace(tzinfo=moment.tzinfo or UTC)
