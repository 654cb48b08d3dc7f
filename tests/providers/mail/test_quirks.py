"""The mailbox suite on servers that rebuild drafts, or refuse to search headers."""

from contextlib import closing

import pytest

from draftd.errors import SetupError
from draftd.providers.mail.mailbox import Location
from tests.providers.mail.contract import LAST_WEEK, MailboxContract
from tests.support import owner, servers
from tests.support.mails import CUSTOMER, from_owner, id_of, mail
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.quirks import YAHOO_SEARCH, ZOHO_FREE_PLAN, Quirks, as_bridge_rebuilds


class TestRebuiltDrafts(MailboxContract):
    @pytest.fixture
    def phone(self, pymap):
        with Quirks(pymap.account(), rewrite=as_bridge_rebuilds) as server:
            yield ImapPhone(server.account)

    def test_the_rebuilt_draft_is_returned_and_not_an_older_one(self, phone, mailbox):
        phone.write_draft(from_owner("The owner's own."))
        saved = mailbox.save_draft(raw := from_owner())
        assert raw != saved == mailbox.drafts_to(CUSTOMER)[-1].raw


@pytest.mark.dovecot
def test_a_rebuilt_draft_is_read_back_without_uidplus_too():
    with (
        servers.dovecot(extra="imap_capability = IMAP4rev1 LITERAL+") as dovecot,
        Quirks(dovecot.account(), rewrite=as_bridge_rebuilds) as server,
        closing((phone := ImapPhone(server.account)).mailbox()) as mailbox,
    ):
        phone.write_draft(from_owner("The owner's own."))
        server.hidden = rb"\[APPENDUID [^]]*\] "  # Dovecot names the UID even so
        assert mailbox.save_draft(from_owner()) == phone.drafts()[-1]


class TestWithoutHeaderSearch(MailboxContract):
    @pytest.fixture
    def yahoo(self, phone):
        with Quirks(phone.account, YAHOO_SEARCH) as server:
            yield server

    @pytest.fixture
    def mailbox(self, yahoo):
        with closing(ImapPhone(yahoo.account).mailbox()) as mailbox:
            yield mailbox

    def test_junked_mail_is_found_and_the_server_is_asked_only_once(self, phone, yahoo):
        phone.receive(raw := mail())
        with closing(ImapPhone(yahoo.account).mailbox()) as mailbox:
            (ref,) = mailbox.changes(None, LAST_WEEK).arrived
        phone.move(raw, "Junk")
        with closing(ImapPhone(yahoo.account).mailbox()) as mailbox:
            for _ in range(2):
                assert mailbox.moved({ref: id_of(raw)}, LAST_WEEK) == {ref: Location.JUNK}
        assert yahoo.refused == 1

    def test_the_report_and_the_response_to_a_note_each_come_once(self, phone, yahoo, tmp_path):
        office = Office(tmp_path, ImapPhone(yahoo.account))
        office.run()
        phone.send_to_self(owner.note_to_self("draftd help"))
        office.run()
        for _ in range(2):
            assert office.command("report", "--deliver").returncode == 0
        assert sorted(id_of(raw)[1:7] for raw in owner.from_draftd(phone)) == ["answer", "report"]


def test_zohos_free_plan_is_not_blamed_on_the_password(phone):
    with (
        Quirks(phone.account, ZOHO_FREE_PLAN) as server,
        pytest.raises(SetupError, match=r"IMAP is switched off.*paid plan"),
    ):
        ImapPhone(server.account).mailbox().draft_refs()
