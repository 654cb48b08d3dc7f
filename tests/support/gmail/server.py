"""A loopback Gmail, for Google's own client libraries to talk to.

It follows the discovery document and what is documented or reported of Gmail. It has never been
compared with the live service.
"""

import json
import time
from collections import defaultdict
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from tests.support.background import InBackground
from tests.support.gmail.account import Account
from tests.support.gmail.discovery import method_at
from tests.support.gmail.errors import Refusal, Violation
from tests.support.gmail.methods import Methods
from tests.support.gmail.oauth import OAuth

_UNITS_A_MINUTE = 6000
_UNITS = {"getProfile": 1, "labels.list": 1, "settings.sendAs.list": 1, "history.list": 2}
_UNITS |= {"messages.list": 5, "messages.get": 20, "messages.modify": 5, "messages.insert": 25}
_UNITS |= {"threads.list": 10, "threads.get": 40, "threads.modify": 10, "labels.create": 5}
_UNITS |= {"drafts.list": 5, "drafts.get": 20, "drafts.create": 10}
_UNITS |= {"drafts.update": 15, "drafts.delete": 10}
_UNITS_WITH_BODY = {"messages.get": 60, "drafts.get": 60, "threads.get": 120}


@dataclass
class _Fault:
    refusal: Refusal
    after: bool
    id: str | None


class Gmail(InBackground, ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.account = Account()
        self.oauth = OAuth(self.url, self.account.lock)
        self.calls, self.requests, self.units, self.violations = [], [], [], []
        self.clock = time.monotonic
        self.page_size = 3
        self._faults, self._actions = defaultdict(list), defaultdict(list)

    def fail(
        self, method, status, reason="backendError", *, times=1, headers=None, after=False, id=None
    ):
        """Refuse the next calls, or with no status hang up. `after` carries them out first."""
        refusal = Refusal(status, reason, f"Failed with {reason}.", headers)
        with self.account.lock:
            self._faults[method] += [_Fault(refusal, after, id)] * times

    def before(self, method, action):
        """Run `action` once, just before the next call of the method is carried out."""
        self._actions[method].append(action)

    def answer(self, verb, target, authorization, data):
        path, _, query = target.partition("?")
        self.requests.append((verb, path))
        if (verb, path) == ("POST", "/token"):
            return *self.oauth.token(authorization, data), {}
        try:
            method = method_at(verb, path)
            self.calls.append(method.name)
            given = method.arguments(path, parse_qs(query, keep_blank_values=True), data)
            self._authorize(method, authorization)
            self._charge(method.name, given)
            body = self._carry_out(method.name, given)
        except Refusal as refusal:
            if isinstance(refusal, Violation):
                self.violations.append(f"{verb} {path}: {refusal}")
            return refusal.status, refusal.body(), refusal.headers
        return 204 if body is None else 200, body, {}

    def _authorize(self, method, authorization):
        if not (scopes := self.oauth.scopes_of(authorization)):
            raise Refusal(401, "authError", "Invalid Credentials")
        if method.scopes.isdisjoint(scopes):
            raise Refusal(403, "insufficientPermissions", "Insufficient Permission")

    def _charge(self, name, given):
        has_body = name in _UNITS_WITH_BODY and given.get("format", "full") in ("full", "raw")
        with self.account.lock:
            now = self.clock()
            self.units.append((now, _UNITS_WITH_BODY[name] if has_body else _UNITS.get(name, 0)))
            if sum(units for when, units in self.units if now - when < 60) > _UNITS_A_MINUTE:
                raise Refusal(429, "rateLimitExceeded", "Quota exceeded.")

    def _carry_out(self, name, given):
        fault = self._take_fault(name, given.get("id"))
        if fault and not fault.after:
            raise fault.refusal
        # Outside the lock, so that an action may itself call the API.
        for action in self._actions.pop(name, ()):
            action()
        body = Methods(self.account, self.page_size).call(name, given)
        if fault:
            raise fault.refusal
        return body

    def _take_fault(self, name, id):
        with self.account.lock:
            for position, fault in enumerate(self._faults[name]):
                if fault.id in (None, id):
                    return self._faults[name].pop(position)
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authorization = self.headers.get("Authorization", "")
        status, body, headers = self.server.answer(self.command, self.path, authorization, data)
        if status is None:
            self.close_connection = True
            return
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def __getattr__(self, name):
        """Every verb is served, so that none goes unrecorded."""
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def log_message(self, *_):
        pass
