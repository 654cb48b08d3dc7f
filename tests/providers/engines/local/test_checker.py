from draftd.daemon.verify.quoting import claim_of
from draftd.evidence import Passage
from draftd.providers.engines.engine import Review
from draftd.providers.engines.local import lines
from tests.support.scripted import sentence
from tests.support.verifiers import without_a_model

DOCS = Passage("Wait.", "help.md", "1", title="Plans > Potter", url="https://kiln.example/help")


def test_its_own_lines_need_no_model_and_the_passage_leans_on_its_lead_in():
    written = [
        sentence(lines.greeting("Éloise O'Neil"), None),
        sentence(lines.lead_in(DOCS.title, first=True), DOCS.title),
        sentence("Wait.", "Wait."),
        sentence(lines.more_at(DOCS.url), None),
        sentence(lines.CLOSING, None),
    ]
    claims = tuple(claim_of(each, [DOCS]) for each in written)
    rulings = without_a_model().rule(Review(claims, (DOCS,))).rulings
    assert [ruling.objection for ruling in rulings] == [None] * 5
    assert [ruling.is_a_fact for ruling in rulings] == [False, True, True, False, False]
    assert rulings[2].verdict.leans_on == 2
