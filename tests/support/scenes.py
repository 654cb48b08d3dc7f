"""Situations that end with one draft, and what must be true once draftd has dealt with them."""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from draftd.daemon.config.load import load_config
from draftd.daemon.service.daily import deliver_report
from draftd.daemon.setup.live import live_findings
from draftd.state.store import open_store
from tests.support import leads, mcp_servers, owner
from tests.support.desk import TOKEN, DeskSide
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.gmail.server import Gmail
from tests.support.mails import CUSTOMER, NEWSLETTER, mail, plain_text
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.proxy import Proxy
from tests.support.scripted import statement, style, triage

ADA = "ada@shop.example"


def new_mail(office):
    office.phone.receive(mail(Message_ID="<asked@mail.example>"))


def backlog(office):
    """Three people's mail is worked on at once. Only one of them is a prospect."""
    office.set("model", parallel=4)
    office.engine.sorts_as = lambda conversation: triage(
        "prospect" if conversation.name else "other"
    )
    new_mail(office)
    for number in range(2):
        office.phone.receive(mail(From=f"p{number}@shop.example"))


def live_check(office):
    office.then = lambda office: list(live_findings(load_config(office.config), office.folder))


def redraft(office):
    new_mail(office)
    office.run()
    office.phone.relabel_received(0, add=["Redraft"])


def changed_docs(office):
    new_mail(office)
    office.run()
    owner.set_price(office, 39)


def note(office):
    new_mail(office)
    office.run()
    office.phone.send(owner.forward(mail(Message_ID="<asked@mail.example>"), "draftd"))


def archived_noise(office):
    new_mail(office)
    office.run()
    office.set("mailbox", archive=["noise"])
    office.phone.receive(mail(From="news@shop.example", **NEWSLETTER))


def saved_answers(office):
    new_mail(office)
    office.phone.send(owner.by_link(office, "draftd remember: we close at six"))
    office.run()
    office.phone.send(owner.by_link(office, "draftd retract: we close"))
    office.phone.send(owner.by_link(office, "draftd remember: we open at nine"))


def commands(office):
    """Notes snooze one person, ignore another, make a lead of a third, and ask for the status."""
    new_mail(office)
    office.run()
    office.engine.sorts_as = triage("other", questions=[])
    notes = ("snooze Monday", "ignore", "lead")
    asked = [mail(f"Hello, {n}", From=f"p{n}@shop.example", Subject=f"No. {n}") for n in range(3)]
    for raw in asked:
        office.phone.receive(raw)
    office.run()
    for raw, words in zip(asked, notes, strict=True):
        office.phone.send(owner.forward(raw, f"draftd {words}"))
    office.phone.send_to_self(owner.by_link(office, "draftd status"))


def learning(office):
    """The owner has answered three open questions in their own words."""
    new_mail(office)
    office.run()
    office.engine.sorts_as = triage(questions=["What does it cost?", "Are refunds possible?"])
    asked = [mail(From=f"p{n}@shop.example") for n in range(3)]
    for raw in asked:
        office.phone.receive(raw)
    office.run()
    office.engine.distils = lambda asked, reply: [statement(reply)]
    office.engine.styles = [style()]
    for raw in asked:
        office.phone.send(owner.reply_to(raw, "Refunds are possible."))


def junked(office):
    new_mail(office)
    office.phone.receive(pitch := mail(From=ADA))
    office.run()
    office.phone.move(pitch, "Junk")


def reclassified(office):
    office.engine.sorts_as = triage("noise")
    new_mail(office)
    office.run()
    office.phone.relabel_received(0, add=["Prospect"])


def opt_out(office):
    """A lead has a follow-up waiting, and asks to stop."""
    new_mail(office)
    office.run()
    _follow_up_to_ada(office)
    office.engine.sorts_as = triage("other", questions=[], asks_to_stop=True)
    office.phone.receive(mail("Please stop emailing me.", From=ADA))


def untrue_follow_up(office):
    """The docs change under a follow-up, and under a draft that the owner has edited."""
    new_mail(office)
    office.run()
    owner.edit(office.phone, *office.phone.drafts())
    _follow_up_to_ada(office)
    owner.set_price(office, 39)


def follow_up(office):
    office.engine.sorts_as = triage("noise")
    new_mail(office)
    office.run()
    _add_ada(office)
    office.then = leads.follow_up


def report(office):
    new_mail(office)
    office.run()
    office.then = lambda office: deliver_report(
        load_config(office.config), office.folder, office.now
    )


def chat(office):
    office.desk = DeskSide(office.folder / "desk.json")
    url = office.stack.enter_context(mcp_servers.over_http(mcp_servers.desk(office.desk), TOKEN))
    office.desk.serve(office, url)
    office.phone.receive(mail(From="news@shop.example", **NEWSLETTER))
    office.run()
    office.desk.chat("a", "What does the Team plan cost?")


def _add_ada(office):
    def write(brief):
        docs = next(n for n, each in enumerate(brief.passages, 1) if each.kind == "public")
        written = leads.written()(brief)
        written.paragraphs[1].sentences[0].quotes[0].passage = docs
        return written

    office.set("outreach", hours="00:00-24:00")
    office.engine.replies = [write]
    leads.add(office, "Ada Oak", ADA)


def _follow_up_to_ada(office):
    _add_ada(office)
    assert [each.action for each in leads.follow_up(office)] == ["drafted"]


def work(office, run=None):
    """Do what the daemon would: a pass, and any daily task of the scene."""
    (run or type(office).run)(office)
    office.then(office)


@contextmanager
def staged(scene, dovecot=None):
    """Yield an office on Dovecot or else on Gmail, and the proxy before its mailbox."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        if dovecot:
            office = Office(folder, ImapPhone(dovecot.account()))
            proxy = stack.enter_context(Proxy(dovecot.port))
            office.set("mailbox", port=proxy.port)
        else:
            gmail = stack.enter_context(Gmail())
            proxy = stack.enter_context(Proxy(gmail.server_address[1]))
            office = GmailOffice(folder, ConnectedPhone(gmail, proxy.url))
        office.stack, office.desk, office.then = stack, None, lambda office: None
        owner.quoting_the_docs(office)
        scene(office)
        yield office, proxy


def saved_answers_in(office):
    return "".join(file.read_text() for file in office.folder.glob("var/answers.md"))


def end_state(office):
    """All that the owner could see, and all that a later pass would act on."""
    phone = office.phone
    with open_store(office.folder / "var") as store:
        return {
            "drafts": list(map(plain_text, phone.drafts())),
            "labels": phone.our_labels("INBOX", 0),
            "is unread": phone.is_unread(0),
            "sent": [phone.our_labels("Sent", at) for at in range(len(phone.sent()))],
            "receipts": sorted((each.action, each.reason) for each in store.receipts.latest()),
            "records": [each.status for each in store.drafts.to(CUSTOMER)],
            "inbox": phone.inbox_size(),
            "learnt": (len(store.proposals.all()), list(store.voice.get().guides)),
            "owed": {
                (each.person, each.kind, each.snoozed_until) for each in store.obligations.all()
            },
            "answers": saved_answers_in(office),
            "leads": [(each.status, bool(each.follow_up)) for each in store.leads.all()],
            "archived chats": office.desk and office.desk.archived(),
            "unfinished": (set(store.queue.all()), store.journal.unfinished()),
        }


def undisturbed_end(scene, dovecot):
    with staged(scene, dovecot) as (office, _):
        work(office)
        end = end_state(office)
    assert (len(end["drafts"]), end["unfinished"]) == (1, (set(), {}))
    return end
