"""One owner's week in Roundcube, in one mailbox, and without a terminal.

Each day leaves nobody waiting, so it can also be run alone. Roundcube and Dovecot go by the real
clock, so draftd's starts a week behind it: the owner's mail is then never older than a draft.
"""

from datetime import date, timedelta

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.service.daily import deliver_report
from tests.support import owner
from tests.support.mails import OWNER, SUPPORT, id_of, mail, parsed, plain_text
from tests.support.roundcube import HEIGHT, WIDTH
from tests.support.scripted import PRICE, reply, sentence, triage

pytestmark = pytest.mark.client
PRESSING = triage(pressing=True)


class Week:
    """What the owner does and sees. draftd makes a pass after each step."""

    def __init__(self, office, webmail):
        self.office, self.phone, self.webmail = office, office.phone, webmail

    def begin_day(self, number):
        self.office.ahead = timedelta(days=number - 8)
        self.office.engine.replies = [reply(sentence(), greeting="Hello,")]

    def mail_from(self, name, subject, sorts_as=None, **headers):
        self.office.engine.sorts_as = sorts_as or triage()
        sender, when = f"{name} <{address(name)}>", self.office.now() - timedelta(minutes=5)
        body = f"Hello,\n\n{subject}: what does the Team plan cost?\n\n{name}\n"
        self.phone.receive(raw := mail(body, From=sender, Subject=subject, when=when, **headers))
        self.office.run()
        return raw

    def send(self, written):
        """Send what is on the screen, and return draftd's response if there is one."""
        before = owner.from_draftd(self.phone)
        written.send()
        self.office.run()
        return next((each for each in owner.from_draftd(self.phone) if each not in before), None)

    def forward(self, raw, note, **how):
        """Forward a mail to oneself. Roundcube's cursor is below it, and has to be moved up."""
        return self.send(self.webmail.forward(raw, **how).type(note, before="").to(OWNER))

    def tap(self, raw, label, beside=""):
        return self.send(self.webmail.tap(raw, label, beside))

    def ask(self, subject):
        return self.send(self.webmail.compose().to(OWNER).subject(subject))

    def report(self):
        assert deliver_report(load_config(self.office.config), self.office.folder, self.office.now)
        return owner.from_draftd(self.phone)[-1]

    def entry(self, name):
        return next(each for each in self.office.waiting() if each["person"] == address(name))

    def draft(self, name):
        (found,) = (raw for raw in self.phone.drafts() if address(name) in parsed(raw)["To"])
        return found

    def lead(self, name):
        with self.office.context(dry=True) as context:
            found = context.store.leads.at(address(name))
        return found and found.status

    def notes_in_the_inbox(self):
        return [raw for raw in self.phone.inbox() if OWNER in parsed(raw)["From"]]

    def shows(self, waiting="", drafts=None):
        """Assert who waits and who has a draft, by first names, and that no note lies about."""
        awake = [each["person"] for each in self.office.waiting() if not each["snoozed_until"]]
        drafted = [parsed(raw)["To"].addresses[0].addr_spec for raw in self.phone.drafts()]
        expected = (waiting, waiting if drafts is None else drafts)
        assert [sorted(awake), sorted(drafted)] == [
            sorted(map(address, names.split())) for names in expected
        ]
        assert self.notes_in_the_inbox() == []


def address(name):
    first = name.split()[0].lower()
    return f"{first}@{first}s-shop.example"


@pytest.fixture
def week(office, webmail):
    return Week(office, webmail)


def test_on_day_one_drafts_are_sent_as_they_are_and_edited(week, webmail, phone, post):
    week.begin_day(1)
    noor = week.mail_from("Noor Haddad", "Rotas for a bakery", PRESSING)
    week.mail_from("Ada Oak", "Two florists", To=OWNER)
    week.shows("Noor Ada")
    assert phone.marks(noor) >= {"Drafted", "starred"}

    week.send(webmail.open_draft(week.draft("Noor")))
    week.shows("Ada")
    recipient, sent = post.to_others[-1]
    assert (recipient, parsed(sent)["In-Reply-To"]) == (address("Noor"), id_of(noor))
    assert PRICE in plain_text(sent)
    assert "starred" not in phone.marks(noor)

    webmail.open_draft(week.draft("Ada")).type("Do ring me about it. ", before=PRICE).save()
    week.office.run()
    week.shows("Ada")
    assert f"Do ring me about it. {PRICE}" in " ".join(plain_text(week.draft("Ada")).split())
    week.send(webmail.open_draft(week.draft("Ada")))
    week.shows("")
    assert "Do ring me" in plain_text(post.to_others[-1][1])
    with week.office.context(dry=True) as context:
        fates = [d.status for n in ("Noor", "Ada") for d in context.store.drafts.to(address(n))]
    assert fates == ["sent", "sent with edits"]


def test_on_day_two_mail_is_discarded_junked_and_answered_by_others(week, webmail, phone):
    week.begin_day(2)
    ben = week.mail_from("Ben Okafor", "A quote for the gym")
    cleo = week.mail_from("Cleo Marsh", "Backlinks for you")
    dev = week.mail_from("Dev Rao", "Night shifts", PRESSING)

    webmail.discard(week.draft("Ben"))
    week.office.run()
    week.shows("Ben Cleo Dev", drafts="Cleo Dev")
    assert "NeedsYou" in phone.marks(ben)
    assert "starred" in phone.marks(dev)

    webmail.move(cleo, "Junk")
    week.office.run()
    week.shows("Ben Dev", drafts="Dev")
    assert week.lead("Cleo") is None

    by_kim = {"From": "kim@kettle.example", "Cc": SUPPORT, "when": week.office.now()}
    phone.receive(owner.reply_to(dev, "It is 29 EUR.", **by_kim))
    week.office.run()
    week.shows("Ben", drafts="")
    assert "starred" not in phone.marks(dev)

    week.send(webmail.reply(ben).type("I'll send you a quote by Friday."))
    assert date.fromisoformat(week.entry("Ben")["due"]).strftime("%A") == "Friday"
    week.send(webmail.reply(ben).type("Here is the quote: 29 EUR a month."))
    week.shows("")
    assert not {"NeedsYou", "starred"} & phone.marks(ben)


def test_on_day_three_forwarded_notes_write_the_draft(week, webmail, phone):
    week.begin_day(3)
    engine, asked = week.office.engine, week.mail_from("Elif Demir", "A demo", PRESSING)
    for note in ("draftd", "draftd redraft"):
        old = week.draft("Elif")
        assert week.forward(asked, note) is None
        assert week.draft("Elif") != old

    why = week.forward(asked, "draftd why")
    assert f'plans.md: "{PRICE}"' in webmail.read(why)

    # Roundcube wraps a line of this length.
    said = (
        "say yes, offer Friday at 3, and tell her that the whole team is welcome to join the call"
    )
    engine.replies = [owner.obeying("Yes, Friday at 3 suits me.")]
    week.forward(asked, f"draftd: {said}")
    assert "Friday at 3 suits me" in plain_text(week.draft("Elif"))
    week.forward(asked, "draftd: make it warmer", attached=True)
    assert engine.briefs[-1].instruction == f"{said}\nmake it warmer"
    week.shows("Elif")

    assert week.send(webmail.reply(why).type("done")) is None
    week.shows("")
    assert "starred" not in phone.marks(asked)


def test_on_day_four_notes_correct_classes_and_keep_leads(week, webmail, phone):
    week.begin_day(4)
    finn = week.mail_from("Finn Berg", "Hello from the harbour", triage("noise"))
    week.shows("")
    week.forward(finn, "draftd prospect")
    week.shows("Finn")
    assert {"Prospect", "Drafted"} <= phone.marks(finn)
    week.forward(finn, "draftd urgent")
    assert ("Urgent" in phone.marks(finn), week.entry("Finn")["pressing"]) == (True, True)
    week.forward(finn, "draftd noise")
    week.shows("")
    assert ("Noise" in phone.marks(finn), "starred" in phone.marks(finn)) == (True, False)

    gus = week.mail_from("Gus Lind", "We met at the fair", triage("other", questions=[]))
    for note, status in (("lead", "new"), ("won", "won"), ("lost", "lost"), ("undo", "won")):
        week.forward(gus, f"draftd {note}")
        assert week.lead("Gus") == status

    week.send(webmail.forward(gus).to(OWNER).subject("draftd ignore"))
    week.mail_from("Gus Lind", "One more thing")
    week.shows("")


def test_on_day_five_the_report_is_tapped_and_replied_to(week, webmail, phone):
    week.begin_day(5)
    hana = week.mail_from("Hana Sato", "Rotas for three cafés and a roastery, from May", PRESSING)
    week.mail_from("Ivo Novak", "Price for a hotel")
    week.mail_from("Jo Park", "Team plan")
    crowd = ", ".join(f"p{n}@choir.example" for n in range(12))
    week.mail_from("Kai Moana", "For the whole choir", Cc=crowd)
    week.shows("Hana Ivo Jo Kai", drafts="Hana Ivo Jo")
    report = week.report()
    assert parsed(report)["Subject"].startswith("4 waiting")

    assert "Draft held" in webmail.read(report)
    links = webmail.browser.find_elements("link text", "Done")
    boxes = [each.rect for each in links]
    assert len(boxes) == 4
    assert all(b["x"] + b["width"] <= WIDTH and b["y"] + b["height"] <= HEIGHT for b in boxes)
    assert min(box["height"] for box in boxes) >= 32
    assert {each.value_of_css_property("text-decoration-line") for each in links} == {"underline"}

    week.tap(report, "Release", beside="Kai Moana")
    week.shows("Hana Ivo Jo Kai")
    week.tap(report, "Done", beside="Hana Sato")
    week.shows("Ivo Jo Kai")
    old = week.draft("Jo")
    week.tap(report, "Redraft", beside="Jo Park")
    assert week.draft("Jo") != old
    week.tap(report, "Snooze", beside="Jo Park")
    week.shows("Ivo Kai", drafts="Ivo Jo Kai")
    assert "starred" not in phone.marks(hana)

    # Roundcube puts the cursor below the quote.
    ivo, jo = (week.entry(name)["id"] for name in ("Ivo", "Jo"))
    assert week.send(webmail.reply(report).type(f"done #{ivo} #{jo}")) is None
    week.shows("Kai")
    which = week.send(webmail.reply(report).type("done\n\n", before=""))
    week.shows("Kai")
    week.tap(which, "This one")
    week.shows("")


def test_on_day_six_a_note_is_confirmed_and_an_answer_saved_and_retracted(week, webmail):
    week.begin_day(6)
    answer = "Q&A calls for 10+ staff take 30 minutes"
    written = webmail.compose().type(f"draftd remember: {answer}").to(OWNER).subject("A note")
    question = week.send(written)
    assert parsed(question)["Subject"] == "Did you write this note?"
    assert len(week.notes_in_the_inbox()) == 1
    week.tap(question, "Yes, I wrote it")
    week.shows("")

    status = week.send(webmail.reply(question).type("status"))
    assert answer in webmail.read(status)
    assert week.tap(status, "Retract") is None
    lea = week.mail_from("Lea Roth", "Refunds")
    week.forward(lea, "draftd remember: refunds take 14 days")
    shown = webmail.read(status := week.send(webmail.reply(status).type("status")))
    assert ("refunds take 14 days" in shown.lower(), answer in shown) == (True, False)
    assert week.send(webmail.reply(status).type("draftd retract: refunds take")) is None
    assert "Saved answers" not in webmail.read(week.send(webmail.reply(status).type("status")))
    week.forward(lea, "draftd done")
    week.shows("")


def test_on_day_seven_mail_is_snoozed_and_on_monday_it_is_back(week, webmail):
    week.begin_day(7)
    mia = week.mail_from("Mia Costa", "After the weekend")
    week.forward(mia, "draftd snooze Monday")
    week.shows("", drafts="Mia")
    assert parsed(week.report())["Subject"].startswith("Nobody waiting")

    monday = date.fromisoformat(week.entry("Mia")["snoozed_until"])
    assert monday.strftime("%A") == "Monday"
    week.office.ahead = monday - utc_now().date()
    week.office.run()
    week.shows("Mia")
    report = week.report()
    assert "Mia Costa" in webmail.read(report)
    week.tap(report, "Done")
    week.shows("")


@pytest.mark.parametrize(("word", "shown"), [("help", "snooze Monday"), ("status", "Help")])
def test_on_any_day_a_subject_alone_asks_without_proof(week, webmail, word, shown):
    assert shown in webmail.read(week.ask(f"draftd {word}"))
    for note in week.notes_in_the_inbox():
        webmail.move(note, "Trash")
