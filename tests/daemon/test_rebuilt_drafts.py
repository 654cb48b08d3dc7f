"""The life of a draft on a server that rebuilds it, as Proton Bridge does."""

import pytest

from draftd.errors import Outage
from tests.support import owner
from tests.support.mails import CUSTOMER, ago, id_of, mail, parsed
from tests.support.phones import ImapPhone
from tests.support.quirks import Quirks, as_bridge_rebuilds


@pytest.fixture
def phone(pymap):
    with Quirks(pymap.account(), rewrite=as_bridge_rebuilds) as server:
        yield ImapPhone(server.account)


@pytest.fixture
def asked(office, phone):
    phone.receive(raw := mail())
    return raw


def fates(office):
    office.run()
    with office.context(dry=True) as context:
        return [draft.status for draft in context.store.drafts.to(CUSTOMER)]


def take(phone, change=lambda markup: markup):
    """Take the draft out of Drafts, and return it as the mail app would save or send it."""
    (raw,) = phone.drafts()
    phone.discard(raw)
    (draft := parsed(raw)).set_content(change(draft.get_content()), "html")
    return as_bridge_rebuilds(draft.as_bytes())


def cut_short_after_saving(office):
    def through(mailbox):
        save = mailbox.save_draft

        def save_draft(*given):
            save(*given)
            raise Outage("The answer was lost", remedy="wait")

        mailbox.save_draft = save_draft
        return mailbox

    with pytest.raises(Outage):
        office.run(through=through)


def test_it_waits_unedited_and_redraft_replaces_it(office, phone, asked):
    assert fates(office) == ["waiting"]
    (first,) = phone.drafts()
    assert parsed(first).get_content_type() == "text/html"
    phone.flag(b"draftd-redraft")
    assert fates(office) == ["withdrawn", "waiting"]
    assert first not in phone.drafts()
    assert len(phone.drafts()) == 1


def test_a_change_in_the_docs_brings_it_up_to_date(office, phone, asked):
    owner.quoting_the_docs(office)
    office.run()
    owner.set_price(office, 35)
    office.run()
    (draft,) = phone.drafts()
    assert "35 EUR" in parsed(draft).get_content()


def test_an_edit_is_seen_and_never_touched(office, phone, asked):
    office.run()
    phone.write_draft(take(phone, owner.with_a_line))
    assert fates(office) == ["edited"]
    (edited,) = phone.drafts()
    phone.flag(b"draftd-redraft")
    office.run()
    assert edited in phone.drafts()


@pytest.mark.parametrize(
    ("change", "fate"), [(str, "sent"), (owner.with_a_line, "sent with edits")]
)
def test_sending_it_settles_the_mail(office, phone, asked, change, fate):
    office.run()
    phone.send(take(phone, change))
    assert fates(office) == [fate]
    assert office.people_waiting() == []


def test_after_a_crash_it_is_found_again_and_left_alone_as_if_edited(office, phone, asked):
    cut_short_after_saving(office)
    saved = phone.drafts()
    assert fates(office) == ["edited"]
    assert phone.drafts() == saved


def test_one_that_was_edited_after_a_crash_gets_no_second(office, phone, asked):
    cut_short_after_saving(office)
    phone.write_draft(take(phone, owner.with_a_line))
    assert fates(office) == ["edited"]
    assert len(phone.drafts()) == 1


def test_a_second_mail_in_the_thread_leaves_one_draft(office, phone, asked):
    office.run()
    thread = {"In_Reply_To": id_of(asked), "References": id_of(asked), "Subject": "Re: Team plan"}
    phone.receive(mail("And what does it cost for ten?", when=ago(minutes=1), **thread))
    assert fates(office) == ["withdrawn", "waiting"]
    assert len(phone.drafts()) == 1
