"""Microsoft's way in: the real msal against a loopback sign-in, and Dovecot's XOAUTH2."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from draftd.daemon.config.load import load_config
from draftd.errors import Outage, SetupError
from draftd.providers.mail.imap.connection import sign_in
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.microsoft import (
    MICROSOFT_TOKEN_NAME,
    SCOPE,
    App,
    MicrosoftConsent,
    SavedSignIn,
)
from tests.providers.mail.contract import MailboxContract
from tests.support.entra import APP, NEEDS_AN_ADMIN, entra_and_dovecot
from tests.support.mails import OWNER, mail
from tests.support.messages_api import KEY, as_scripted
from tests.support.office import DRAFTD, draftd
from tests.support.phones import ImapPhone
from tests.support.quirks import EXCHANGE_WITHOUT_IMAP, Quirks
from tests.support.servers import free_port
from tests.support.terminal import Terminal

pytestmark = pytest.mark.dovecot


@pytest.fixture(scope="session")
def microsoft():
    with entra_and_dovecot() as both:
        yield both


@pytest.fixture(autouse=True)
def entra(microsoft, monkeypatch):
    (entra := microsoft[0]).reset()
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(entra.ca_file))
    return entra


@pytest.fixture
def phone(microsoft):
    return ImapPhone(microsoft[1].account())


@pytest.fixture
def sign_in_for(entra, phone, tmp_path):
    """Sign in for a token that lasts so many seconds. Later ones last an hour."""

    def sign_in_for(seconds):
        entra.lifetime = seconds
        entra.sign_in(phone.account.user, tmp_path / "var")
        entra.lifetime = 3600
        return SavedSignIn(entra.app, tmp_path / "var")

    return sign_in_for


class TestXoauth2(MailboxContract):
    @pytest.fixture
    def mailbox(self, phone, sign_in_for):
        account = replace(phone.account, password="", token=sign_in_for(3600).access_token)
        with closing(ImapMailbox(account, FolderChoice())) as mailbox:
            yield mailbox


def test_nothing_that_sends_is_asked_for(entra, sign_in_for):
    sign_in_for(3600)
    assert entra.scopes == {SCOPE, "offline_access", "openid", "profile"}


def test_an_old_token_is_renewed_once_for_all_who_share_the_file(entra, sign_in_for):
    saved = sign_in_for(60)
    with ThreadPoolExecutor(4) as pool:
        tokens = set(pool.map(lambda _: replace(saved).access_token(), range(4)))
    assert (len(tokens), entra.renewals) == (1, 1)
    (file,) = saved.folder.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_sign_in_server_that_is_away_is_an_outage_and_loses_nothing(entra, sign_in_for):
    saved, entra.is_down = sign_in_for(60), True
    for app in (entra.app, App(APP, f"https://127.0.0.1:{free_port()}/common")):
        with pytest.raises(Outage):
            replace(saved, app=app).access_token()
    entra.is_down = False
    assert saved.access_token()


@pytest.mark.parametrize("text", ["", "{", "[1]", '{"AccessToken": {"a": {}}}'])
def test_a_damaged_sign_in_asks_for_a_new_one(sign_in_for, text):
    ((saved := sign_in_for(3600)).folder / MICROSOFT_TOKEN_NAME).write_text(text)
    with pytest.raises(SetupError, match="draftd auth"):
        saved.access_token()


def test_a_wrong_paste_and_a_missing_approval_each_have_their_remedy(entra):
    consent, other = (MicrosoftConsent(entra.app, OWNER) for _ in range(2))
    for pasted in ("", "http://[", consent.url, entra.consent(other.url)):
        with pytest.raises(SetupError, match="paste the whole address"):
            consent.finish(pasted)
    with pytest.raises(SetupError, match=r"AADSTS90094.*Grant admin consent"):
        consent.finish(entra.consent(consent.url, refusal=NEEDS_AN_ADMIN))
    assert consent.finish(entra.consent(consent.url)).access_token


def test_a_mailbox_without_imap_is_told_at_the_sign_in(phone, sign_in_for):
    account = replace(phone.account, token=sign_in_for(3600).access_token)
    with (
        Quirks(account, EXCHANGE_WITHOUT_IMAP) as server,
        pytest.raises(SetupError, match="IMAP is switched on"),
    ):
        sign_in(server.account)


def test_init_leads_to_a_draft_without_a_password(entra, phone, tmp_path, api):
    phone.receive(mail(To=OWNER))
    api.respond, account = as_scripted, phone.account
    (tmp_path / "key").write_text(KEY)
    (tmp_path / "plans.md").write_text("# Plans\n\nThe Team plan costs 29 EUR a month.\n")
    flags = (
        f"--address={OWNER} --provider=microsoft --sign-in-url={entra.url} --host={account.host} "
        f"--port={account.port} --security=none --user={account.user} --name=Robin --business=Tea "
        f"--serve={OWNER} --docs=plans.md --engine=claude --key-file=key --model-url={api.url} "
        "--no-new-questions --no-attachments --booking-url= --no-triage-week --no-learn "
        "--no-dry-run --live"
    )
    with Terminal([DRAFTD, "init", *flags.split()], tmp_path) as terminal:
        terminal.answer("New registration.*The app's ID", "draftd")
        terminal.answer("Overview.*The app's ID", APP)
        terminal.consent(entra)
        terminal.answer("iCal address", "")
        assert terminal.finish() == 0, terminal.screen
    assert "the draft and the test mail are gone" in terminal.screen
    assert load_config(tmp_path / "draftd.toml").mailbox.microsoft_app == APP
    assert (tmp_path / "var" / MICROSOFT_TOKEN_NAME).stat().st_mode & 0o777 == 0o600
    assert "PASSWORD" not in (tmp_path / ".env").read_text()
    assert draftd("run", "--once", cwd=tmp_path).returncode == 0
    assert len(phone.drafts()) == 1


def test_an_expired_sign_in_stops_draftd_until_auth_with_the_right_account(
    entra, office, sign_in_for
):
    office.set("mailbox", microsoft_app=APP, sign_in_url=entra.url)
    sign_in_for(60)
    entra.refresh_tokens.clear()
    for user, status in (("kim@kettle.example", 78), (None, 0)):
        with pytest.raises(SetupError, match=r"expired.*AADSTS700082.*draftd auth"):
            office.run()
        with Terminal([DRAFTD, "--config", office.config, "auth"]) as terminal:
            terminal.consent(entra, user=user)
            assert terminal.finish() == status
    assert office.run() == []
