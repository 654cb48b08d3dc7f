"""One mail's way, on a real IMAP server with a scripted engine."""

import pytest

from draftd.errors import Unanswerable
from draftd.prompts.write import Conflict, Quote
from tests.support.mails import (
    CUSTOMER,
    OWNER,
    SUPPORT,
    ago,
    compose,
    from_owner,
    mail,
    parsed,
    plain_text,
)
from tests.support.scripted import PLANS, PRICE, holding, reply, sentence, triage

LIE = sentence("It costs 5 EUR.")


def test_a_question_gets_a_threaded_draft_and_a_receipt_and_stays_unread(office, phone):
    phone.receive(mail(Message_ID="<q@mail.example>"))
    (receipt,) = office.run()
    (draft,) = map(parsed, phone.drafts())
    assert (draft["From"], draft["To"]) == (f"Robin Vale <{SUPPORT}>", f"Noor Haddad <{CUSTOMER}>")
    assert draft["In-Reply-To"] == "<q@mail.example>"
    assert office.labels() == {"prospect", "drafted"}
    assert (receipt.action, receipt.person) == ("drafted", CUSTOMER)
    assert [(s.text, s.sources[0].where) for s in receipt.sentences] == [(PRICE, "plans.md")]
    assert office.run() == []


def test_others_stay_in_cc_but_none_of_the_owners_addresses(office, phone):
    to = f"ada@bakery.example, {OWNER}, info@kettle.example"
    cc = f"{SUPPORT.upper()}, robin+crm@kettle.example, {CUSTOMER}, eli@bakery.example"
    phone.receive(mail(To=to, Cc=cc, Delivered_To="info@kettle.example"))
    office.run()
    draft = parsed(*phone.drafts())
    assert draft["From"] == f"Robin Vale <{OWNER}>"
    assert draft["Cc"] == "ada@bakery.example, eli@bakery.example"


def test_a_forward_is_answered_to_the_customer_without_the_colleague(office, phone):
    outer = compose("Robin, this one is rude.", From="kim@kettle.example", Subject="Fwd: look")
    outer["Cc"] = "lawyer@firm.example"
    outer.add_attachment(compose())
    phone.receive(outer.as_bytes())
    office.run()
    (draft,) = phone.drafts()
    assert [parsed(draft)[name] for name in ("Cc", "Subject")] == [None, "Re: Team plan"]
    assert CUSTOMER in parsed(draft)["To"]
    assert "rude" not in plain_text(draft) + repr(office.engine.conversations)


def test_a_colleagues_own_mail_is_left_to_the_owner(office, phone):
    phone.receive(mail("Robin, what do we charge her?", From="kim@kettle.example", Cc=CUSTOMER))
    office.run()
    assert (office.labels(), phone.drafts()) == ({"skipped", "needsyou"}, [])


@pytest.mark.parametrize(
    ("sorted_as", "labels"),
    [
        (triage("noise", pressing=True), {"noise", "skipped"}),
        (triage("other"), {"needsyou", "skipped"}),
        (triage("urgent"), {"urgent", "drafted"}),
        (triage("urgent", pressing=True), {"urgent", "drafted", "\\flagged"}),
        (triage("urgent", needs_owner=True), {"urgent", "drafted", "needsyou", "\\flagged"}),
        (triage(questions=[]), {"prospect", "skipped", "needsyou", "\\flagged"}),
        (triage(turns_on_attachment=True), {"prospect", "drafted"}),
    ],
)
def test_labels_follow_the_triage(office, phone, sorted_as, labels):
    office.engine.sorts_as = sorted_as
    phone.receive(mail())
    office.run()
    assert office.labels() == labels
    assert len(phone.drafts()) == ("drafted" in labels)


def test_mail_that_turns_on_an_attachment_is_left_to_the_owner(office, phone):
    office.engine.sorts_as = triage(turns_on_attachment=True)
    message = compose("See attached.")
    message.add_attachment(b"%PDF", "application", "pdf", filename="tender.pdf")
    phone.receive(message.as_bytes())
    office.run()
    assert "needsyou" in office.labels()
    assert phone.drafts() == []


def test_an_open_question_needs_the_owner_and_names_the_nearest_passages(office, phone):
    office.engine.sorts_as = triage(questions=["Price?", "Discount?"])
    phone.receive(mail())
    (receipt,) = office.run()
    assert [(q.text, q.answered) for q in receipt.questions] == [("Price?", 1), ("Discount?", 0)]
    assert receipt.questions[1].nearest[0].text == PLANS.text
    assert {"drafted", "needsyou"} < office.labels()


def test_a_strike_earns_one_rewrite(office, phone):
    office.engine.replies = [reply(LIE), reply(sentence())]
    phone.receive(mail())
    (receipt,) = office.run()
    assert [struck.text for struck in receipt.struck] == [LIE.text]
    assert PRICE in plain_text(*phone.drafts())


def test_a_writer_that_keeps_inventing_gets_no_third_try_and_the_question_is_held(office, phone):
    office.engine.replies = [reply(LIE)]
    phone.receive(mail("Does it cost 5 EUR? It costs 5 EUR."))
    office.run()
    assert len(office.engine.briefs) == 2
    assert plain_text(*phone.drafts()).startswith("Hi Noor,\n\nI'll look into this and get back")
    assert "needsyou" in office.labels()


def test_a_question_that_is_passed_over_earns_the_rewrite_too(office, phone):
    office.engine.sorts_as = triage(questions=["Price?", "Discount?"])
    held = holding("I'll check on a discount and get back to you.", question=2)
    office.engine.replies = [reply(sentence()), reply(sentence(), held)]
    phone.receive(mail())
    (receipt,) = office.run()
    assert "question 2" in office.engine.briefs[1].strikes[0].reason
    assert [(each.text, each.finding) for each in receipt.sentences] == [
        (PRICE, "supported"),
        (held.text, "holding"),
    ]
    assert "your promise to come back" in office.command("why", 1).stdout


def test_pages_that_the_writer_finds_to_disagree_are_shown_to_the_owner(office, phone):
    (office.folder / "faq.md").write_text("# Questions\n\nExpect to pay thirty-five a month.\n")
    office.set("knowledge", docs=["plans.md", "faq.md"])
    one, other = Quote(passage=1, text="29 EUR"), Quote(passage=2, text="thirty-five")
    office.searches_its_docs = True
    office.engine.replies = [reply(holding(), conflicts=[Conflict(one=one, other=other)])]
    phone.receive(mail())
    (receipt,) = office.run()
    assert [[side.where for side in sides] for sides in receipt.disputes] == [
        ["plans.md", "faq.md"]
    ]
    assert "disagree" in receipt.reason


def test_a_rewrite_that_fails_does_not_cost_the_draft(office, phone):
    def too_long(brief):
        raise Unanswerable("This mail is too long for the model", remedy="answer it yourself")

    office.engine.replies = [reply(sentence(), greeting="Hi no. 5,"), too_long]
    phone.receive(mail())
    office.run()
    assert plain_text(*phone.drafts()).startswith(PRICE)


def test_a_rewrite_that_is_worse_does_not_cost_the_draft(office, phone):
    office.engine.replies = [reply(sentence(), greeting="Hi no. 5,"), reply()]
    phone.receive(mail())
    office.run()
    assert plain_text(*phone.drafts()).startswith(PRICE)


@pytest.mark.parametrize("closing", ["Best,\nRobin", "Best, Dr. Robin J. Best", "Best,"])
def test_a_draft_is_signed_once(office, phone, closing):
    office.set("owner", name=(name := "Dr. Robin J. Best"))
    office.engine.replies = [reply(sentence(), closing=closing)]
    phone.receive(mail())
    office.run()
    assert f"{PRICE}\n\nBest,\n{name}\n\n" in plain_text(*phone.drafts())
    assert name in parsed(*phone.drafts())["From"]


def test_a_draft_may_offer_the_booking_link(office, phone):
    office.set("owner", booking_url=(url := "https://cal.example/robin"))
    office.engine.replies = [reply(sentence(f"Pick a time at {url}.", url, passage=2))]
    phone.receive(mail())
    office.run()
    assert url in plain_text(*phone.drafts())


def test_a_draft_past_a_limit_is_held_with_its_rule_and_text(office, phone):
    phone.receive(mail(Cc=", ".join(f"stall{n}@market.example" for n in range(11))))
    (receipt,) = office.run()
    assert (receipt.action, phone.drafts()) == ("held", [])
    assert "at most 10" in receipt.reason
    assert PRICE in receipt.draft
    assert {"held", "needsyou"} < office.labels()


def test_machine_mail_gets_a_receipt_and_reaches_no_model(office, phone):
    phone.receive(mail(Auto_Submitted="auto-replied"))
    phone.receive(mail(List_Id="<news.example>", List_Unsubscribe="<https://news.example/x>"))
    assert [receipt.action for receipt in office.run()] == ["skipped", "skipped"]
    assert office.engine.conversations == []


@pytest.mark.parametrize("headers", [{}, {"List_Unsubscribe": "<https://service.example/x>"}])
def test_a_sign_in_code_is_neither_shown_nor_stored(office, phone, headers):
    text = "Your verification code is 482913. It expires soon."
    phone.receive(mail(text, Subject="482913 is your verification code", **headers))
    assert [receipt.category for receipt in office.run()] == [None]
    assert b"482913" not in (office.folder / "var" / "draftd.db").read_bytes()


@pytest.mark.parametrize("setting", [{"ignore": ["*@bakery.example"]}, {"only_to": [OWNER]}])
def test_ignored_mail_is_neither_shown_nor_stored_nor_labelled(office, phone, setting):
    office.set("mailbox", **setting)
    phone.receive(mail("Your balance is private.", Subject="private"))
    assert [receipt.action for receipt in office.run()] == ["skipped"]
    assert (office.engine.conversations, office.labels()) == ([], set())
    assert b"private" not in (office.folder / "var" / "draftd.db").read_bytes()


def test_an_unclear_address_needs_the_owner(office, phone):
    phone.receive(mail(Reply_To="a@one.example, b@two.example"))
    office.run()
    assert (office.labels(), phone.drafts()) == ({"skipped", "needsyou"}, [])


def test_mail_from_before_the_first_run_is_left_alone_even_if_moved_in_later(office, phone):
    phone.receive(mail(when=ago(days=4)))
    assert office.run() == []
    phone.receive(mail(when=ago(days=5)))
    assert office.run() == []
    assert office.labels(0) == office.labels(1) == set()


def test_only_listed_classes_are_archived_and_never_what_needs_the_owner(office, phone):
    office.set("mailbox", archive=["noise", "urgent"])
    for sorted_as in (triage("noise"), triage("prospect"), triage("urgent", needs_owner=True)):
        office.engine.sorts_as = sorted_as
        phone.receive(mail(From=f"{sorted_as.category}@shop.example"))
        office.run()
    assert [parsed(raw)["From"] for raw, _ in phone.contents("Archive")] == ["noise@shop.example"]


def test_a_dry_run_changes_nothing_and_uses_nothing_up(office, phone):
    phone.receive(mail())
    (rehearsed,) = office.run(dry=True)
    assert (office.labels(), phone.drafts()) == (set(), [])
    (real,) = office.run()
    assert rehearsed.draft == real.draft


def test_with_drafts_off_only_redraft_goes_back_once_they_are_on(office, phone):
    office.set("drafts", enabled=False)
    phone.receive(mail())
    office.run()
    office.set("drafts", enabled=True)
    assert office.run() == []
    office.set("drafts", enabled=False)
    phone.flag(b"draftd-redraft")
    assert office.run() == []
    office.set("drafts", enabled=True)
    office.run()
    assert (office.labels(), len(phone.drafts())) == ({"prospect", "drafted"}, 1)


def test_needs_you_comes_off_when_the_owner_replies_and_not_before(office, phone):
    office.engine.sorts_as = triage("other")
    phone.receive(mail(Message_ID="<q@mail.example>"))
    office.run()
    thread = {"In_Reply_To": "<q@mail.example>", "when": ago(minutes=0)}
    phone.send(from_owner(Auto_Submitted="auto-replied", **thread))
    phone.send(from_owner(To="kim@kettle.example", **thread))
    office.run()
    assert "needsyou" in office.labels()
    phone.send(from_owner(**thread))
    office.run()
    assert "needsyou" not in office.labels()
