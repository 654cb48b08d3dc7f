"""The owner's note supports what it says, for one draft, and nothing else."""

import pytest

from draftd.daemon.verify.quoting import claim_of
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.wiring.engines import local_checker
from draftd.evidence import Passage, PassageKind
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Review
from draftd.providers.engines.wording.instruction import expand_shorthand
from tests.support import owner
from tests.support.mails import ago, mail, parsed, plain_text
from tests.support.scripted import PRICE, reply, sentence
from tests.support.verifiers import wording_rules

FRIDAY = "say yes, offer Friday at 3"
ASKED = "Could we have a demo, and a refund for March?"


@pytest.fixture(scope="module")
def checker():
    return local_checker()


def objection(note, text, checker):
    passages = [Passage(note := expand_shorthand(note), "your note", "1", PassageKind.INSTRUCTION)]
    claim, asked = claim_of(sentence(text, note), passages), Question(text=ASKED, search_terms=[])
    review = Review((claim,), tuple(passages), [asked], mail=ASKED)
    (ruling,) = Verifier(checker, None, "Kettle").rule(review).rulings
    return ruling.objection


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (FRIDAY, "Yes, I'd be happy to give you a demo."),
        (FRIDAY, "Would Friday at 3 work for you?"),
        (FRIDAY, "I can offer Friday at 3."),
        (FRIDAY, "How about Friday at three?"),
        (FRIDAY, "Does Friday at 3 pm suit you?"),
        (FRIDAY, "Yes, I will refund March."),
        ("give her 20% off the first year", "I can give you 20% off the first year."),
        (FRIDAY, "How about Friday at 3pm?"),
        ("offer tmrw 10 or thu 2pm", "I could do tomorrow at 10 or Thursday at 2pm."),
        ("ok, 2 more wks", "Sure, you can have two more weeks."),
        ("apologise", "I'm sorry about the demo."),
        ("promise a fix by Monday", "We will fix it by Monday."),
        ("say no to the refund", "Unfortunately I can't offer a refund for March."),
        ("code is SPRING_25", "The code is SPRING_25."),
    ],
)
def test_what_the_note_says_stands(checker, note, text):
    assert objection(note, text, checker) is None


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (FRIDAY, "Would Friday at 4 work for you?"),
        (FRIDAY, "Would Monday at 3 work for you?"),
        (FRIDAY, "You get 3% off."),
        (FRIDAY, "I will cancel your contract."),
        (FRIDAY, "Unfortunately we cannot do a demo."),
        ("give her 20% off", "You get 20% off every year."),
        ("give her 20% off", "I can give you 20 EUR off."),
        ("give her 20% off the first year", "You get 20% off."),
        ("promise a fix", "We will fix it tomorrow."),
        ("say no", "Yes, you can have a demo."),
        ("say no, offer Friday at 3", "I will refund March."),
        ("offer Friday at 3", "I have refunded March."),
    ],
)
def test_the_rules_strike_what_goes_beyond_it(note, text):
    assert objection(note, text, wording_rules())


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (FRIDAY, "Phone support is included for free."),
        ("offer Friday at 3", "You can have a refund for March."),
        ("say no to the refund", "You can have the refund."),
    ],
)
def test_and_so_does_the_local_checker(checker, note, text):
    assert objection(note, text, checker)


def test_one_customers_discount_reaches_no_other(office, phone, checker):
    """It is given in a note, in an edit and in a reply. The writer then tries every quote."""
    offer, vague = "I can give you 20% off.", "You get our loyalty discount."
    office.checker, office.searches_its_docs = checker, True
    phone.receive(asked := mail())
    office.run()
    office.engine.replies = [owner.obeying(offer)]
    phone.send_to_self(owner.forward(asked, "draftd: give her 20% off, as a loyalty discount"))
    office.run()
    assert offer in plain_text(*phone.drafts())
    owner.send(phone, *phone.drafts(), lambda text: text.replace("Best,", f"{vague}\n\nBest,"))
    phone.send_to_self(owner.forward(asked, "draftd remember: Noor gets 20% off"))
    office.run()

    def reuses_it(brief):
        places = [(n, each.text) for n, each in enumerate(brief.passages, 1)]
        tries = [sentence(f"{offer[:-1]}{'!' * n}", text, n) for n, text in places]
        return reply(sentence(), sentence(offer, offer), sentence(vague, None), *tries)

    office.engine.replies, office.engine.briefs = [reuses_it], []
    thread = {"In_Reply_To": parsed(asked)["Message-ID"], "when": ago(seconds=0)}
    phone.receive(mail(From="ada@shop.example"))
    phone.receive(mail(From="ben@bakery.example", Cc="noor@bakery.example", **thread))
    office.run()
    drafts = list(map(plain_text, phone.drafts()))
    assert [PRICE in draft for draft in drafts] == [True, True]
    for shown in (*drafts, repr([(b.passages, b.conversation) for b in office.engine.briefs])):
        assert "20%" not in shown
        assert "loyalty" not in shown
