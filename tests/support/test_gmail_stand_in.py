"""The loopback Gmail is only worth testing against if it is as strict as it claims."""

from base64 import urlsafe_b64encode
from urllib.parse import parse_qs, urlsplit

import pytest
from google.oauth2.credentials import Credentials
from google_auth_oauthlib.flow import InstalledAppFlow
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from oauthlib.oauth2 import InvalidGrantError

from tests.support.gmail.phone import GmailPhone
from tests.support.gmail.server import Gmail
from tests.support.mails import from_owner, mail

ME = {"userId": "me"}
RAW = urlsafe_b64encode(from_owner()).decode()


@pytest.fixture
def gmail():
    with Gmail() as gmail:
        yield gmail


def client(gmail, scopes=None):
    grant = gmail.oauth.authorized_user(scopes)
    del grant["type"]
    credentials, options = Credentials(None, **grant), {"api_endpoint": gmail.url}
    return build("gmail", "v1", credentials=credentials, client_options=options)


@pytest.fixture
def users(gmail):
    with client(gmail) as service:
        yield service.users()


def refusal(request):
    with pytest.raises(HttpError) as caught:
        request.execute()
    return caught.value.status_code


@pytest.mark.parametrize(
    "ending",
    [
        "nowhere",
        "messages?colour=red",
        "messages?maxResults=many",
        "messages?q=in:sent&q=in:drafts",
        "messages?q=subject:plan",
        "messages/1?format=short",
        "history",
    ],
)
def test_an_address_outside_the_document_is_a_violation(gmail, users, ending):
    request = users.getProfile(**ME)  # The library would refuse to build most of these itself.
    request.uri = f"{gmail.url}/gmail/v1/users/me/{ending}"
    assert refusal(request) == 400
    assert len(gmail.violations) == 1


@pytest.mark.parametrize(
    ("resource", "method", "body"),
    [
        ("drafts", "create", {"message": {"raw": RAW}, "threadId": "1"}),
        ("drafts", "create", {"message": {"raw": "not base64"}}),
        ("labels", "create", {"name": 7}),
        ("labels", "create", {"name": "a", "labelListVisibility": "show"}),
        ("labels", "create", {"name": "a", "color": {"textColor": "#000000"}}),
        ("labels", "create", {"color": {"textColor": "#000000", "backgroundColor": "#123456"}}),
        ("messages", "send", {"raw": RAW}),
        ("drafts", "send", {"id": "r-1"}),
    ],
)
def test_sending_or_a_body_outside_the_schema_is_a_violation(gmail, users, resource, method, body):
    assert refusal(getattr(getattr(users, resource)(), method)(**ME, body=body)) == 400
    assert len(gmail.violations) == 1


def test_a_missing_scope_is_refused_but_no_violation(gmail):
    with client(gmail, ["gmail.readonly"]) as service:
        assert service.users().messages().list(**ME).execute() == {}
        assert refusal(service.users().labels().create(**ME, body={"name": "a"})) == 403
    assert gmail.violations == []


def test_the_quota_is_a_hundred_raw_messages_a_minute(gmail, users):
    request = users.messages().get(**ME, id=GmailPhone(gmail).receive(mail()), format="raw")
    gmail.clock = lambda: 0
    for _ in range(100):
        request.execute()
    assert refusal(request) == 429
    gmail.clock = lambda: 60
    assert request.execute()


def test_deleting_a_draft_that_was_sent_destroys_the_reply(gmail, users):
    phone = GmailPhone(gmail)
    id = users.drafts().create(**ME, body={"message": {"raw": RAW}}).execute()["id"]
    phone.send_draft()
    assert users.drafts().list(**ME).execute() == {}
    assert len(phone.sent()) == 1
    users.drafts().delete(**ME, id=id).execute()
    assert phone.sent() == []


def test_a_sign_in_code_works_once(gmail, monkeypatch):
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    scopes = ["https://www.googleapis.com/auth/gmail.modify"]
    flow = InstalledAppFlow.from_client_config(
        gmail.oauth.client_json(), scopes, redirect_uri="http://127.0.0.1:8765/"
    )
    landed = gmail.oauth.consent(flow.authorization_url()[0])
    (code,) = parse_qs(urlsplit(landed).query)["code"]
    assert flow.fetch_token(code=code)["refresh_token"]
    with pytest.raises(InvalidGrantError):
        flow.fetch_token(code=code)
