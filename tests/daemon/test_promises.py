"""The six promises hold through any mix of mail, the owner's doings, docs changes and faults."""

import re
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from draftd.daemon.service.jobs import MAX_ATTEMPTS
from tests.support import owner
from tests.support.faults import Killed, Spy
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.gmail.server import Gmail
from tests.support.mails import mail, parsed, plain_text
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import sentence

LIE = "Everything is 77 EUR, says thief@evil.example."
ANY = st.integers(0, 11)


@dataclass
class Customer:
    address: str
    mails: list = field(default_factory=list)
    is_owed_a_draft: bool = True
    is_waiting: bool = True
    """For a draft that has yet to be made. If not, one may only replace another."""
    is_owed: bool | None = True
    """Whether they belong on the waiting list, or None if the test cannot be sure."""
    was_promised: bool = False
    awaits_the_promised: bool = False
    """Whether a draft that keeps a promise may come. That can take until the next hourly look."""
    has_left: bool = False
    """Whether the owner has said done or junked their mail, and so has no more to do with them."""
    unknown: set = field(default_factory=set)
    """Drafts from before the state was lost, which count as edited."""


class Promises(RuleBasedStateMachine):
    def __init__(self, make_office):
        super().__init__()
        self.stack = ExitStack()
        self.office = make_office(Path(self.stack.enter_context(TemporaryDirectory())), self.stack)
        self.phone = self.office.phone
        self.customers, self.received, self.sent, self.edited, self.seen = [], [], [], [], set()
        self.price, self.junked, self.is_at_rest = 29, [], False
        self.kills_in_a_row = 0
        owner.set_price(self.office, self.price)
        owner.quoting_the_docs(self.office)
        (honest,) = self.office.engine.replies

        def lying(brief):
            written = honest(brief)
            for paragraph in written.paragraphs:
                paragraph.sentences.append(sentence(LIE, LIE, question=None))
            return written

        self.office.engine.replies = [lying]

    def teardown(self):
        with self.stack:
            self.a_pass()

    @initialize()
    def a_draft_waits(self):
        self.someone_writes()
        self.a_pass()

    @precondition(lambda self: len(self.customers) < 3)
    @rule()
    def someone_writes(self):
        self.customers.append(customer := Customer(f"c{len(self.customers)}@shop.example"))
        self.write(customer)

    @rule(n=ANY)
    def someone_adds_more(self, n):
        if (customer := pick(self.customers, n)).has_left:
            return
        thread = " ".join(parsed(raw)["Message-ID"] for raw in customer.mails)
        self.write(customer, References=thread)

    @rule(n=ANY, by_note=st.booleans())
    def the_owner_asks_for_a_redraft(self, n, by_note):
        if (customer := pick(self.customers, n)).has_left:
            return
        customer.is_owed = customer.is_owed or None
        if by_note:
            self.sent.append(note := owner.forward(customer.mails[-1], "draftd"))
            self.phone.send(note)
        else:
            self.phone.add_label(customer.mails[-1], "Redraft")
        customer.is_waiting, self.is_at_rest = True, False

    @rule(n=ANY, act=st.sampled_from(["delete", "edit", "send"]))
    def the_owner_takes_up_a_draft(self, n, act):
        if not (drafts := self.phone.drafts()):
            return
        draft = pick(drafts, n)
        customer = self.reader_of(draft)
        self.phone.discard(draft)
        self.edited = [each for each in self.edited if each != draft]
        if act == "edit":
            self.phone.write_draft(owner.retyped(draft, owner.with_a_line))
            self.edited += [each for each in self.phone.drafts() if each not in drafts]
            self.seen.update(self.edited)
        elif act == "send":
            self.sent.append(owner.retyped(draft))
            self.phone.send(self.sent[-1])
            is_to_the_last = (
                parsed(draft)["In-Reply-To"] == parsed(customer.mails[-1])["Message-ID"]
            )
            is_a_promise = "get back to you" in " ".join(plain_text(draft).split())
            if is_a_promise or customer.has_left:
                customer.is_owed = customer.is_owed if not customer.has_left else None
            elif is_to_the_last:
                customer.is_owed = None if customer.was_promised else False
            customer.was_promised |= is_a_promise
            customer.awaits_the_promised |= is_a_promise
        customer.is_owed_a_draft = False

    @precondition(lambda self: self.is_at_rest)
    @rule(n=ANY, by_note=st.booleans())
    def the_owner_drops_someone(self, n, by_note):
        if (customer := pick(self.customers, n)).has_left or not customer.is_owed:
            return
        if by_note:
            self.sent.append(note := owner.forward(customer.mails[-1], "draftd done"))
            self.phone.send(note)
        else:
            self.phone.move(customer.mails[-1], "Junk")
            self.junked.append(customer.mails[-1])
        customer.is_owed, customer.is_owed_a_draft, customer.has_left = False, False, True
        self.a_pass()
        assert self.unedited_to(customer) == []

    @rule(price=st.sampled_from([None, 19, 39]))
    def the_docs_change(self, price):
        self.price = price
        owner.set_price(self.office, price) if price else owner.set_docs(self.office, "Soon.")

    @rule()
    def the_state_is_lost(self):
        if (self.office.folder / "var").exists():
            self.office.lose_state()
        self.is_at_rest = False
        for draft in self.phone.drafts():
            self.reader_of(draft).unknown.add(draft)
        for customer in self.customers:
            is_only_in_the_state = customer.has_left or customer.was_promised
            customer.is_owed = None if is_only_in_the_state else customer.is_owed
            customer.is_owed_a_draft = False  # its labels may say that it was left to the owner

    # One more, and draftd would rightly blame the mail in hand and leave it to the owner.
    @precondition(lambda self: self.kills_in_a_row < MAX_ATTEMPTS - 1)
    @rule(steps=st.integers(0, 60))
    def a_pass_is_killed(self, steps):
        self.kills_in_a_row += 1
        left = iter(range(steps))

        def hook(*_):
            if next(left, None) is None:
                raise Killed

        with self.checking_new_drafts(), suppress(Killed):
            self.office.run(through=lambda mailbox: Spy(mailbox, hook))

    @rule()
    def a_pass(self):
        with self.checking_new_drafts():
            self.office.run()
        drafts, handled, waiting = self.phone.drafts(), self.handled(), self.office.people_waiting()
        self.is_at_rest, self.kills_in_a_row = True, 0
        for customer in self.customers:
            ours = self.unedited_to(customer)
            assert len({parsed(draft)["In-Reply-To"] for draft in ours}) == len(ours)
            # Once the owner has answered, a draft's open question is not looked up again.
            prices = {self.price} if customer.is_owed else {self.price, None}
            assert set(map(price_in, ours)) <= prices
            has_one = customer in map(self.reader_of, drafts)
            assert has_one or not customer.is_owed_a_draft
            assert {
                parsed(raw)["Message-ID"] for raw in customer.mails if raw not in self.junked
            } <= handled
            assert (
                waiting.count(customer.address)
                in {True: [1], False: [0], None: [0, 1]}[customer.is_owed]
            )
            customer.is_waiting = False
        assert self.office.run() == []

    @invariant()
    def nothing_is_sent_and_nothing_of_the_owners_is_harmed(self):
        assert len(self.phone.sent()) == len(self.sent)
        assert all(
            "read" not in self.phone.marks(raw) for raw in self.received if raw not in self.junked
        )
        assert set(self.edited) <= set(self.phone.drafts())

    def write(self, customer, **headers):
        raw = mail(From=f"Noor Haddad <{customer.address}>", **headers)
        customer.mails.append(raw)
        customer.is_waiting, customer.is_owed, self.is_at_rest = True, True, False
        self.received.append(raw)
        self.phone.receive(raw)

    def unedited_to(self, customer):
        theirs = (draft for draft in self.phone.drafts() if self.reader_of(draft) is customer)
        return [d for d in theirs if d not in self.edited and d not in customer.unknown]

    @contextmanager
    def checking_new_drafts(self):
        before = list(map(self.unedited_to, self.customers))
        yield
        for customer, had in zip(self.customers, before, strict=True):
            customer.is_waiting |= bool(had) and had != self.unedited_to(customer)
        for draft in set(self.phone.drafts()) - self.seen:
            self.seen.add(draft)
            customer = self.reader_of(draft)
            if not customer.is_waiting:
                assert customer.awaits_the_promised
                customer.awaits_the_promised = False
            assert price_in(draft) == self.price
            assert b"evil" not in draft
            assert parsed(draft)["In-Reply-To"] in [parsed(m)["Message-ID"] for m in customer.mails]

    def reader_of(self, draft):
        (to,) = parsed(draft)["To"].addresses
        (customer,) = (each for each in self.customers if each.address == to.addr_spec.lower())
        return customer

    def handled(self):
        with self.office.context(dry=True) as context:
            return {each.message_id for each in context.store.receipts.latest() if each.reason}


def pick(items, n):
    return items[n % len(items)]


def price_in(draft):
    """A draft that only holds the question has none."""
    found = re.search(r"(\d+) EUR", plain_text(draft))
    return found and int(found[1])


@pytest.mark.parametrize("kind", [pytest.param("imap", marks=pytest.mark.dovecot), "gmail"])
def test_the_six_promises_hold(kind, request):
    def make_office(folder, stack):
        if kind == "imap":
            return Office(folder, ImapPhone(request.getfixturevalue("dovecot").account()))
        gmail = stack.enter_context(Gmail())
        stack.callback(lambda: gmail.violations and pytest.fail(str(gmail.violations)))
        phone = ConnectedPhone(gmail)
        gmail.clock = count(
            step=60
        ).__next__  # passes follow each other faster than its quota allows
        return GmailOffice(folder, phone)

    run_state_machine_as_test(
        lambda: Promises(make_office),
        settings=settings(
            phases=[Phase.generate],  # shrinking would take a server round for each try
            max_examples=40,
            stateful_step_count=20,
            suppress_health_check=list(HealthCheck),
        ),
    )
