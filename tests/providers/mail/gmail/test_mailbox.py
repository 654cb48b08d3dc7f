from contextlib import closing

import pytest

from draftd.errors import MessageFault, Outage, SetupError
from draftd.providers.mail.gmail.consent import NARROW_SCOPES
from draftd.providers.mail.mailbox import Label
from tests.providers.mail.contract import LAST_WEEK, MailboxContract, subjects
from tests.support.gmail.office import ConnectedPhone
from tests.support.mails import CUSTOMER, OWNER, SUPPORT, ago, from_owner, mail, plain_text


@pytest.fixture
def phone(gmail):
    return ConnectedPhone(gmail)


@pytest.fixture
def mailbox(phone):
    with closing(phone.mailbox()) as mailbox:
        yield mailbox


@pytest.fixture
def cursor(mailbox):
    return mailbox.changes(None, LAST_WEEK).cursor


class TestGmail(MailboxContract):
    pass


class TestGmailAtItsLeastHelpful(MailboxContract):
    """With the narrow scopes, a search that finds nothing, and history without labels."""

    @pytest.fixture
    def mailbox(self, phone, gmail):
        gmail.account.search_lags = gmail.account.bare_history = True
        gmail.account.rewrites_drafts = True
        with closing(phone.mailbox(scopes=NARROW_SCOPES)) as mailbox:
            yield mailbox


class TestFollowingHistory:
    def test_an_idle_poll_is_one_history_list_even_in_a_new_process(self, phone, gmail, cursor):
        gmail.calls.clear()
        assert phone.mailbox().changes(cursor, LAST_WEEK).cursor == cursor
        assert gmail.calls == ["history.list"]

    @pytest.mark.parametrize("bare", [False, True])
    def test_every_page_is_read_and_drafts_and_spam_are_no_mail(
        self, phone, gmail, mailbox, cursor, bare
    ):
        gmail.account.bare_history = bare
        refs = [phone.receive(mail()) for _ in range(7)]
        phone.receive(mail(), labels=["SPAM"])
        phone.write_draft(from_owner())
        phone.edit_draft("An autosave, whose first version now answers 404.")
        changes = mailbox.changes(cursor, LAST_WEEK)
        assert (list(changes.arrived), changes.sent) == (refs, ())

    def test_mail_taken_out_of_spam_arrives(self, phone, mailbox):
        ref = phone.receive(mail(), labels=["SPAM"])
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        phone.relabel(ref, add=["INBOX"], remove=["SPAM"])
        assert mailbox.changes(cursor, LAST_WEEK).arrived == (ref,)

    @pytest.mark.parametrize("bare", [False, True])
    def test_mail_taken_out_of_spam_arrives_under_a_watched_label_too(self, phone, gmail, bare):
        gmail.account.bare_history = bare
        ref = phone.receive(mail(), labels=["SPAM", "Support"])
        cursor = (mailbox := phone.mailbox(["Support"])).changes(None, LAST_WEEK).cursor
        phone.relabel(ref, add=["INBOX"], remove=["SPAM"])
        assert mailbox.changes(cursor, LAST_WEEK).arrived == (ref,)

    def test_an_expired_cursor_scans_afresh(self, phone, gmail, mailbox, cursor):
        ref = phone.receive(mail())
        gmail.account.expire_history()
        changes = mailbox.changes(cursor, LAST_WEEK)
        assert changes.arrived == (ref,)
        assert mailbox.changes(changes.cursor, LAST_WEEK).arrived == ()

    def test_mail_that_comes_during_a_scan_is_not_missed(self, phone, gmail, mailbox):
        gmail.before("labels.list", lambda: phone.receive(mail()))
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        assert list(mailbox.changes(cursor, LAST_WEEK).arrived) == phone.received()

    def test_redraft_is_listed_until_it_is_taken_off_even_on_archived_mail(self, phone, mailbox):
        ref = phone.receive(mail(when=ago(days=90)), labels=[])
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        phone.relabel(ref, add=["Draftd/redraft"])
        for _ in range(2):
            changes = mailbox.changes(cursor, LAST_WEEK)
            assert (changes.redraft, mailbox.fetch(ref).labels) == ((ref,), {Label.REDRAFT})
            cursor = changes.cursor
        phone.relabel(ref, add=["TRASH"])
        assert mailbox.changes(cursor, LAST_WEEK).redraft == ()

    def test_other_labels_can_be_watched(self, phone):
        ref = phone.receive(mail(), labels=["Support"])
        mailbox = phone.mailbox(watched=["inbox", "support"])
        assert mailbox.fetch(*mailbox.changes(None, LAST_WEEK).arrived).ref == ref
        with pytest.raises(SetupError, match=r'no label "Suport".*"Support"'):
            phone.mailbox(watched=["Suport"]).changes(None, LAST_WEEK)

    def test_a_server_without_profiles_is_followed_from_its_start(self, gmail, mailbox, phone):
        gmail.fail("getProfile", 404, "notFound")
        cursor = mailbox.changes(None, LAST_WEEK).cursor
        ref = phone.receive(mail())
        assert mailbox.changes(cursor, LAST_WEEK).arrived == (ref,)


class TestLabels:
    def test_they_are_nested_and_coloured(self, gmail, mailbox):
        mailbox.create_labels()
        made = gmail.account.label_names()
        assert list(made) == ["draftd", *(f"draftd/{label}" for label in Label)]
        assert all(each["color"] for each in made.values())

    def test_one_that_the_owner_deleted_is_made_again(self, phone, gmail, mailbox):
        mailbox.create_labels()
        gmail.account.delete_label("draftd/Urgent")
        mailbox.label(ref := phone.receive(mail()), {Label.URGENT}, set(), star=True)
        assert phone.labels(ref) == {"INBOX", "UNREAD", "STARRED", "draftd/Urgent"}

    def test_a_create_whose_answer_was_lost_is_no_fault(self, gmail, mailbox):
        gmail.fail("labels.create", None, after=True)
        mailbox.create_labels()
        assert len(gmail.account.label_names()) == 1 + len(Label)

    def test_archived_mail_stays_unread_and_can_still_lose_a_label(self, phone, mailbox):
        ref = phone.receive(mail(), labels=["INBOX", "UNREAD", "draftd/NeedsYou"])
        mailbox.archive(ref)
        assert mailbox.fetch(ref) is None
        mailbox.label(ref, set(), {Label.NEEDS_YOU})
        assert phone.labels(ref) == {"UNREAD"}


class TestDrafts:
    def test_only_verified_aliases_count_and_the_default_is_first(self, gmail, mailbox):
        primary, support = gmail.account.send_as
        primary["isDefault"], support["isDefault"] = False, True
        pending = {"sendAsEmail": "new@kettle.example", "verificationStatus": "pending"}
        gmail.account.send_as.append(pending)
        assert [alias.address for alias in mailbox.aliases()] == [SUPPORT, OWNER]

    @pytest.mark.parametrize("status", [None, 500, 503])
    def test_a_create_that_may_have_worked_is_never_repeated(self, phone, gmail, mailbox, status):
        gmail.fail("drafts.create", status, after=True)
        with pytest.raises(Outage):
            mailbox.save_draft(from_owner())
        assert (len(phone.drafts()), gmail.calls.count("drafts.create")) == (1, 1)

    def test_a_draft_that_cannot_be_read_back_is_saved_all_the_same(self, gmail, mailbox):
        gmail.fail("messages.get", 503, times=5)
        assert mailbox.save_draft(raw := from_owner()) == raw

    def test_a_create_that_was_turned_away_is_repeated(self, phone, gmail, mailbox):
        gmail.fail("drafts.create", 429, "rateLimitExceeded")
        mailbox.save_draft(from_owner())
        assert len(phone.drafts()) == 1

    @pytest.mark.parametrize("moment", ["drafts.list", "messages.modify"])
    def test_a_reply_sent_meanwhile_is_never_deleted(self, phone, gmail, mailbox, moment):
        mailbox.save_draft(from_owner())
        (draft,) = mailbox.drafts_to(CUSTOMER)
        gmail.before(moment, phone.send_draft)
        mailbox.remove_draft(draft.ref)
        assert (len(phone.sent()), "drafts.delete" in gmail.calls) == (1, False)

    def test_a_draft_edited_meanwhile_is_never_deleted(self, phone, gmail, mailbox):
        mailbox.save_draft(from_owner())
        (draft,) = mailbox.drafts_to(CUSTOMER)
        gmail.before("messages.modify", lambda: phone.edit_draft("Mine."))
        mailbox.remove_draft(draft.ref)
        assert plain_text(*phone.drafts()) == "Mine.\n"

    def test_a_draft_is_out_of_the_owners_reach_before_it_is_deleted(self, phone, gmail, mailbox):
        mailbox.save_draft(from_owner())
        (draft,), within_reach = mailbox.drafts_to(CUSTOMER), []
        gmail.before("drafts.delete", lambda: within_reach.append(phone.drafts()))
        mailbox.remove_draft(draft.ref)
        assert (within_reach, gmail.account.drafts) == ([[]], {})

    def test_a_draft_that_takes_no_label_is_trashed_or_else_kept(self, phone, gmail, mailbox):
        gmail.account.labels_drafts_as_trash = False
        mailbox.save_draft(from_owner())
        (draft,) = mailbox.drafts_to(CUSTOMER)
        gmail.fail("messages.trash", 403, "insufficientPermissions")
        with pytest.raises(MessageFault):
            mailbox.remove_draft(draft.ref)
        assert (len(phone.drafts()), "drafts.delete" in gmail.calls) == (1, False)

    @pytest.mark.parametrize("status", [429, 503])
    def test_a_delete_is_not_repeated_without_a_new_look(self, gmail, mailbox, status):
        mailbox.save_draft(from_owner())
        (draft,) = mailbox.drafts_to(CUSTOMER)
        gmail.fail("drafts.delete", status)
        with pytest.raises(Outage):
            mailbox.remove_draft(draft.ref)
        assert gmail.calls.count("drafts.delete") == 1

    def test_among_many_the_search_finds_the_old_and_a_look_the_new(self, phone, gmail, mailbox):
        for put in (phone.send, phone.write_draft):
            put(from_owner(Subject="old", when=ago(days=5)))
            for _ in range(60):
                put(from_owner(To=f"elea{CUSTOMER}", when=ago(days=2)))
        gmail.account.search_lags = True
        phone.send(from_owner(Subject="new"))
        phone.write_draft(from_owner(Subject="new"))
        assert subjects(mailbox.sent_to(CUSTOMER, LAST_WEEK)) == ["old", "new"]
        assert subjects(mailbox.drafts_to(CUSTOMER)) == ["old", "new"]
        assert mailbox.drafts_to('a" OR {in:anywhere} "\\') == []


class TestFaults:
    @pytest.mark.parametrize(
        ("status", "reason"),
        [
            (429, "x"),
            (403, "userRateLimitExceeded"),
            (500, "x"),
            (400, "failedPrecondition"),
            (None, ""),
        ],
    )
    def test_what_may_pass_is_tried_again_ever_later(
        self, phone, gmail, mailbox, cursor, status, reason
    ):
        gmail.fail("history.list", status, reason, times=3)
        assert mailbox.changes(cursor, LAST_WEEK).cursor == cursor
        assert [int(wait) for wait in phone.waits] == [1, 2, 4]
        gmail.fail("history.list", status, reason, times=5)
        with pytest.raises(Outage):
            mailbox.changes(cursor, LAST_WEEK)

    def test_retry_after_is_heeded_and_a_long_one_lets_the_mail_wait(
        self, phone, gmail, mailbox, cursor
    ):
        gmail.fail("history.list", 429, headers={"Retry-After": "40"})
        gmail.fail("history.list", 429, headers={"Retry-After": "3600"})
        for _ in range(2):
            with pytest.raises(Outage, match="pause"):
                mailbox.changes(cursor, LAST_WEEK)
        assert (phone.waits, gmail.calls.count("history.list")) == ([40], 2)
        phone.waits.append(3600)
        assert mailbox.changes(cursor, LAST_WEEK).cursor == cursor

    @pytest.mark.parametrize(
        ("reason", "remedy"),
        [
            ("insufficientPermissions", "--broad-scope"),
            ("accessNotConfigured", "enable it at"),
            ("domainPolicy", "ask its admin"),
        ],
    )
    def test_what_only_the_owner_can_mend_is_tried_once(self, gmail, mailbox, reason, remedy):
        gmail.fail("getProfile", 403, reason)
        with pytest.raises(SetupError, match=remedy):
            mailbox.changes(None, LAST_WEEK)

    def test_an_old_access_token_is_renewed_and_a_revoked_sign_in_named(
        self, gmail, mailbox, cursor
    ):
        gmail.oauth.expire_access_tokens()
        mailbox.changes(cursor, LAST_WEEK)
        gmail.oauth.revoke()
        with pytest.raises(SetupError, match=r"revoked.*draftd auth"):
            mailbox.changes(cursor, LAST_WEEK)
        assert gmail.oauth.refreshes == 3

    def test_a_pause_named_in_the_message_is_kept(self, phone, gmail, mailbox, cursor):
        until = f"{ago(seconds=-30):%Y-%m-%dT%H:%M:%S}.688Z"
        gmail.fail("history.list", 429, f"Retry after {until}")
        mailbox.changes(cursor, LAST_WEEK)
        assert phone.waits == [pytest.approx(30, abs=10)]

    def test_an_unreadable_mail_holds_up_no_look_at_others(self, phone, gmail, mailbox, cursor):
        gmail.account.bare_history = True
        received = (phone.receive(mail()), phone.receive(mail()))
        for ref in (received[0], phone.send(from_owner(To="ada@shop.example"))):
            gmail.fail("messages.get", 500, times=99, id=ref)
        assert mailbox.changes(cursor, LAST_WEEK).arrived[:2] == received
        assert mailbox.sent_to(CUSTOMER, LAST_WEEK) == []
        with pytest.raises(MessageFault):
            mailbox.sent_to("ada@shop.example", LAST_WEEK)

    def test_one_unreadable_mail_is_its_own_fault_but_all_are_an_outage(
        self, phone, gmail, mailbox
    ):
        bad, _ = phone.receive(mail()), phone.receive(mail())
        gmail.fail("messages.get", 500, times=5, id=bad)
        with pytest.raises(MessageFault):
            mailbox.fetch(bad)
        gmail.fail("messages.get", 500, times=10)
        with pytest.raises(Outage):
            mailbox.fetch(bad)
