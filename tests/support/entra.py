"""Microsoft's sign-in on loopback, and a Dovecot that takes its tokens by XOAUTH2."""

import base64
import hashlib
import json
import ssl
import time
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlencode, urlsplit

import trustme

from draftd.providers.mail.microsoft import MICROSOFT_TOKEN_NAME, App, MicrosoftConsent
from tests.support import servers
from tests.support.background import InBackground

APP = "11111111-2222-3333-4444-555555555555"
EXPIRED = "AADSTS700082: The refresh token has expired due to inactivity."
NEEDS_AN_ADMIN = "AADSTS90094: The grant requires admin permission."
_XOAUTH2 = """
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
"""


def _encoded(data):
    raw = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Entra(InBackground, ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        self.ca_file = folder / "entra.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_address[1]}/common"
        self.app = App(APP, self.url)
        self.oauth = self  # as `Terminal.consent` expects
        self.reset()

    def reset(self):
        self.codes, self.refresh_tokens, self.access_tokens = {}, {}, {}
        self.scopes, self.renewals, self.lifetime, self.is_down = set(), 0, 3600, False

    def consent(self, link, user=None, refusal=None):
        """Be the browser: return the address that it ends on."""
        asked = dict(parse_qsl(urlsplit(link).query))
        assert (asked["client_id"], asked["code_challenge_method"]) == (APP, "S256")
        assert asked.get("response_mode", "query") == "query"
        self.scopes |= set(asked["scope"].split())
        self.codes[code := uuid.uuid4().hex] = asked | {"user": user or asked["login_hint"]}
        refused = {"error": "access_denied", "error_description": refusal}
        answer = (refused if refusal else {"code": code}) | {"state": asked["state"]}
        return f"{asked['redirect_uri']}/?{urlencode(answer)}"

    def sign_in(self, user, folder):
        consent = MicrosoftConsent(self.app, user)
        folder.mkdir(exist_ok=True)
        (folder / MICROSOFT_TOKEN_NAME).write_text(consent.finish(self.consent(consent.url)).cache)

    def grant(self, form):
        if form["grant_type"] == "refresh_token":
            self.renewals += 1
            asked = self.refresh_tokens.get(form["refresh_token"])
        else:
            asked = self.codes.pop(form["code"])
            proof = _encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
            assert (proof, form["redirect_uri"]) == (asked["code_challenge"], asked["redirect_uri"])
        if not asked:
            return 400, {"error": "invalid_grant", "error_description": EXPIRED}
        access, refresh, now = uuid.uuid4().hex, uuid.uuid4().hex, int(time.time())
        self.access_tokens[access], self.refresh_tokens[refresh] = asked["user"], asked
        claims = {"iss": f"{self.url}/v2.0", "aud": APP, "sub": "1", "iat": now, "exp": now + 3600}
        claims |= {"nonce": asked["nonce"], "preferred_username": asked["user"]}
        return 200, {
            "token_type": "Bearer",
            "scope": " ".join(each for each in form["scope"].split() if "/" in each),
            "expires_in": self.lifetime,
            "access_token": access,
            "refresh_token": refresh,
            "id_token": f"{_encoded({'alg': 'none'})}.{_encoded(claims)}.",
            "client_info": _encoded({"uid": "1", "utid": "2"}),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, token = self.server.url, self.path.partition("access_token=")[2]
        if token:  # Dovecot asks whose it is
            user = self.server.access_tokens.get(token)
            return self._answer(*((200, {"email": user}) if user else (401, {"error": "unknown"})))
        found = {"authorization_endpoint": f"{url}/oauth2/v2.0/authorize", "issuer": f"{url}/v2.0"}
        return self._answer(200, found | {"token_endpoint": f"{url}/oauth2/v2.0/token"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        down = (503, {"error": "temporarily_unavailable"})
        self._answer(*(down if self.server.is_down else self.server.grant(form)))

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def entra_and_dovecot():
    with TemporaryDirectory(dir="/tmp") as name, Entra(folder := Path(name)) as entra:
        folder.chmod(0o755)
        (folder / "oauth2.conf").write_text(
            f"tokeninfo_url = {entra.url}/tokeninfo?access_token=\n"
            f"tls_ca_cert_file = {entra.ca_file}\n"
        )
        with servers.dovecot(extra=_XOAUTH2.format(folder=folder)) as dovecot:
            yield entra, dovecot
