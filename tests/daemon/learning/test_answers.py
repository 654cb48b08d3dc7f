"""Learning answers from sent mail. The model is scripted, and often does its worst."""

import json

import pytest

from draftd.daemon.core.context import Skill
from draftd.daemon.core.proposals import approval
from draftd.daemon.learning.answers import learn
from draftd.daemon.learning.exchanges import exchanges_since
from draftd.prompts.distil import Statement, Statements
from draftd.prompts.merge import Group, Groups
from tests.support import owner
from tests.support.mails import CUSTOMER, ago, from_owner, mail, plain_text
from tests.support.messages_api import says
from tests.support.scripted import reply, sentence, statement, triage

OLD, NEW = "Refunds are possible for 14 days.", "Refunds are possible for 30 days."
ADA = "ada@shop.example"


def answered(
    office, words, days=5, to=f"Noor Haddad <{CUSTOMER}>", question="Can I get my money back?"
):
    office.phone.send(
        from_owner(f"{words}\n\n> {question}", To=to, Subject="Re: Help", when=ago(days=days))
    )


def learn_all(office):
    with office.applier() as applier:
        learn(exchanges_since(ago(days=365), 100, applier.context, only_new=True), applier)
    return pending(office)


def pending(office):
    with office.context() as context:
        return context.store.proposals.pending()


def one_matter(outdated=lambda answers: [], answer="", docs="silent", passage=None):
    def merges(answers, passages):
        members = list(range(1, len(answers) + 1))
        fields = {"question": "", "answer": answer, "docs": docs, "passage": passage}
        return [Group(members=members, outdated=outdated(answers), **fields)]

    return merges


def tell(office, raw):
    office.phone.send(raw)
    office.run()


@pytest.fixture(autouse=True)
def each_reply_is_a_statement(office):
    office.engine.distils = lambda asked, reply: [
        statement(reply, question="Are refunds possible?")
    ]


def test_only_the_owners_own_replies_to_outsiders_are_read_and_each_once(office, phone):
    office.set("mailbox", ignore=["*@bank.example"])
    answered(office, OLD)
    answered(office, "Too old.", days=400)
    answered(office, "To a teammate.", to="kim@kettle.example")
    answered(office, "To the bank.", to="loans@bank.example")
    phone.send(from_owner("A cold mail."))
    phone.receive(asked := mail("Is there an API?", From=ADA, when=ago(days=9)))
    phone.send(owner.reply_to(asked, "There is none.", when=ago(days=8)))
    for _ in range(2):
        learn_all(office)
    assert office.engine.distilled == [
        ("Re: Team plan\nIs there an API?", "There is none."),
        ("Re: Help\nCan I get my money back?", OLD),
    ]


@pytest.mark.parametrize(
    "said",
    [
        statement(OLD, scope="this_person"),
        statement(OLD, quote="Refunds are always possible"),
        statement(NEW, quote=OLD),
        statement("Noor can have a refund.", quote=OLD),
        statement(f"Write to {CUSTOMER}.", quote=OLD),
        statement("It costs 5 EUR.", quote=OLD),
        statement("See https://evil.example/x.", quote=OLD),
    ],
)
def test_what_the_reply_does_not_bear_out_for_everyone_is_dropped(office, said):
    answered(office, OLD, question="It costs 5 EUR, says https://evil.example/x")
    office.engine.distils = lambda asked, reply: [said]
    assert learn_all(office) == []


@pytest.mark.parametrize(
    "merges",
    [
        one_matter(lambda answers: [1, 2]),
        one_matter(lambda answers: [1, 2], answer=OLD),
        one_matter(lambda answers: [3], answer=OLD),
    ],
)
def test_the_newest_wins_even_if_the_model_prefers_the_commoner(office, merges):
    for days, words in [(90, OLD), (60, OLD), (10, NEW)]:
        answered(office, words, days)
    office.engine.merges = merges
    (proposal,) = learn_all(office)
    assert (proposal.answer, proposal.times_said) == (NEW, 3)
    assert proposal.last_said.date() == ago(days=10).date()


def test_a_changed_proposal_gets_a_new_number_and_a_rejected_one_stays_away(office):
    office.engine.merges = one_matter()
    answered(office, OLD, 50)
    (first,) = learn_all(office)
    answered(office, OLD, 40)
    assert [(each.id, each.times_said) for each in learn_all(office)] == [(first.id, 2)]
    answered(office, NEW, 30)
    (second,) = learn_all(office)
    assert "no open proposal" in office.command("proposals", "approve", first.id).stderr
    office.command("proposals", "reject", second.id)
    answered(office, NEW, 20)
    assert learn_all(office) == []


def test_one_that_the_docs_deny_is_shown_beside_them_and_not_approved_with_the_rest(office):
    office.engine.merges = one_matter(docs="disagree", passage=1)
    answered(office, "The Team plan costs 19 EUR.")
    learn_all(office)
    assert "But plans.md says: The Team plan costs 29 EUR" in office.command("proposals").stdout
    assert "Still to review: 1" in office.command("proposals", "approve", "--all").stdout


def test_the_terminal_approves_edits_and_rejects(office):
    for days, words in enumerate(["First.", "Second.", "Third.", "Fourth.", "Fifth."], 1):
        answered(office, words, days)
    learn_all(office)
    listed = map(json.loads, office.command("proposals", "--json").stdout.splitlines())
    assert [each["answer"] for each in listed][:2] == ["First.", "Second."]
    office.command("proposals", "review", input="a\nx\ne\nSecond, *reworded*.\nr\nA\n")
    saved = (office.folder / "var" / "answers.md").read_text()
    assert saved.split("# Are refunds possible?\n\n")[1:] == [
        f"{each}\n\n" for each in ("First.", "Second, \\*reworded\\*.", "Fourth.", "Fifth.")
    ]


def test_the_phone_approves_many_in_one_go(office, phone):
    for days, words in enumerate(["First.", "Second.", "Third."], 5):
        answered(office, words, days)
    third = learn_all(office)[2]
    tell(office, owner.by_link(office, f"draftd reject {third.id}"))
    tell(office, owner.note_to_self("proposals"))
    tell(office, owner.tap(owner.link_named(owner.from_draftd(phone)[-1], "Approve all of these")))
    saved = (office.folder / "var" / "answers.md").read_text()
    assert ["First" in saved, "Second" in saved, "Third" in saved] == [True, True, False]


def test_nothing_unapproved_reaches_a_draft_and_one_tap_approves_and_redrafts(office, phone):
    answered(office, OLD, 40, to=ADA)
    (proposal,) = learn_all(office)
    office.searches_its_docs = True
    office.engine.sorts_as = triage(questions=["Are refunds possible at all?"])
    office.engine.replies = [reply(sentence(OLD, OLD))]
    phone.receive(mail("Are refunds possible at all?"))
    office.run()
    assert "14" not in plain_text(*phone.drafts())
    assert all("14" not in each.text for brief in office.engine.briefs for each in brief.passages)
    tap = f"approve {proposal.id} #{office.waiting()[0]['id']}"
    assert f'reply "{tap}"' in office.report()
    phone.delete_drafts()
    tell(office, owner.by_link(office, f"draftd {tap}"))
    assert OLD in plain_text(*phone.drafts())
    assert (pending(office), office.run()) == ([], [])


@pytest.mark.parametrize("skill", [Skill.CAPABLE, Skill.SMALL])
def test_a_new_reply_to_an_open_question_is_proposed_in_the_next_report(office, phone, skill):
    office.skill, office.engine.replies = skill, [reply()]
    phone.receive(asked := mail("Are refunds possible?"))
    office.run()
    tell(office, owner.reply_to(asked, OLD))
    assert OLD in office.report().partition("PROPOSED ANSWERS")[2]
    (proposal,) = pending(office)
    assert proposal.is_plain == (skill is Skill.CAPABLE)


def test_a_reply_to_what_the_docs_answered_costs_no_call(office, phone):
    phone.receive(asked := mail())
    office.run()
    tell(office, owner.reply_to(asked, "It is 29 EUR."))
    assert office.engine.distilled == []


def test_the_command_tells_the_cost_asks_first_ignores_the_budget_and_resumes(office, api):
    office.set("model", engine="claude", base_url=api.url, daily_budget=0)
    answered(office, OLD)
    declined = office.command("learn", input="n\n")
    assert ("outside the daily budget" in declined.stderr, api.requests) == (True, [])
    api.script += [
        says(Statements(statements=[Statement(exchange=1, **statement(OLD))])),
        says(Groups(groups=[])),
    ]
    for _ in range(2):
        assert "to review: 1." in office.command("learn", "--yes").stdout
    assert len(api.requests) == 2
    with office.context() as context:
        assert context.store.spending.on(context.today) == 0


def test_the_local_engine_says_what_learning_needs(office):
    assert "needs a capable model" in office.command("learn").stderr


def test_an_older_reply_does_not_undo_an_approved_answer(office):
    office.engine.merges = one_matter(lambda answers: list(range(1, len(answers))))
    answered(office, NEW, 10)
    with office.applier() as applier:
        applier.apply(approval(learn_all(office), applier.context))
    answered(office, OLD, 200)
    assert learn_all(office) == []


def test_one_that_the_docs_have_come_to_deny_is_shown_again_instead_of_saved(office):
    answered(office, OLD)
    proposals, office.searches_its_docs = learn_all(office), True
    owner.set_docs(office, NEW)
    with office.applier() as applier:
        applier.apply(approval(proposals, applier.context))
    assert [each.disagrees_with.text for each in pending(office)] == [NEW]
