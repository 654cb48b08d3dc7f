import pytest

from draftd.daemon.pipeline.lead_notes import sort_notes
from draftd.prompts.lead import LeadReview, SortedNote
from draftd.state.leads import Lead, Note
from tests.support.scripted import Scripted


@pytest.mark.parametrize(
    ("note", "shown", "searched"),
    [
        ("Asked about SSO, but seems cheap.", "Asked about SSO.", "Asked about SSO."),
        ("Met at the fair. He is a windbag.", "Met at the fair.", "Met at the fair."),
        ("Wants exports (could go to 50% off)", "Wants exports.", "Wants exports."),
        ("SSO, 40 seats", "", "SSO, 40 seats"),
        ("Insufferable windbag", "", "Insufferable windbag"),
        ("Don't tell her that we need the deal", "", ""),
        ("Wants SSO; total amateur", "Wants SSO.", "Wants SSO; total amateur"),
        ("Their CTO is an amateur and needs handholding.", "", ""),
        ("Doesn't care about payroll.", "", ""),
        ("Asked about a discount.", "Asked about a discount.", "Asked about a discount."),
        (
            "Asked if their rota stays private",
            "Asked if their rota stays private",
            "Asked if their rota stays private",
        ),
        (
            "Asked how cheap it gets; seems broke.",
            "Asked how cheap it gets.",
            "Asked how cheap it gets.",
        ),
        ("Asked about SSO like a fool", "", ""),
        ("TBD", "", ""),
    ],
)
def test_by_wording_the_writer_is_shown_only_what_passed_between_the_two(note, shown, searched):
    notes = sort_notes(Lead(notes=(Note(note),)), (), Scripted())
    assert " ".join(each.text for each in notes.passages) == shown
    assert " ".join(notes.topics) == searched


@pytest.mark.parametrize(
    ("note", "forbids"),
    [
        ("Do not contact.", True),
        ("Do not contact before March.", False),
        ("Asked how staff get unsubscribed.", False),
    ],
)
def test_only_a_note_that_ends_it_forbids_mail(note, forbids):
    assert sort_notes(Lead(notes=(Note(note),)), (), Scripted()).forbid_mail == forbids


def test_a_model_can_share_no_word_that_the_note_lacks_and_invent_no_stop():
    model = Scripted()
    shared = ["Fragte nach SSO", "Wir boten 50 % Rabatt"]
    notes = [SortedNote(number=number, shareable=shared, topic="SSO") for number in (1, 9)]
    model.reviews_as = LeadReview(asks_to_stop=True, notes_forbid_mail=False, notes=notes)
    found = sort_notes(Lead(notes=(Note("Fragte nach SSO, ist aber geizig."),)), (), model)
    assert [each.text for each in found.passages] == ["Fragte nach SSO"]
    assert (found.topics, found.asks_to_stop) == (("SSO",), False)
