import json
from datetime import timedelta

import pytest
from google.oauth2.credentials import Credentials

from draftd.errors import SetupError
from draftd.providers.mail.gmail.consent import NARROW_SCOPES, Consent, parse_client
from draftd.providers.mail.gmail.token import Token
from tests.support.mails import OWNER, ago

NOW = ago(minutes=0)


@pytest.fixture
def consent(gmail):
    return Consent(parse_client(json.dumps(gmail.oauth.client_json())), OWNER, NARROW_SCOPES)


def test_a_pasted_address_gives_a_token_that_googles_own_loader_reads(gmail, consent):
    token = consent.finish(f' "{gmail.oauth.consent(consent.url)}" ', NOW)
    loaded = Credentials.from_authorized_user_info(json.loads(token.dump()))
    assert (loaded.refresh_token, loaded.scopes) == (token.refresh_token, list(NARROW_SCOPES))
    assert token.refresh_token not in repr(token)


@pytest.mark.parametrize(
    ("browse", "message"),
    [
        (lambda open_, url: open_(url, untick=["gmail.drafts"]), "tick every box"),
        (lambda open_, url: open_(url, error="access_denied"), "allow access"),
        (lambda open_, url: open_(url).replace("state=", "state=other"), "not where this link led"),
        (lambda open_, url: open_(url).replace("code=", "code=old"), "works once"),
        (lambda open_, url: url, "paste the whole address"),
    ],
)
def test_a_slip_is_named_and_the_same_link_works_afterwards(gmail, consent, browse, message):
    with pytest.raises(SetupError, match=message):
        consent.finish(browse(gmail.oauth.consent, consent.url), NOW)
    assert consent.finish(gmail.oauth.consent(consent.url), NOW).refresh_token


@pytest.mark.parametrize("text", ["", "[]", '{"web": {"client_id": "a", "client_secret": "b"}}'])
def test_only_a_desktop_client_will_do(text):
    with pytest.raises(SetupError, match="Desktop app"):
        parse_client(text)


def test_a_token_that_may_die_in_a_week_is_warned_of_until_it_has_outlived_that(gmail, consent):
    token = consent.finish(gmail.oauth.consent(consent.url), NOW)
    assert "If your OAuth app is still in Testing" in token.warning(NOW).text
    assert token.warning(NOW + timedelta(days=8)) is None


def test_a_token_known_to_die_is_warned_of_with_its_date(gmail, consent):
    gmail.oauth.in_testing = True
    token = consent.finish(gmail.oauth.consent(consent.url), NOW)
    assert f"ends it on {NOW + timedelta(seconds=604799):%Y-%m-%d}" in token.warning(NOW).text


def test_a_file_as_googles_library_saves_it_is_read(tmp_path):
    saved = Credentials("a", refresh_token="r", client_id="i", client_secret="s", scopes=["x"])
    (path := tmp_path / "token.json").write_text(f"\ufeff{saved.to_json()}\r\n")
    assert Token.load(path).refresh_token == "r"


@pytest.mark.parametrize(
    "change", [{"refresh_token": None}, {"token_uri": "http://gateway.example/token"}]
)
def test_an_unusable_file_is_named_without_its_secrets(gmail, tmp_path, change):
    fields = gmail.oauth.authorized_user() | change
    (path := tmp_path / "token.json").write_text(json.dumps(fields))
    with pytest.raises(SetupError, match="draftd auth") as caught:
        Token.load(path)
    assert fields["client_secret"] not in str(caught.value)
