"""Situations in which a pass has one draft to leave, and what must be true once it has."""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from draftd.state.store import open_store
from tests.support import owner
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.gmail.server import Gmail
from tests.support.mails import CUSTOMER, mail, plain_text
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.proxy import Proxy


def new_mail(office):
    office.phone.receive(mail(Message_ID="<asked@mail.example>"))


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
        owner.quoting_the_docs(office)
        scene(office)
        yield office, proxy


def end_state(office):
    """All that the owner could see, and all that a later pass would act on."""
    phone = office.phone
    with open_store(office.folder / "var") as store:
        return {
            "drafts": list(map(plain_text, phone.drafts())),
            "labels": phone.our_labels("INBOX", 0),
            "is unread": phone.is_unread(0),
            "sent": [phone.our_labels("Sent", at) for at in range(len(phone.sent()))],
            "receipts": [(each.action, each.reason) for each in store.receipts.latest()],
            "records": [each.status for each in store.drafts.to(CUSTOMER)],
            "unfinished": (set(store.queue.all()), store.journal.unfinished()),
        }


def undisturbed_end(scene, dovecot):
    with staged(scene, dovecot) as (office, _):
        office.run()
        end = end_state(office)
    assert (len(end["drafts"]), end["unfinished"]) == (1, (set(), {}))
    return end
