"""A relay that gives an IMAP server the quirks of a hosted one."""

import re
import socket
import socketserver
import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from email import policy
from email.message import EmailMessage

from tests.support.background import InBackground
from tests.support.mails import parsed

# What each service answers, as its users have reported it.
BRIDGE_STARTING = {rb" LOGIN ": b"NO no such user"}
YAHOO_SEARCH = {
    rb" SEARCH .*HEADER": b"NO [SERVERBUG] UID SEARCH Server error - Please try again later"
}
ZOHO_FREE_PLAN = {
    rb" LOGIN ": b"NO [ALERT] You are yet to enable IMAP for your account. "
    b"Please contact your administrator (Failure)"
}
EXCHANGE_WITHOUT_IMAP = {rb" LIST ": b"BAD User is authenticated but not connected."}
_SAVES_A_DRAFT = re.compile(rb'(\S+ APPEND "?Drafts.*)\{(\d+)\}\r\n')


def as_bridge_rebuilds(raw):
    """Keep only the HTML and the files, and put Bridge's own id in the place of the thread."""
    given, built = parsed(raw), EmailMessage(policy.SMTP)
    for name in ("From", "To", "Cc", "Subject", "Date"):
        if given[name]:
            built[name] = given[name]
    built["Message-ID"] = built["References"] = f"<{uuid.uuid4().hex}@protonmail.internalid>"
    body = given.get_body(("html", "plain"))
    built.set_content(body.get_content(), body.get_content_subtype(), cte="quoted-printable")
    for each in given.iter_attachments():
        kind, name = each.get_content_type().split("/"), each.get_filename()
        built.add_attachment(each.get_payload(decode=True), *kind, filename=name)
    return built.as_bytes()


class Quirks(InBackground, socketserver.ThreadingTCPServer):
    """Answers the commands that match `refusals` itself, and can `rewrite` each saved draft."""

    daemon_threads = True

    def __init__(self, account, refusals=None, rewrite=None):
        super().__init__(("127.0.0.1", 0), _Commands)
        self.target = ("127.0.0.1", account.port)
        self.account = replace(account, port=self.server_address[1])
        self.refusals, self.rewrite = refusals or {}, rewrite
        self.refused = 0
        self.hidden = rb"^$"  # a pattern that is taken out of the answers


class _Commands(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with socket.create_connection(self.server.target) as target, suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_answers, args=[target], daemon=True).start()
            for line in self.rfile:
                target.sendall(self._for_the_server(line))
            target.shutdown(socket.SHUT_RDWR)

    def _pass_answers(self, target):
        with suppress(OSError):
            while packet := target.recv(65536):
                self.request.sendall(re.sub(self.server.hidden, b"", packet))
            self.request.shutdown(socket.SHUT_RDWR)

    def _for_the_server(self, line):
        for pattern, answer in self.server.refusals.items():
            if re.search(pattern, line):
                self.server.refused += 1
                self.request.sendall(b"%s %s\r\n" % (line.split()[0], answer))
                return b""
        if self.server.rewrite and (saving := _SAVES_A_DRAFT.fullmatch(line)):
            self.request.sendall(b"+ Ready\r\n")
            draft = self.server.rewrite(self.rfile.read(int(saving[2])))
            return b"%s{%d+}\r\n%s" % (saving[1], len(draft), draft)
        return line
