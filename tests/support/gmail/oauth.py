"""Google's sign-in for a Desktop client: the consent page and the token endpoint."""

import secrets
from base64 import b64decode, urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlencode, urlsplit

_CLIENT = {"client_id": "kettle.apps.gmail.example", "client_secret": "dummy-secret-for-tests"}


def _in_full(scopes):
    return [s if "://" in s else f"https://www.googleapis.com/auth/{s}" for s in scopes]


_LONG_KNOWN_SCOPES = set(_in_full(["gmail.modify", "gmail.readonly", "gmail.labels"]))


class OAuth:
    def __init__(self, url, lock):
        self.knows_narrow_scopes = True
        self.in_testing = False
        self.refreshes = 0
        self._url, self._lock = url, lock
        self._codes, self._refresh_tokens, self._access_tokens = {}, {}, {}

    def client_json(self):
        addresses = {"auth_uri": f"{self._url}/auth", "token_uri": f"{self._url}/token"}
        return {"installed": _CLIENT | addresses | {"redirect_uris": ["http://localhost"]}}

    def authorized_user(self, scopes=None):
        token = self._issue(self._refresh_tokens, _in_full(scopes or ["gmail.modify"]))
        grant = {"refresh_token": token, "token_uri": f"{self._url}/token"}
        return {"type": "authorized_user"} | _CLIENT | grant

    def consent(self, authorization_url, *, untick=(), error=None):
        """Play the owner's browser, and give the address that it lands on."""
        asked = dict(parse_qsl(urlsplit(authorization_url).query))
        # For these Google shows an error page, and the browser lands nowhere.
        assert asked["client_id"] == _CLIENT["client_id"]
        assert asked["response_type"] == "code"
        assert urlsplit(asked["redirect_uri"]).hostname in ("127.0.0.1", "::1", "localhost")
        scopes = asked["scope"].split()
        granted = [scope for scope in scopes if scope not in _in_full(untick)]
        if not self.knows_narrow_scopes and not _LONG_KNOWN_SCOPES.issuperset(scopes):
            answer = {"error": "invalid_scope"}
        elif error or not granted:
            answer = {"error": error or "access_denied"}
        else:
            answer = {
                "code": self._issue(self._codes, (asked, granted)),
                "scope": " ".join(granted),
            }
        state = {"state": asked["state"]} if "state" in asked else {}
        return f"{asked['redirect_uri']}?{urlencode(state | answer)}"

    def revoke(self):
        with self._lock:
            self._refresh_tokens.clear()
            self._access_tokens.clear()

    def expire_access_tokens(self):
        with self._lock:
            self._access_tokens.clear()

    def scopes_of(self, authorization):
        """What an Authorization header may do; None if it holds no live token."""
        scheme, _, token = authorization.partition(" ")
        return self._access_tokens.get(token) if scheme == "Bearer" else None

    def token(self, authorization, data):
        """The status and body with which the token endpoint answers."""
        form = dict(parse_qsl(data.decode()))
        if authorization.startswith("Basic "):
            client = b64decode(authorization.removeprefix("Basic ")).decode()
            form["client_id"], _, form["client_secret"] = client.partition(":")
        grants = {"refresh_token": self._refresh, "authorization_code": self._exchange}
        with self._lock:
            if form.get("grant_type") == "refresh_token":
                self.refreshes += 1
            if not _CLIENT.items() <= form.items():
                return 401, {"error": "invalid_client", "error_description": "Unauthorized"}
            if not (grant := grants.get(form.get("grant_type"))):
                return 400, {"error": "unsupported_grant_type"}
            if not (answer := grant(form)):
                return 400, {"error": "invalid_grant", "error_description": "Expired or revoked."}
            return 200, answer

    def _refresh(self, form):
        scopes = self._refresh_tokens.get(form.get("refresh_token"))
        return self._access(scopes) if scopes else None

    def _exchange(self, form):
        asked, scopes = self._codes.pop(form.get("code"), ({}, None))
        digest = sha256(form.get("code_verifier", "").encode()).digest()
        proof = {
            "redirect_uri": form.get("redirect_uri"),
            "code_challenge": urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        if not proof.items() <= asked.items():
            return None
        answer = self._access(scopes) | {"refresh_token": self._issue(self._refresh_tokens, scopes)}
        return answer | ({"refresh_token_expires_in": 604799} if self.in_testing else {})

    def _access(self, scopes):
        token = {"access_token": self._issue(self._access_tokens, scopes), "token_type": "Bearer"}
        return token | {"expires_in": 3599, "scope": " ".join(scopes)}

    def _issue(self, store, meaning):
        secret = f"dummy/{secrets.token_hex(8)}"  # Google's have a slash too, which URLs escape.
        with self._lock:
            store[secret] = meaning
        return secret
