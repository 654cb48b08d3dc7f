from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from draftd.daemon.evaluation.replay import as_page, past_mail, rerun
from tests.support import owner
from tests.support.mails import NEWSLETTER, ago, mail, parsed
from tests.support.messages_api import says
from tests.support.scripted import PRICE, reply, sentence, triage, verdicts

ANSWER = "For you it is 17 EUR."
MARKUP = '<script>alert(1)</script><img src="https://evil.example/x"></div>'


def replayed(office):
    with office.context(dry=True) as context:
        rerun(past_mail(office.now() - timedelta(days=30), 100, context), context, found := [])
        return found


def files_of(office):
    return {file: file.read_bytes() for file in office.folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("skew", [timedelta(days=1), timedelta(minutes=-20)])
def test_a_mail_never_sees_its_own_answer_but_a_later_one_does(any_office, skew):
    phone, then = any_office.phone, ago(days=10)
    phone.receive(asked := mail(when=then))
    phone.send(answer := owner.reply_to(asked, ANSWER, when=then + skew))
    thread = f"{parsed(asked)['Message-ID']} {parsed(answer)['Message-ID']}"
    phone.receive(mail("And yearly?", References=thread, when=ago(days=5)))
    first, second = replayed(any_office)
    assert (first.receipt.action, first.reply.text) == ("drafted", ANSWER)
    assert (second.receipt.action, second.reply) == ("drafted", None)
    assert [ANSWER in repr(brief) for brief in any_office.engine.briefs] == [False, True]
    assert "yearly" not in repr(any_office.engine.briefs[0])


def test_mail_that_was_handled_and_archived_is_replayed_with_drafts_off(any_office):
    any_office.set("mailbox", archive=["prospect"])
    any_office.phone.receive(mail())
    any_office.phone.receive(mail(From="news@list.example", **NEWSLETTER))
    any_office.run()
    any_office.set("mailbox", archive=None)
    any_office.set("drafts", enabled=False)
    (only,) = replayed(any_office)
    assert PRICE in only.receipt.draft


def test_mail_text_stays_text_and_the_page_loads_nothing(office, phone):
    phone.receive(asked := mail(MARKUP, Subject=MARKUP))
    phone.send(owner.reply_to(asked, MARKUP))
    office.engine.sorts_as = triage(questions=[MARKUP, MARKUP])
    office.engine.replies = [reply(sentence(), sentence(MARKUP, None))]
    with office.context() as context:
        page = BeautifulSoup(as_page(replayed(office), 30, [], context.config), "html.parser")
    assert page.get_text().count(MARKUP) == 5
    assert page.select("script, img, link, [src], a:not([href^='#'])") == []


def test_the_command_tells_the_cost_asks_and_writes_only_its_page(office, phone, api):
    phone.receive(mail())
    phone.send(owner.note_to_self(f"draftd remember: {ANSWER}"))
    office.run()
    office.set("model", engine="claude", base_url=api.url)
    before = files_of(office), phone.everything_but_drafts(), phone.drafts()

    declined = office.command("replay", input="n\n", cwd=office.folder)
    assert "about $0.05" in declined.stderr
    assert (declined.returncode, api.requests) == (1, [])

    agrees = verdicts("no_fact", "supported", "no_fact")
    api.script += map(says, [triage(), reply(sentence()), agrees])
    assert office.command("replay", "--days", 30, input="y\n", cwd=office.folder).returncode == 0
    page = office.folder / "replay.html"
    assert PRICE in page.read_text()
    assert page.stat().st_mode & 0o077 == 0
    assert "17 EUR" not in repr(api.requests)
    page.unlink()
    assert (files_of(office), phone.everything_but_drafts(), phone.drafts()) == before


def test_what_was_paid_for_is_shown_when_the_budget_ends(office, phone, api):
    office.set("model", engine="claude", base_url=api.url, daily_budget=0.000001)
    for name in ("ada", "ben"):
        phone.receive(mail(From=f"{name}@shop.example"))
    api.script += [says(triage("noise"))]
    done = office.command("replay", "--yes", "--out", "-")
    assert done.returncode == 1
    assert "It ended after 1 of 2" in done.stdout
