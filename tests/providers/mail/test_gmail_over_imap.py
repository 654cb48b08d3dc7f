from contextlib import closing
from functools import partial

import pytest

from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.mailbox import Label
from tests.providers.mail.contract import LAST_WEEK, MailboxContract
from tests.support.gmail_imap import LabelsRelay, dovecot_as_gmail
from tests.support.mails import from_owner
from tests.support.phones import ImapPhone

pytestmark = pytest.mark.dovecot


@pytest.fixture(scope="module")
def server():
    with dovecot_as_gmail() as server:
        yield server


class TestGmailOverImap(MailboxContract):
    @pytest.fixture
    def phone(self, server):
        phone = ImapPhone(server.account())
        with LabelsRelay(phone.account) as phone.relay:
            account = phone.relay.account
            phone.mailbox = lambda **folders: ImapMailbox(account, FolderChoice(**folders))
            yield phone

    def test_answers_are_found_by_their_sender_or_their_thread(self, phone, mailbox):
        phone.receive = partial(phone.put, "Archive")  # Gmail's All Mail has the inbox too
        super().test_answers_are_found_by_their_sender_or_their_thread(phone, mailbox)

    def test_labels_are_gmails_own_and_nested(self, phone, mailbox, received):
        mailbox.label(received, {Label.URGENT}, set(), star=True)
        assert phone.flags() == {"draftd/urgent", "\\flagged"}
        assert b'+X-GM-LABELS.SILENT ("draftd/Urgent")' in phone.relay.commands
        with phone.open("INBOX") as client:
            folders = {name for *_, name in client.list_folders()}
        assert folders > {"draftd", *(label.nested for label in Label)}

    def test_a_label_that_exists_unlisted_stops_no_other(self, phone, mailbox, received):
        phone.relay.hidden = b"draftd/Noise"
        for _ in range(2):
            mailbox.label(received, {Label.URGENT}, set())
            mailbox.close()
        assert phone.relay.commands.count(b'CREATE "draftd/Noise"') == 2
        assert phone.flags() == {"draftd/urgent"}

    def test_looking_creates_no_label(self, phone, mailbox, received):
        assert "11 that are missing" in list(mailbox.examine())[-1].text
        assert b"CREATE" not in phone.relay.commands

    def test_redraft_on_a_conversation_is_found_on_the_owners_reply_too(self, phone, mailbox):
        phone.put("Sent", from_owner(), [b"draftd/Redraft"])
        changes = mailbox.changes(None, LAST_WEEK)
        assert changes.redraft == changes.sent != ()

    def test_archiving_moves_to_all_mail(self, phone, received):
        with phone.open("INBOX") as client:
            client.create_folder("Archives")  # on Gmail, only a label of that name
        with closing(phone.mailbox(archives=True)) as mailbox:
            mailbox.archive(received)
        assert (len(phone.contents("INBOX")), len(phone.contents("Archive"))) == (0, 1)
