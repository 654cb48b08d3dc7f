import mailbox as formats
from contextlib import closing

import pytest

from draftd.errors import SetupError
from draftd.providers.mail.files import FilesMailbox
from tests.providers.mail.contract import LAST_WEEK, MailboxContract, subjects
from tests.support.mails import CUSTOMER, OWNER, from_owner, mail, parsed
from tests.support.phones import FilesPhone


class TestFiles(MailboxContract):
    keeps_labels = False

    @pytest.fixture
    def phone(self, tmp_path):
        return FilesPhone(tmp_path)

    def test_a_draft_is_private_and_opens_for_editing(self, phone, mailbox):
        mailbox.save_draft(from_owner())
        (file,) = phone.drafts_folder.iterdir()
        assert parsed(file.read_bytes())["X-Unsent"] == "1"
        assert file.stat().st_mode & 0o077 == 0


def received(path, drafts):
    with closing(FilesMailbox(path, drafts, [OWNER])) as mailbox:
        return list(map(mailbox.fetch, mailbox.changes(None, LAST_WEEK).arrived))


def test_an_mbox_is_read_without_its_spam_and_left_unchanged(tmp_path):
    with closing(formats.mbox(path := tmp_path / "All mail")) as box:
        box.add(mail(Subject="question"))
        box.add(mail(Subject="pills", X_Gmail_Labels="Spam,Unread"))
        box.add(from_owner())
    before = path.read_bytes()
    assert subjects(received(path, tmp_path / "out")) == ["question"]
    with closing(FilesMailbox(path, tmp_path / "out", [OWNER])) as mailbox:
        assert subjects(mailbox.sent_to(CUSTOMER, LAST_WEEK)) == ["Our call"]
    assert path.read_bytes() == before


def test_a_maildir_tells_what_was_answered_or_trashed(tmp_path):
    box = formats.Maildir(path := tmp_path / "Maildir")
    box.add_folder("Trash").add(mail(Subject="binned"))
    (path / "cur" / "1.host:2,RS").write_bytes(mail(Subject="answered"))
    (path / "cur" / "2.host:2,T").write_bytes(mail(Subject="trashed"))
    (stored,) = received(path, tmp_path / "out")
    assert subjects([stored]) == ["answered"]
    assert stored.answered


def test_a_maildir_file_is_still_found_after_it_was_read_elsewhere(tmp_path):
    key = formats.Maildir(path := tmp_path / "Maildir").add(mail())
    mailbox = FilesMailbox(path, tmp_path / "out", [OWNER])
    changes = mailbox.changes(None, LAST_WEEK)
    (path / "new" / key).rename(path / "cur" / f"{key}:2,S")
    assert mailbox.fetch(changes.arrived[0])
    assert mailbox.changes(changes.cursor, LAST_WEEK).arrived == ()


def test_drafts_inside_the_mail_folder_are_not_mail(tmp_path):
    mailbox = FilesMailbox(tmp_path, tmp_path / "replies", [OWNER])
    mailbox.save_draft(from_owner())
    assert mailbox.sent_to(CUSTOMER, LAST_WEEK) == []


@pytest.mark.parametrize("date", [b"soon", b"1 Jan 0102 10:00 +0000"])
def test_mail_with_a_useless_date_is_dated_by_its_file(tmp_path, date):
    (tmp_path / "A.EML").write_bytes(b"Date: " + date + b"\r\nSubject: undated\r\n\r\nHello")
    assert subjects(received(tmp_path, tmp_path / "out")) == ["undated"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"no mail at .*nowhere"):
        received(tmp_path / "nowhere", tmp_path / "out")
