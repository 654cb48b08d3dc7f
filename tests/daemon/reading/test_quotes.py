import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.daemon.reading.mails import QUESTION, mail

OLD = "Your trial has started."
HEADERS = "From: Sam <sam@acme.example>\nSent: 2 March 2026 10:15\nTo: Nora\nSubject: Trial\n\n"
MARKED = [
    f"> {OLD}",
    f"Sam Rivera wrote:\n> {OLD}",
    f"On Mon, Mar 2, 2026 at 10:15 AM Sam <sam@acme.example> wrote:\n\n> {OLD}\n>\n>> {OLD}",
    f"On Mon, Mar 2, 2026 at 10:15 AM Sam Rivera <\nsam@acme.example> wrote:\n> {OLD}",
    f"Am 02.03.26 um 10:15 schrieb Sam Rivera:\n> {OLD}",
    f"2026年3月2日(月) 10:15 Sam <sam@acme.example>:\n> {OLD}",
    f"Tarehe 2 Machi 2026 10:15, sam@acme.example aliandika:\n> {OLD}",
]
UNMARKED = [
    f"{HEADERS}{OLD}",
    f"{'_' * 32}\n{HEADERS}{OLD}",
    f"من: Sam <sam@acme.example>\nتم الإرسال: 2 مارس 2026 10:15\nإلى: a@b.example\n\n{OLD}",
    f"-----Original Message-----\n{OLD}",
    f"*Von:* Sam\n*Gesendet:* Montag, 2. März 2026\n*An:* Nora\n\n{OLD}",
    f"Le 2 mars 2026 à 10:15, Sam <sam@acme.example> a écrit :\n\n{OLD}",
    f"---- On Mon, 02 Mar 2026 10:15:00 +0100 sam@acme.example wrote ----\n{OLD}",
]

words = st.sampled_from(
    ["On", "From", "Sent", "from", "my", "wrote", "export", "2026", "10:15", "--", "a@b.example"]
)
sentences = st.builds(
    lambda some, end: " ".join(some) + end, st.lists(words, min_size=1), st.sampled_from("?!")
)
new_words = st.lists(sentences, min_size=1, max_size=4).map("\n".join)


@given(new_words, st.sampled_from(MARKED + UNMARKED), st.sampled_from(["\n", "\n\n"]))
def test_words_above_any_quote_are_all_that_is_left(above, quote, gap):
    found = mail(above + gap + quote)
    assert (found.text, found.quoted) == (above, OLD)


@given(new_words, st.sampled_from(MARKED), new_words, new_words)
def test_words_between_and_below_marked_quotes_survive(above, quote, between, below):
    found = mail(f"{above}\n{quote}\n{between}\n> {OLD}\n{below}")
    assert found.text == f"{above}\n\n{between}\n\n{below}"


@pytest.mark.parametrize(
    "text",
    [
        "On 2 March 2026 at 10:15 your colleague wrote:\nIt is fixed.\nBut it is not.",
        "The trip:\n\nFrom: Oslo\nTo: Bergen\nDate: 2 March 2026\n\nHow do I bill it?",
        "Hello\n\nFrom: Oslo\nTo: Bergen\nDate: 2 March 2026\n\nHow do I bill it?",
        f"My client got this:\n\n{HEADERS}Why is the subject wrong?",
        f"My answers are inline.\n\n{HEADERS}Which plan? The small one.",
        f"{HEADERS}Which plan? The small one.",
        "It fails here.\n```\n>>> export()\n```\nWhy?",
        "One thing.\n--\nAnd can I pay yearly?",
        "Hallo\n--\nBitte senden Sie die Rechnung.",
        "The totals\n----\nare wrong",
        "An invoice is missing.\nSent from my account on Monday",
        "Thanks,\nNora\n\nPS: Is there an app?",
    ],
)
def test_what_only_resembles_a_quote_or_signature_stays(text):
    assert mail(text).text == text


@pytest.mark.parametrize(
    "signature",
    [
        "-- \nNora Vance\nVance & Daughters",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
        "Get Outlook for Android<https://app.example/get>",
        f"{'_' * 40}\nbilling-users mailing list\nbilling-users@lists.example",
    ],
)
def test_a_signature_goes_and_a_postscript_below_it_stays(signature):
    assert mail(f"{QUESTION}\n\n{signature}\n\n> {OLD}").text == QUESTION
    assert (
        mail(f"{QUESTION}\n\n{signature}\n\nP.S. Or three").text == f"{QUESTION}\n\nP.S. Or three"
    )


@pytest.mark.parametrize(
    "text",
    [
        "I get this:\n\n> Token expired\n> Try again\n\nWhat now?",
        "Hi\n--\nExport broken since Monday",
        "They got this\n\nFrom: a@acme.example\nSent: Monday\nSubject: Bill\n\nWhy is it zero?",
    ],
)
def test_what_the_writer_shows_is_among_the_new_words(text):
    assert mail(text).text == text


def test_a_groups_footer_is_dropped():
    footer = "You received this message because you are subscribed to the Google Groups x group."
    assert mail(f"Is it down?\n\n-- \n{footer}\nTo view it, visit us.").text == "Is it down?"
