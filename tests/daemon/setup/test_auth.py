import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.config.secrets import IMAP_PASSWORD, store_secrets, stored_secret
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.office import DRAFTD
from tests.support.servers import PASSWORD
from tests.support.terminal import Terminal


@pytest.fixture
def on_gmail(tmp_path, gmail):
    return GmailOffice(tmp_path, ConnectedPhone(gmail))


def auth(office, *flags):
    return Terminal([DRAFTD, "--config", office.config, "auth", *flags])


def test_a_revoked_sign_in_is_renewed_with_the_same_client(on_gmail, gmail):
    gmail.oauth.revoke()
    gmail.oauth.in_testing = True
    with auth(on_gmail) as terminal:
        terminal.consent(gmail)
        assert terminal.finish() == 0
    assert "Google ends it on" in terminal.screen
    assert on_gmail.command("run", "--once").returncode == 0


def test_if_google_does_not_know_the_narrow_scopes_the_broad_one_is_asked_for(on_gmail, gmail):
    on_gmail.token.unlink()
    (client := on_gmail.folder / "client.json").write_text(json.dumps(gmail.oauth.client_json()))
    gmail.oauth.knows_narrow_scopes = False
    with auth(on_gmail, "--client", client) as terminal:
        terminal.consent(gmail)
        terminal.consent(gmail)
        assert terminal.finish() == 0
    (scope,) = json.loads(on_gmail.token.read_text())["scopes"]
    assert scope.endswith("/gmail.modify")


def test_someone_elses_account_does_not_replace_the_sign_in(on_gmail, gmail):
    before = on_gmail.token.read_text()
    gmail.account.send_as[:] = [{"sendAsEmail": "robin@private.example", "isDefault": True}]
    with auth(on_gmail) as terminal:
        terminal.consent(gmail)
        assert terminal.finish() == 78
    assert "robin@private.example, which is none of your addresses" in terminal.screen
    assert on_gmail.token.read_text() == before


@pytest.mark.parametrize(("typed", "status", "kept"), [(PASSWORD, 0, PASSWORD), ("no", 78, "old")])
def test_a_password_is_stored_only_if_it_works(office, typed, status, kept):
    store_secrets({IMAP_PASSWORD: "old"}, office.folder)
    with auth(office) as terminal:
        terminal.answer("Password of", typed)
        assert terminal.finish() == status
    assert stored_secret(IMAP_PASSWORD, office.folder) == kept


@given(st.text(st.sampled_from("a '\"\\$#={}né"), min_size=1))
def test_any_password_comes_back_as_it_was_typed(tmp_path_factory, password):
    folder = tmp_path_factory.mktemp("secrets")
    store_secrets({IMAP_PASSWORD: password, "NEXT": "x"}, folder)
    assert (stored_secret(IMAP_PASSWORD, folder), stored_secret("NEXT", folder)) == (password, "x")
