"""The guide to the owner's voice. The model is scripted, and tries to smuggle things into it."""

import pytest

from draftd.daemon.learning.exchanges import exchanges_since
from draftd.daemon.learning.voice import voice_plan
from tests.support import owner
from tests.support.mails import ago, from_owner, mail
from tests.support.scripted import style, triage

PEOPLE = ["Ada Oak", "Lou Birch", "Kim Ash", "Sol Elm", "Max Yew"]
SECRET = "your account was moved to the old server"


def learn_voice(office, *styles):
    office.engine.styles = list(styles)
    for number, name in enumerate(PEOPLE):
        more = f" Also, {SECRET}." if number == 0 else ""
        body = (
            f"Hey {name.split()[0]},\n\nGood question! Refunds are free. Ask Ada.{more}\n\nCheers"
        )
        office.phone.send(
            from_owner(body, To=f"{name} <p{number}@shop.example>", Subject="Re: Help")
        )
    with office.applier() as applier:
        replies = exchanges_since(ago(days=9), 60, applier.context, only_new=False)
        applier.apply(voice_plan(replies, applier.context))
        return applier.context.store.voice.get().guides["en"]


def test_the_writer_gets_the_guide_for_the_mails_language_and_the_command_shows_it(office, phone):
    learn_voice(office, style(habits=["Opens with a compliment."], phrases=["Good question!"]))
    for sender, language in [("a@shop.example", "en"), ("b@shop.example", "de")]:
        office.engine.sorts_as = triage(language=language)
        phone.receive(mail(From=sender))
        office.run()
    english, german = (brief.voice for brief in office.engine.briefs)
    assert (english["greeting"], english["phrases"]) == ("Hey NAME,", ("Good question!",))
    assert german == {"manner": ("Very short.", "Casual.", "Opens with a compliment.")}
    assert "Greeting: Hey NAME,\nClosing: Cheers\n- Very short." in office.command("voice").stdout


@pytest.mark.parametrize(
    "line",
    [
        "Gives 20 off.",
        "Quotes prices in €.",
        "Tells people to ask Ada",
        "Often praises Kettle",
        "Ada gets a long reply",
        "Says that upgrades are free",
        "Links to kettle.example/secret",
        f"Says that {SECRET}",
    ],
)
def test_no_figure_name_link_or_retold_reply_stays_in_it(office, line):
    guide = learn_voice(office, style(habits=[line], phrases=[line]))
    assert (guide.manner, guide.phrases) == (("Very short.", "Casual."), ())


def test_a_phrase_must_be_a_habit_and_state_nothing(office):
    phrases = ["Refunds are free", "the old server", "never written", "Good question!"]
    assert learn_voice(office, style(phrases=phrases)).phrases == ("Good question!",)


def test_edits_renew_it_without_a_restart_and_at_most_daily(office, phone):
    office.engine.styles = [
        style(greeting="Hi NAME,", closing="Best,", length="Shorter than drafts.")
    ]
    for batch in range(2):
        for number in range(3):
            phone.receive(mail(From=f"Noor <p{batch}{number}@shop.example>"))
        office.run()
        for draft in phone.drafts():
            owner.send(phone, draft, owner.with_a_line)
        office.run()
    ((_, edits, current),) = office.engine.voice_samples
    assert (len(edits), current, "Do ring me" in edits[0][1]) == (3, {}, True)
    assert "Shorter than drafts." in office.engine.briefs[-1].voice["manner"]
