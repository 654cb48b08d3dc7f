"""Mail as it really comes, through the whole path: who gets the draft, and what it shows them."""

import pytest

from draftd.daemon.core.context import Skill
from tests.support import owner
from tests.support.faults import at
from tests.support.mails import (
    CUSTOMER,
    OWNER,
    QUESTION,
    SUPPORT,
    ago,
    compose,
    from_owner,
    mail,
    parsed,
    plain_text,
)
from tests.support.office import Office
from tests.support.scripted import PRICE, triage

KIM = "kim@kettle.example"
ASKED = "Which plan are you on, and how many staff do you have?\n\nRobin"
FORGED = "mx.kettle.example; dmarc=fail header.from=bakery.example"


def drafted(office, raw):
    office.phone.receive(raw)
    office.run()
    (draft,) = office.phone.drafts()
    return draft


def addresses(draft, header):
    return [each.addr_spec for line in parsed(draft).get_all(header, []) for each in line.addresses]


class TestWhatIsQuoted:
    def test_what_triage_finds_added_reaches_neither_the_writer_nor_the_quote(self, office):
        office.engine.sorts_as = triage(not_theirs=["Interne Notiz: zahlt"])
        draft = drafted(office, mail(f"{QUESTION}\nInterne Notiz:\nzahlt immer zu spät."))
        assert "> We are looking at Kettle" in plain_text(draft)
        assert "spät" not in plain_text(draft) + repr(office.engine.briefs)
        with office.context() as context:
            assert "spät" not in repr(context.store.leads.all())

    def test_nothing_is_quoted_if_the_added_text_cannot_be_placed(self, office):
        office.engine.sorts_as = triage(not_theirs=["the gateway's banner"])
        assert ">" not in plain_text(drafted(office, mail()))

    def test_a_plain_forward_is_answered_without_a_quote(self, office):
        forward = owner.forward(
            mail(f"{QUESTION}\nRobin, she haggles."), "Yours.", From=KIM, To=SUPPORT
        )
        draft = drafted(office, forward)
        assert (addresses(draft, "To"), "haggles" in plain_text(draft)) == ([CUSTOMER], False)

    def test_a_card_number_is_neither_stored_nor_shown(self, office):
        draft = drafted(office, mail(f"{QUESTION}Use 4242 4242 4242 4242."))
        stored = b"".join(file.read_bytes() for file in (office.folder / "var").glob("*.db"))
        assert "4242 4242" not in repr([draft, stored, office.engine.conversations])


class TestWhatIsRead:
    @pytest.fixture
    def reply(self, phone):
        phone.send(sent := from_owner(ASKED, when=ago(days=1), Message_ID="<ours@kettle.example>"))
        threaded = {"Subject": "Re: Our call", "In_Reply_To": parsed(sent)["Message-ID"]}
        return lambda body, **headers: mail(body, **threaded | headers)

    def test_words_typed_into_a_quote_reach_the_model_and_the_copy_does_not(self, office, reply):
        drafted(
            office,
            reply(
                "Thanks!\n\n> Which plan are you on, and how many\n"
                "> staff do you have? Is 45 too many?"
            ),
        )
        (turn,) = office.engine.conversations[0].unanswered
        assert (turn.text, turn.quoted) == ("Thanks!", "staff do you have? Is 45 too many?")

    @pytest.mark.parametrize(("typed", "needs_owner"), [("", False), (" Is 45 too many?", True)])
    def test_an_engine_that_reads_no_quote_tells_of_a_question_in_it(
        self, office, reply, typed, needs_owner
    ):
        office.skill = Skill.QUOTES
        drafted(office, reply(f"What does it cost?\n\n> {ASKED.splitlines()[0]}{typed}"))
        assert ("needsyou" in office.labels()) == needs_owner

    @pytest.mark.parametrize(
        ("subject", "below"),
        [("RE: Our call", ""), ("Ats: Our call", ""), ("Prices", f"\n\n> {ASKED.splitlines()[0]}")],
    )
    def test_a_reply_without_threading_headers_continues_its_conversation(
        self, office, reply, subject, below
    ):
        draft = drafted(
            office, reply(f"What does it cost?{below}", Subject=subject, In_Reply_To=None)
        )
        assert "<ours@kettle.example>" in parsed(draft)["References"]
        assert parsed(draft)["Subject"] == f"Re: {subject.rpartition(': ')[2]}"

    def test_a_new_mail_with_a_colon_is_still_new(self, office, phone, reply):
        phone.receive(reply(QUESTION, Subject="Question: prices", In_Reply_To=None))
        assert "within 30 days" in office.run()[0].reason

    @pytest.mark.parametrize("category", ["prospect", "noise"])
    def test_a_mail_that_was_cut_needs_the_owner(self, office, phone, category):
        office.engine.sorts_as = triage(category)
        phone.receive(mail(QUESTION + "A line of the log.\n" * 3_000))
        (receipt,) = office.run()
        assert ("NeedsYou" in receipt.labels, "was not read" in receipt.reason) == (True, True)

    def test_a_mail_that_the_mailbox_cut_needs_the_owner(self, any_office):
        image = f'<img src="data:image/png;base64,{"QUJD" * 1_500_000}">'
        (message := compose()).set_content(f"{QUESTION}{image}And SSO?", "html", cte="base64")
        any_office.phone.receive(message.as_bytes())
        assert "NeedsYou" in any_office.run()[0].labels


class TestWhoItIsFrom:
    @pytest.mark.parametrize(
        ("headers", "sender", "copied"),
        [
            ({"To": "help+shop@kettle.example"}, SUPPORT, []),
            ({"To": "sales@kettle.example", "Cc": KIM}, "sales@kettle.example", [KIM]),
            (
                {"To": f"{KIM}, hi@kettle.example", "X_Original_To": "hi@kettle.example"},
                "hi@kettle.example",
                [KIM],
            ),
            ({"To": KIM, "Cc": "robin+x@kettle.example"}, OWNER, [KIM]),
            (
                {
                    "To": "all@kettle.example",
                    "Cc": f"{OWNER}, jo@bakery.example",
                    "Sender": "all@kettle.example",
                },
                OWNER,
                ["jo@bakery.example"],
            ),
        ],
    )
    def test_the_draft_is_from_the_address_written_to_and_never_copies_it(
        self, office, headers, sender, copied
    ):
        draft = drafted(office, mail(**headers))
        assert (addresses(draft, "From"), addresses(draft, "Cc")) == ([sender], copied)

    def test_a_listed_teammates_address_is_never_taken_for_a_catch_all(self, office):
        office.set("owner", team=[KIM])
        assert addresses(drafted(office, mail(To=KIM)), "From") == [OWNER]

    def test_a_forged_mail_gets_no_draft_and_no_lead_until_the_owner_asks(self, office, phone):
        phone.receive(mail(Authentication_Results=FORGED))
        (receipt,) = office.run()
        assert (receipt.action, receipt.starred, "DMARC" in receipt.reason) == (
            "skipped",
            True,
            True,
        )
        phone.relabel_received(0, add=["Redraft"])
        assert office.run()[0].action == "drafted"
        with office.context() as context:
            assert context.store.leads.all() == []

    def test_a_forged_request_to_stop_is_honoured(self, office, phone):
        phone.receive(mail("Stop emailing me.", Authentication_Results=FORGED))
        office.run()
        with office.context() as context:
            assert context.store.leads.stopped(CUSTOMER)


class TestTeammates:
    def answer(self, asked, **headers):
        return owner.reply_to(asked, "It is 29 EUR.", **{"From": KIM, "Cc": SUPPORT} | headers)

    @pytest.mark.parametrize("teammate", [KIM, "kim@freelance.example"])
    def test_their_reply_withdraws_the_draft_and_settles_the_mail(self, any_office, teammate):
        any_office.set("owner", team=["*@freelance.example"])
        any_office.engine.sorts_as = triage(needs_owner=True)
        drafted(any_office, asked := mail())
        any_office.phone.receive(self.answer(asked, From=teammate))
        any_office.run()
        assert any_office.phone.drafts() == []
        assert not any("NeedsYou" in any_office.phone.our_labels("INBOX", n) for n in (0, 1))
        assert "A teammate answered" in any_office.report()

    @pytest.mark.parametrize(
        "headers",
        [
            {"Auto_Submitted": "auto-generated"},
            {"Authentication_Results": "mx.kettle.example; dmarc=fail header.from=kettle.example"},
            {"To": OWNER},
            {"From": "kim@elsewhere.example"},
        ],
    )
    def test_a_machine_a_forgery_or_an_aside_is_no_answer(self, office, phone, headers):
        draft = drafted(office, asked := mail())
        office.engine.sorts_as = triage("other", questions=[])
        phone.receive(self.answer(asked, **headers))
        office.run()
        assert phone.drafts() == [draft]

    def test_their_mail_from_before_the_first_run_counts_for_the_30_days(self, any_office):
        any_office.phone.receive(self.answer(mail(), when=ago(days=12)))
        any_office.phone.receive(mail())
        (receipt,) = any_office.run()
        assert receipt.reason == "a teammate wrote to them within 30 days"


class TestOnlyOnce:
    @pytest.mark.parametrize("moment", ["before", "after"])
    def test_two_state_folders_end_with_one_draft_and_a_warning(
        self, office, phone, tmp_path, caplog, moment
    ):
        (folder := tmp_path / "second").mkdir()
        second = Office(folder, phone)
        phone.receive(mail())
        office.run(through=at(("save_draft", moment), second.run))
        (draft,) = phone.drafts()
        assert PRICE in plain_text(draft)
        if moment == "before":
            assert "Another draftd" in caplog.text
            assert "Another draftd" in office.report()

    def test_mail_that_another_draftd_has_labelled_brings_the_warning(self, office, phone, caplog):
        office.run()
        phone.receive(mail(), [b"draftd-drafted"])
        office.run()
        assert "Another draftd" in caplog.text

    def test_one_redraft_on_several_peoples_thread_brings_back_no_deleted_draft(self, any_office):
        phone, people = any_office.phone, [f"{name}@shop.example" for name in ("ada", "ben", "cy")]
        for person in people:
            phone.receive(mail(From=SUPPORT, Reply_To=person, Subject="Contact form"))
        any_office.run()
        kept, *deleted = sorted(phone.drafts(), key=lambda draft: addresses(draft, "To"))
        for draft in deleted:
            phone.discard(draft)
        for position in range(3):
            phone.relabel_received(position, add=["Redraft"])
        any_office.run()
        (draft,) = phone.drafts()
        assert (addresses(draft, "To"), draft != kept) == (people[:1], True)
        assert any_office.report().count("several people's mail at once") == 2
        phone.relabel_received(2, add=["Redraft"])
        any_office.run()
        assert len(phone.drafts()) == 2


def test_a_help_desks_two_headers_are_one_sign(office):
    headers = {"Auto_Submitted": "auto-generated", "List_Unsubscribe": "<https://desk.example/u>"}
    assert PRICE in plain_text(drafted(office, mail(**headers)))


def test_a_teammates_reply_counts_although_their_mail_tool_tags_it(office, phone):
    drafted(office, asked := mail())
    tagged = {"From": KIM, "Cc": SUPPORT, "List_Unsubscribe": "<https://crm.example/u>"}
    phone.receive(owner.reply_to(asked, "It is 29 EUR.", **tagged))
    office.run()
    assert phone.drafts() == []


def test_a_known_teammates_address_is_no_catch_all(office, phone):
    phone.receive(mail("Lunch?", From=KIM))
    office.run()
    draft = drafted(office, mail(To=KIM, Delivered_To=OWNER))
    assert (addresses(draft, "From"), addresses(draft, "Cc")) == ([OWNER], [KIM])


@pytest.mark.parametrize("hidden", ["\nLead score\n12 (cold)\n", "lead_score=12 cold"])
def test_a_forms_field_without_a_colon_is_not_quoted(office, hidden):
    office.set("mailbox", relays=["forms@site.example"])
    body = f"Email: {CUSTOMER}\nMessage: What does it cost?\n{hidden}\nSubmitted at: 9:00"
    assert "cold" not in plain_text(drafted(office, mail(body, From="forms@site.example")))
