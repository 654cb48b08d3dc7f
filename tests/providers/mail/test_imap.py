import re
import threading
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from imapclient import IMAPClient

from draftd.errors import Outage, SetupError
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.mailbox import Label
from tests.providers.mail.contract import LAST_WEEK, MailboxContract, subjects
from tests.support import servers
from tests.support.mails import CUSTOMER, compose, from_owner, mail, parsed, plain_text
from tests.support.phones import ImapPhone
from tests.support.relay import Relay


def first_look(account, **folders):
    with closing(ImapMailbox(account, FolderChoice(**folders))) as mailbox:
        return mailbox.changes(None, LAST_WEEK)


class ImapContract(MailboxContract):
    def test_a_star_joins_the_owners_flags(self, phone, mailbox, received):
        phone.flag(b"\\Answered")
        mailbox.label(received, set(), set(), star=True)
        assert phone.flags() == {"\\answered", "\\flagged"}
        assert mailbox.fetch(received).answered

    def test_what_the_owner_marked_as_deleted_is_neither_seen_nor_purged(self, phone, mailbox):
        phone.receive(mail(), [b"\\Deleted"])
        phone.put("Drafts", from_owner(Subject="abandoned"), [b"\\Deleted"])
        mailbox.save_draft(from_owner())
        (ours,) = mailbox.drafts_to(CUSTOMER)
        mailbox.remove_draft(ours.ref)
        assert mailbox.changes(None, LAST_WEEK).arrived == ()
        mailbox.close()
        assert "abandoned" in [parsed(raw)["Subject"] for raw, _ in phone.contents("Drafts")]

    def test_a_large_attachment_is_not_downloaded(self, phone, mailbox):
        message = compose()
        message.add_alternative("<p>What does it cost?</p>", subtype="html")
        message.add_attachment("a,b\n" * 400_000, subtype="csv", filename="all.csv")
        phone.receive(message.as_bytes())
        raw = mailbox.fetch(mailbox.changes(None, LAST_WEEK).arrived[0]).raw
        assert len(raw) < 5_000
        assert "Team plan cost?" in plain_text(raw)

    def test_archiving_takes_a_mail_out_of_the_inbox_once(self, phone, received):
        with closing(phone.mailbox(archives=True)) as mailbox:
            mailbox.archive(received)
            mailbox.archive(received)
            assert mailbox.fetch(received) is None
        assert len(phone.contents("Archive")) == 1

    def test_a_dropped_connection_is_mended(self, phone):
        phone.receive(mail())
        with Relay(phone.account) as relay:
            relay.cut_once_at(rb"UID SEARCH")
            assert len(first_look(relay.account).arrived) == 1
            assert relay.cuts == 1

    def test_a_connection_dropped_while_signing_in_is_no_wrong_password(self, phone):
        with Relay(phone.account) as relay:
            relay.cut_once_at(rb" LOGIN ")
            assert first_look(relay.account).arrived == ()
            assert relay.cuts == 1

    @pytest.mark.parametrize(
        "command", [b"OK.*(?:uthenticat|[Ll]ogged in)", b"OK.*(?:FETCH|Fetch|Completed \\(0)"]
    )
    def test_gmails_limit_on_traffic_is_an_outage(self, phone, received, command):
        limit = b"NO [ALERT] Account exceeded command or bandwidth limits."
        with Relay(phone.account) as relay:
            relay.to_client = partial(re.compile(command + b"[^\r]*").sub, limit)
            with pytest.raises(Outage):
                ImapMailbox(relay.account, FolderChoice()).fetch(received)

    def test_keywords_work_on_a_server_that_takes_any_and_lists_none(self, phone, received):
        def as_stalwart(packet):
            packet = re.sub(rb"(?m)^\* FLAGS .*", rb"* FLAGS (\\Seen)\r", packet)
            return re.sub(rb"PERMANENTFLAGS \(.*?\)", rb"PERMANENTFLAGS (\\*)", packet)

        phone.flag(b"draftd-redraft")
        with Relay(phone.account) as relay:
            relay.to_client = as_stalwart
            mailbox = ImapMailbox(relay.account, FolderChoice())
            assert mailbox.changes(None, LAST_WEEK).redraft == (received,)
            mailbox.label(received, set(), {Label.REDRAFT})
        assert "draftd-redraft" not in phone.flags()

    @pytest.mark.parametrize("is_between_commands", [False, True])
    def test_a_quiet_connection_sees_a_new_redraft(
        self, phone, mailbox, received, monkeypatch, is_between_commands
    ):
        mailbox.label(received, {Label.REDRAFT}, set())
        mailbox.label(received, set(), {Label.REDRAFT})
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        noop = IMAPClient.noop

        def then_the_owner_taps(client):
            monkeypatch.undo()
            answer = noop(client)
            phone.flag(b"draftd-redraft")
            return answer

        if is_between_commands:
            monkeypatch.setattr(IMAPClient, "noop", then_the_owner_taps)
            mailbox.changes(cursor, LAST_WEEK)
        else:
            phone.flag(b"draftd-redraft")
        assert mailbox.changes(cursor, LAST_WEEK).redraft == (received,)

    def test_a_save_whose_answer_was_lost_is_not_repeated(self, phone):
        with Relay(phone.account) as relay:
            relay.cut_once_at(rb"OK \[APPENDUID|OK Append")
            with pytest.raises(Outage):
                ImapMailbox(relay.account, FolderChoice()).save_draft(from_owner())
        assert len(phone.drafts()) == 1

    def test_a_wrong_password_is_named_but_not_shown(self, phone):
        with pytest.raises(SetupError, match="DRAFTD_IMAP_PASSWORD") as caught:
            first_look(replace(phone.account, password="gehéim"))
        assert "gehéim" not in str(caught.value)

    def test_a_wrong_folder_lists_the_right_ones(self, phone):
        with pytest.raises(SetupError, match=r'no folder "Suport".*mailbox\.folders.*"INBOX"'):
            first_look(phone.account, watched=["Suport"])


class IdleContract:
    def test_watching_wakes_when_mail_arrives(self, phone, mailbox):
        wakings = mailbox.watch()
        next(wakings)
        waiting = threading.Thread(target=next, args=[wakings], daemon=True)
        waiting.start()
        waiting.join(0.3)
        assert waiting.is_alive()
        phone.receive(mail())
        waiting.join(30)
        assert not waiting.is_alive()


class TestPymap(ImapContract, IdleContract):
    pass


class TestPymapWithoutKeywords(MailboxContract):
    keeps_labels = False

    @pytest.fixture
    def phone(self, pymap):
        return ImapPhone(pymap.account(keywords=False))


def test_unmarked_folders_are_found_by_their_names_and_all_sent_folders_count(pymap):
    phone = ImapPhone(pymap.account(["Brouillons", "Sent", "Sent Messages"]), drafts="Brouillons")
    phone.put("Sent Messages", from_owner())
    with closing(phone.mailbox()) as mailbox:
        mailbox.save_draft(from_owner())
        assert subjects(mailbox.sent_to(CUSTOMER, LAST_WEEK)) == ["Our call"]
    assert len(phone.drafts()) == 1


def test_an_unknown_drafts_folder_is_asked_for_and_never_created(pymap):
    account = pymap.account(["Later", "Sent"])
    with pytest.raises(SetupError, match=r'mailbox\.drafts_folder.*"Later"'):
        first_look(account)
    assert first_look(account, drafts="later").arrived == ()


def test_a_closed_port_is_an_outage_with_a_remedy(pymap):
    with pytest.raises(Outage, match=r"cannot be reached .*mailbox\.port"):
        first_look(replace(pymap.account(), port=servers.free_port()))


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_a_server_without_encryption_never_gets_the_password(pymap, security):
    with Relay(pymap.account()) as relay:
        with pytest.raises(SetupError, match=r"mailbox\.security"):
            first_look(replace(relay.account, security=security))
        assert servers.PASSWORD.encode() not in relay.traffic


@pytest.mark.dovecot
class TestDovecot(ImapContract, IdleContract):
    @pytest.fixture
    def phone(self, dovecot):
        return ImapPhone(dovecot.account())

    @pytest.mark.parametrize("security", ["tls", "starttls"])
    def test_encryption_checks_the_certificate(self, dovecot, phone, security):
        phone.receive(mail())
        port = dovecot.tls_port if security == "tls" else dovecot.port
        account = replace(phone.account, security=security, port=port)
        with pytest.raises(SetupError, match=r"not trusted.*mailbox\.ca_file"):
            first_look(account)
        assert len(first_look(replace(account, ca_file=dovecot.ca_file)).arrived) == 1

    def test_renumbering_voids_the_cursor_and_every_ref(self, dovecot, phone, mailbox, received):
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        mailbox.close()
        dovecot.renumber_inbox(phone.account)
        mailbox.label(received, {Label.NOISE}, set())
        assert mailbox.fetch(received) is None
        (again,) = mailbox.changes(cursor, LAST_WEEK).arrived
        assert mailbox.fetch(again).labels == set()

    def test_a_large_forwarded_mail_keeps_its_text(self, phone, mailbox):
        inner = compose("My question is inside.")
        inner.add_attachment(bytes(1_500_000), "image", "png", filename="shot.png")
        outer = compose("See below.")
        outer.add_attachment(inner)
        phone.receive(outer.as_bytes())
        raw = mailbox.fetch(mailbox.changes(None, LAST_WEEK).arrived[0]).raw
        (attached,) = parsed(raw).iter_attachments()
        assert plain_text(attached.get_content().as_bytes()).strip() == "My question is inside."
        assert len(raw) < 5_000

    def test_a_full_mailbox_is_an_outage(self):
        quota = "mail_plugins = quota\nplugin {\nquota = maildir\nquota_rule = *:storage=100b\n}"
        with servers.dovecot(extra=quota) as server, pytest.raises(Outage, match="OVERQUOTA"):
            ImapMailbox(server.account(), FolderChoice()).save_draft(from_owner())

    def test_the_folder_marked_as_drafts_is_used_whatever_its_name(self):
        with servers.dovecot(drafts="Später senden") as server:
            phone = ImapPhone(server.account(), drafts="Später senden")
            with closing(phone.mailbox()) as mailbox:
                mailbox.save_draft(from_owner())
            assert [flags for _, flags in phone.contents("Später senden")] == [
                {"\\draft", "\\seen"}
            ]


@pytest.mark.dovecot
class TestDovecotWithoutExtensions(ImapContract):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with servers.dovecot(extra="imap_capability = IMAP4rev1") as server:
            yield server

    @pytest.fixture
    def phone(self, server):
        return ImapPhone(server.account())

    def test_it_can_only_be_polled(self, mailbox):
        assert list(mailbox.watch()) == []
