"""What every mailbox must do. Each kind's test class inherits this and supplies `phone`."""

import time
from contextlib import closing
from datetime import timedelta

import pytest

from draftd.daemon.core.company_mail import fingerprint
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.findings import Severity
from draftd.providers.mail.mailbox import Label
from tests.support.mails import CUSTOMER, OWNER, ago, compose, from_owner, mail, parsed, plain_text

LAST_WEEK = ago(days=7)
JUST_TOO_OLD = LAST_WEEK - timedelta(minutes=5)


def subjects(stored):
    return [parsed(each.raw)["Subject"] for each in stored]


class MailboxContract:
    keeps_labels = True

    @pytest.fixture
    def mailbox(self, phone):
        with closing(phone.mailbox()) as mailbox:
            yield mailbox

    @pytest.fixture
    def received(self, phone, mailbox):
        phone.receive(mail())
        (ref,) = mailbox.changes(None, LAST_WEEK).arrived
        return ref

    def test_first_look_lists_mail_since_the_very_minute(self, phone, mailbox):
        phone.receive(mail(Subject="too old", when=JUST_TOO_OLD))
        phone.receive(mail(Subject="just in time", when=ago(days=6, hours=23)))
        phone.receive(mail(Subject="today"))
        changes = mailbox.changes(None, LAST_WEEK)
        assert subjects(map(mailbox.fetch, changes.arrived)) == ["just in time", "today"]
        assert mailbox.changes(changes.cursor, LAST_WEEK).arrived == ()

    def test_draft_refs_name_the_waiting_drafts(self, phone, mailbox):
        assert mailbox.draft_refs() == set()
        mailbox.save_draft(from_owner())
        (draft,) = mailbox.drafts_to(CUSTOMER)
        assert mailbox.draft_refs() == {draft.ref}
        mailbox.remove_draft(draft.ref)
        assert mailbox.draft_refs() == set()

    def test_labelled_mail_is_listed(self, mailbox, received):
        assert mailbox.labelled(Label.NOISE, LAST_WEEK) == set()
        mailbox.label(received, {Label.NOISE}, set())
        assert mailbox.labelled(Label.NOISE, LAST_WEEK) == (
            {received} if self.keeps_labels else set()
        )
        assert mailbox.labelled(Label.URGENT, LAST_WEEK) == set()

    def test_past_mail_comes_newest_first_and_stays_unread(self, phone, mailbox):
        for subject, when in (
            ("too old", JUST_TOO_OLD),
            ("older", ago(days=2)),
            ("new", ago(days=1)),
        ):
            phone.receive(mail(Subject=subject, when=when))
        before = phone.everything_but_drafts()
        assert list(dict.fromkeys(subjects(mailbox.received_since(LAST_WEEK)))) == ["new", "older"]
        assert phone.everything_but_drafts() == before

    def test_a_cursor_lists_only_what_came_after_it(self, phone, mailbox):
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        for subject in ("first", "second"):
            phone.receive(mail(Subject=subject))
            changes = mailbox.changes(cursor, LAST_WEEK)
            assert subjects(map(mailbox.fetch, changes.arrived)) == [subject]
            cursor = changes.cursor

    def test_a_cursor_and_a_ref_outlive_the_connection(self, phone, mailbox, received):
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        with closing(phone.mailbox()) as later:
            assert later.changes(cursor, LAST_WEEK).arrived == ()
            assert later.fetch(received).raw == mailbox.fetch(received).raw

    def test_a_report_is_found_again_and_is_neither_sent_mail_nor_a_draft(self, mailbox):
        ours, other = "<report-1@draftd.invalid>", "<report-2@draftd.invalid>"
        assert not mailbox.has_placed(ours)
        mailbox.place_mail(mail(From="no-reply@draftd.invalid", To=OWNER, Message_ID=ours))
        assert (mailbox.has_placed(ours), mailbox.has_placed(other)) == (True, False)
        assert mailbox.sent_to(OWNER, LAST_WEEK) == mailbox.drafts_to(OWNER) == []

    def test_mail_that_has_left_the_inbox_is_told_apart_from_mail_that_stays(
        self, phone, mailbox, received
    ):
        mails = {received: parsed(mailbox.fetch(received).raw)["Message-ID"]}
        assert mailbox.moved(mails, LAST_WEEK) == {}
        phone.delete_received()
        assert list(mailbox.moved(mails, LAST_WEEK)) == [received]

    def test_sent_mail_is_listed_apart(self, phone, mailbox):
        phone.send(from_owner())
        changes = mailbox.changes(None, LAST_WEEK)
        assert changes.arrived == ()
        assert subjects(map(mailbox.fetch, changes.sent)) == ["Our call"]

    def test_fetch_tells_when_a_mail_arrived(self, phone, mailbox):
        phone.receive(mail(when=(when := ago(hours=5))))
        (ref,) = mailbox.changes(None, LAST_WEEK).arrived
        assert mailbox.fetch(ref).arrived == when

    def test_reading_changes_nothing(self, phone, mailbox):
        phone.receive(mail())
        phone.send(from_owner())
        before = phone.everything_but_drafts()
        assert mailbox.fetch(mailbox.changes(None, LAST_WEEK).arrived[0])
        assert mailbox.sent_to(CUSTOMER, LAST_WEEK)
        assert phone.everything_but_drafts() == before

    def test_a_mail_that_has_gone_is_no_fault(self, phone, mailbox, received):
        phone.delete_received()
        mailbox.label(received, {Label.URGENT}, {Label.REDRAFT}, star=True)
        assert mailbox.fetch(received) is None

    def test_a_large_mail_keeps_its_text_even_behind_an_attachment(self, phone, mailbox):
        message = compose("The scan is attached. What does it cost?")
        message.add_attachment(bytes(1_500_000), "application", "pdf", filename="scan.pdf")
        message.get_payload().reverse()
        phone.receive(message.as_bytes())
        raw = mailbox.fetch(mailbox.changes(None, LAST_WEEK).arrived[0]).raw
        assert "What does it cost?" in plain_text(raw)
        assert "scan.pdf" in [part.get_filename() for part in parsed(raw).walk()]

    def test_sent_to_matches_the_exact_address_in_to_or_cc(self, phone, mailbox):
        phone.send(from_owner(Subject="cc", To="a@other.example", Cc=CUSTOMER, when=ago(days=1)))
        phone.send(from_owner(Subject="capitals", To=CUSTOMER.upper(), when=ago(days=2)))
        phone.send(from_owner(Subject="longer", To=f"elea{CUSTOMER}"))
        phone.send(from_owner(Subject="in the name", To=f'"{CUSTOMER}" <a@other.example>'))
        phone.send(from_owner(Subject="too old", when=JUST_TOO_OLD))
        assert subjects(mailbox.sent_to(CUSTOMER, LAST_WEEK)) == ["capitals", "cc"]

    def test_a_domain_is_the_same_in_unicode_and_in_ascii(self, phone, mailbox):
        raw = from_owner().replace(CUSTOMER.encode(), "noor@bäckerei.example".encode())
        phone.send(raw)
        assert len(mailbox.sent_to("noor@xn--bckerei-5wa.example", LAST_WEEK)) == 1

    def test_a_sent_mail_is_found_by_its_id(self, phone, mailbox):
        phone.send(from_owner(Message_ID="<offer@kettle.example>"))
        phone.receive(mail(Message_ID="<theirs@bakery.example>"))
        assert subjects([mailbox.find_sent("<offer@kettle.example>")]) == ["Our call"]
        assert mailbox.find_sent("<theirs@bakery.example>") is None

    def test_a_search_for_copies_finds_what_came_after_an_earlier_one(self, phone, mailbox):
        copy = {"From": "kim@kettle.example", "To": CUSTOMER, "Cc": OWNER}
        phone.receive(mail(**copy, Subject="old", when=ago(days=20)))
        phone.receive(mail(when=ago(days=19)))
        assert mailbox.copied_to(CUSTOMER, LAST_WEEK) == []
        phone.receive(mail(**copy, Subject="new"))
        assert subjects(mailbox.copied_to(CUSTOMER, LAST_WEEK)) == ["new"]
        assert subjects(mailbox.copied_to(CUSTOMER, ago(days=30))) == ["old", "new"]

    def test_received_mail_is_found_by_its_other_recipients(self, phone, mailbox):
        phone.receive(mail(From="kim@kettle.example", To=CUSTOMER, Cc=OWNER, Subject="copy"))
        phone.receive(mail(From="kim@kettle.example", To=f"elea{CUSTOMER}", Cc=OWNER))
        phone.receive(mail(From="kim@kettle.example", To=CUSTOMER, when=JUST_TOO_OLD))
        phone.send(from_owner())
        assert subjects(mailbox.copied_to(CUSTOMER, LAST_WEEK)) == ["copy"]

    def test_answers_are_found_by_their_sender_or_their_thread(self, phone, mailbox):
        phone.send(from_owner(Message_ID=(offer := "<offer@kettle.example>"), when=ago(days=3)))
        (sent,) = mailbox.sent_to(CUSTOMER, LAST_WEEK)
        in_thread = {"Subject": "Re: Our call", "In_Reply_To": offer, "References": offer}
        phone.receive(mail(Subject="theirs", when=ago(days=2)))
        phone.receive(mail(From="boss@bakery.example", when=ago(days=1), **in_thread))
        phone.receive(mail(From=f"elea{CUSTOMER}"))
        found = mailbox.answers_from(CUSTOMER, {sent.ref: offer}, LAST_WEEK)
        assert subjects(found) == ["theirs", "Re: Our call"]

    def test_text_behind_a_large_inline_image_is_kept_or_said_to_be_cut(self, phone, mailbox):
        for megabytes in (2, 7):
            image = f'<img src="data:image/png;base64,{"QUJD" * 250_000 * megabytes}">'
            (message := compose(when=ago(minutes=10 - megabytes))).set_content(
                f"{image}<p>Why?</p>", "html", cte="base64"
            )
            phone.receive(message.as_bytes())
        kept, cut = map(mailbox.fetch, mailbox.changes(None, LAST_WEEK).arrived)
        assert (read(kept.raw, Identity()).text, kept.is_cut, cut.is_cut) == ("Why?", False, True)

    def test_drafts_are_listed_in_the_order_saved(self, mailbox):
        for subject, when in (("first", ago(minutes=1)), ("second", ago(minutes=5))):
            mailbox.save_draft(from_owner(Subject=subject, when=when))
            time.sleep(0.01)  # for a file's time
        assert subjects(mailbox.drafts_to(CUSTOMER)) == ["first", "second"]

    def test_sent_to_sees_what_was_sent_a_moment_ago(self, phone, mailbox):
        assert mailbox.sent_to(CUSTOMER, LAST_WEEK) == []
        phone.send(from_owner())
        assert subjects(mailbox.sent_to(CUSTOMER, LAST_WEEK)) == ["Our call"]

    @pytest.mark.parametrize("address", ["", "(", 'a"\r\nA1 LOGOUT', "jörg@büro.example"])
    def test_an_odd_address_is_only_text(self, phone, mailbox, address):
        phone.send(from_owner())
        assert mailbox.sent_to(address, LAST_WEEK) == mailbox.drafts_to(address) == []

    def test_a_saved_draft_waits_and_is_not_sent(self, phone, mailbox):
        before = phone.everything_but_drafts()
        mailbox.save_draft(from_owner("It costs 12 EUR."))
        assert [plain_text(raw) for raw in phone.drafts()] == ["It costs 12 EUR.\n"]
        assert subjects(mailbox.drafts_to(CUSTOMER)) == ["Our call"]
        assert mailbox.changes(None, LAST_WEEK).arrived == ()
        assert phone.everything_but_drafts() == before

    def test_a_saved_draft_is_returned_as_it_will_be_found(self, mailbox, received):
        saved = mailbox.save_draft(from_owner(In_Reply_To="<q@mail.example>"), under=received)
        assert [fingerprint(each.raw) for each in mailbox.drafts_to(CUSTOMER)] == [
            fingerprint(saved)
        ]

    def test_another_kinds_cursor_and_refs_are_void(self, mailbox, received):
        for cursor in ('{"Posteingang": [1, 7]}', '{"history": "7", "redraft": []}'):
            assert mailbox.changes(cursor, LAST_WEEK).arrived == (received,)
        for ref in ("1:7:Posteingang", "19a5c0ffee000001"):
            mailbox.label(ref, {Label.URGENT}, set())
            mailbox.remove_draft(ref)
            assert mailbox.fetch(ref) is None

    def test_examining_changes_nothing(self, phone, mailbox, received):
        before = phone.everything_but_drafts()
        grades = {finding.severity for finding in mailbox.examine()}
        assert Severity.OK in grades
        assert Severity.FAILED not in grades
        assert phone.everything_but_drafts() == before

    def test_removing_a_draft_leaves_the_others(self, phone, mailbox):
        phone.write_draft(from_owner(Subject="the owner's own"))
        mailbox.save_draft(from_owner(Subject="ours"))
        (ours,) = [d for d in mailbox.drafts_to(CUSTOMER) if subjects([d]) == ["ours"]]
        mailbox.remove_draft(ours.ref)
        mailbox.remove_draft(ours.ref)
        assert subjects(mailbox.drafts_to(CUSTOMER)) == ["the owner's own"]
        assert len(phone.drafts()) == 1

    def test_received_mail_cannot_be_removed_as_a_draft(self, mailbox, received):
        mailbox.remove_draft(received)
        assert mailbox.fetch(received)

    def test_labels_come_and_go_where_they_are_kept(self, mailbox, received):
        mailbox.label(received, {Label.URGENT, Label.NEEDS_YOU}, set())
        mailbox.label(received, {Label.REDRAFT}, {Label.NEEDS_YOU, Label.HELD})
        kept = {Label.URGENT, Label.REDRAFT} if self.keeps_labels else set()
        assert mailbox.fetch(received).labels == kept
        assert mailbox.changes(None, ago(minutes=0)).redraft == ((received,) if kept else ())
