"""Whatever the token permits, nothing that could send leaves the process."""

import io
import re

import pytest
from googleapiclient.discovery import build
from googleapiclient.http import BatchHttpRequest, MediaIoBaseUpload
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from draftd.providers.mail.gmail.token import Token
from draftd.providers.mail.gmail.transport import ALLOWED, NotAllowed, Transport

ROOT = "gmail/v1/users/me"


@pytest.fixture
def transport(gmail):
    token = Token(**gmail.oauth.authorized_user(["https://mail.google.com/"]))
    yield Transport(token, gmail.url)
    assert gmail.requests == []


@pytest.fixture
def client(transport):
    options = {"api_endpoint": transport.endpoint}
    return build("gmail", "v1", http=transport, static_discovery=True, client_options=options)


def methods(resource, description):
    """Yield every method of the discovery document, with what calls it."""
    for name, method in description.get("methods", {}).items():
        yield method, getattr(resource, "import_" if name == "import" else name)
    for name, inner in description.get("resources", {}).items():
        yield from methods(getattr(resource, name)(), inner)


def arguments(method):
    required = {name: "x" for name, each in method["parameters"].items() if each.get("required")}
    return required | {"userId": "me"} | ({"body": {}} if "request" in method else {})


def test_every_method_that_is_not_listed_is_refused(client):
    refused = set()
    for method, call in methods(client, client._rootDesc):
        if (name := method["id"].removeprefix("gmail.users.")) not in ALLOWED:
            with pytest.raises(NotAllowed):
                call(**arguments(method)).execute()
            refused.add(name)
    # The last four make Gmail write to someone too.
    assert refused > {"messages.send", "drafts.send", "settings.sendAs.verify"} | {
        "settings.updateVacation",
        "settings.updateAutoForwarding",
        "settings.forwardingAddresses.create",
    }


@pytest.mark.parametrize("resumable", [False, True])
@pytest.mark.parametrize("with_body", [False, True])
def test_every_upload_is_refused_even_of_a_listed_method(client, resumable, with_body):
    uploads = [each for each in methods(client, client._rootDesc) if "mediaUpload" in each[0]]
    assert {"gmail.users.messages.send", "gmail.users.drafts.send"} < {m["id"] for m, _ in uploads}
    for method, call in uploads:
        media = MediaIoBaseUpload(io.BytesIO(b"x"), "message/rfc822", resumable=resumable)
        body = {"body": {"raw": "x"} if with_body else None}
        with pytest.raises(NotAllowed):
            call(**arguments(method) | body, media_body=media).execute()


@pytest.mark.parametrize("path", ["batch", "batch/gmail/v1", f"{ROOT}/drafts"])
def test_a_batch_is_refused(client, transport, path):
    batch = BatchHttpRequest(batch_uri=transport.endpoint + path)
    batch.add(client.users().messages().send(userId="me", body={"raw": "x"}))
    with pytest.raises(NotAllowed):
        batch.execute()


@pytest.mark.parametrize(
    ("verb", "path", "headers"),
    [
        ("POST", f"{ROOT}/drafts/", {}),
        ("POST", f"{ROOT}/drafts/../messages/send", {}),
        ("POST", f"{ROOT}/drafts%2Fsend", {}),
        ("POST", f"{ROOT}/messages/send#/modify", {}),
        ("POST", f"{ROOT}/messages/send?/modify", {}),
        ("POST", f"{ROOT}/messages/send;/modify", {}),
        ("POST", f"{ROOT}/drafts\n", {}),
        ("POST", f"{ROOT}/drafts?uploadType=media", {}),
        ("POST", f"resumable/upload/{ROOT}/messages/send", {}),
        ("POST", "gmail/v1/users/other@kettle.example/drafts", {}),
        ("GET", f"{ROOT}/messages/send", {"X-HTTP-Method-Override": "POST"}),
        ("GET", f"{ROOT}/drafts/send?%24httpMethod=POST", {}),
    ],
)
def test_a_listed_path_cannot_be_bent_into_another(transport, verb, path, headers):
    with pytest.raises(NotAllowed):
        transport.request(transport.endpoint + path, verb, "{}", headers)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"/.?#;%&\\ ", "..", "send", "drafts", "modify", "%2F"])))
def test_nothing_added_to_a_send_gets_it_through(transport, pieces):
    path = f"{ROOT}/messages/send{''.join(pieces)}"
    if not re.fullmatch(r".*/send\w*/modify(\?.*)?", path):  # that labels a mail called "send"
        with pytest.raises(NotAllowed):
            transport.request(transport.endpoint + path, "POST")


def test_a_netrc_file_does_not_replace_the_token(gmail, tmp_path, monkeypatch):
    (netrc := tmp_path / "netrc").write_text("default login robin password invented\n")
    monkeypatch.setenv("NETRC", str(netrc))
    token = Token(**gmail.oauth.authorized_user(["https://mail.google.com/"]))
    assert Transport(token, gmail.url).call(ALLOWED["getProfile"], {}).status_code == 200
