"""A flood of mail neither starves an urgent one nor breaks the budget."""

import json
import random
from datetime import timedelta

import pytest

from draftd.daemon.service.schedule import has_work
from draftd.errors import Outage
from tests.support.mails import mail
from tests.support.messages_api import fails, says
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import reply, sentence, triage, verdicts

OUTAGE = "Nobody here can log in since this morning, it only shows an error."
WORDS = "offer deal prize winner crypto growth leads traffic ranking bonus watch casino".split()  # noqa: SIM905


def flood(client, numbers, opening):
    rng = random.Random(1)
    for number in numbers:
        words = opening.format(" ".join(rng.sample(WORDS, 8)))
        client.append("INBOX", mail(words, From=f"s{number}@spam{number}.example"))


def model(api):
    material = json.loads(api.requests[-1]["messages"][0]["content"])
    if "sentences" in material:
        return says(verdicts("no_fact", "supported", "no_fact"))
    if "passages" in material:
        return says(reply(sentence()))
    return says(triage("urgent", pressing=True) if OUTAGE in str(material) else triage("noise"))


@pytest.mark.dovecot
@pytest.mark.parametrize("opening", ["{}. Cancel any time.", "URGENT: your account is down"])
def test_a_thousand_mails_around_an_urgent_one(tmp_path, dovecot, api, opening):
    office = Office(tmp_path, phone := ImapPhone(dovecot.account()))
    office.set("model", engine="claude", base_url=api.url, daily_budget=1)
    office.engine = None
    api.script += [lambda: model(api)] * 1000
    with phone.open("INBOX") as client:
        flood(client, range(300), opening)
        phone.receive(mail(OUTAGE))
        flood(client, range(300, 1000), opening)
    assert office.run()[0].action == "drafted"

    with office.context() as context:
        assert not has_work(context)
    phone.receive(mail(OUTAGE, From="ada@shop.example"))
    office.run()
    assert len(phone.drafts()) == 2
    with office.context() as context:
        assert 0.8 <= context.store.spending.on(context.budget.today) < 1
        assert len(context.store.queue.all()) + len(list(context.store.receipts.latest())) == 1002


def test_an_urgent_mail_need_not_wait_for_the_end_of_a_long_pass(office, phone):
    for number in range(5):
        phone.receive(mail(From=f"c{number}@shop.example"))

    def slowly(_):
        office.ahead += timedelta(minutes=2)
        if len(office.engine.briefs) == 1:
            phone.receive(mail(OUTAGE, From="ada@shop.example"))

    office.engine.while_writing = slowly
    assert [each.person for each in office.run()].index("ada@shop.example") == 1
    assert len(phone.drafts()) == 6


def test_a_postscript_does_not_overtake_its_question(office, phone):
    for name in ("first", "ada", "ben"):
        phone.receive(mail(From=f"{name}@shop.example", Message_ID=f"<{name}@mail.example>"))

    def slowly(_):
        office.ahead += timedelta(minutes=2)
        if len(office.engine.briefs) == 1:
            phone.receive(
                mail("PS: 12 staff.", From="ben@shop.example", References="<ben@mail.example>")
            )

    office.engine.while_writing = slowly
    office.run()
    office.run()
    assert (len(office.engine.briefs[-1].conversation.unanswered), len(phone.drafts())) == (2, 3)


@pytest.mark.dovecot
def test_a_flood_in_waves_and_an_outage_leave_the_urgent_mail_its_share(tmp_path, dovecot, api):
    office = Office(tmp_path, phone := ImapPhone(dovecot.account()))
    office.set("model", engine="claude", base_url=api.url, daily_budget=0.3)
    office.engine = None
    api.script += [lambda: model(api)] * 200
    for wave in range(0, 90, 30):
        with phone.open("INBOX") as client:
            flood(client, range(wave, wave + 30), "{}")
        office.run()
    phone.receive(mail(OUTAGE))
    api.script.extendleft([fails(529)] * 3)
    with pytest.raises(Outage):
        office.run()
    assert [each.action for each in office.run()] == ["drafted"]


@pytest.mark.parametrize("words", ["The export doesn't work.", "We were overcharged."])
def test_in_a_backlog_what_sounds_pressing_is_first(office, phone, words):
    office.engine.sorts_as = triage("noise")
    for number in range(21):
        phone.receive(mail(From=f"c{number}@shop.example"))
    phone.receive(mail(words, From="ada@shop.example"))
    assert office.run()[0].person == "ada@shop.example"
