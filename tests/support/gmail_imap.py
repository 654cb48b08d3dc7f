"""Gmail's X-GM-LABELS, as its documentation has them, in front of Dovecot.

No server but Google's has that extension. Here a label is stored as a keyword of the same name.
"""

import re
import select
import socket
import socketserver
from contextlib import suppress
from dataclasses import replace

from tests.support import servers
from tests.support.background import InBackground

_AS_GMAIL = r"""
imap_capability = +X-GM-EXT-1
mail_location = maildir:~/Maildir:LAYOUT=fs
namespace inbox {
  separator = /
  mailbox Archive {
    special_use = \All
  }
}
"""


def dovecot_as_gmail():
    return servers.dovecot(extra=_AS_GMAIL)


class LabelsRelay(InBackground, socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, account):
        super().__init__(("127.0.0.1", 0), _Translator)
        self.target = ("127.0.0.1", account.port)
        self.account = replace(account, port=self.server_address[1])
        self.commands = b""
        self.hidden = None  # a label whose "Show in IMAP" is off


class _Translator(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.target) as target, suppress(OSError):
            ends = [self.request, target]
            while packet := (origin := select.select(ends, [], [])[0][0]).recv(65536):
                if origin is target:
                    if hidden := self.server.hidden:
                        packet = re.sub(rb"\* LIST [^\n]*%s\r\n" % hidden, b"", packet)
                    self.request.sendall(re.sub(rb"\bFLAGS \(([^)]*)\)(?= \w)", _split, packet))
                else:
                    self.server.commands += packet
                    target.sendall(_as_keywords(packet))


def _as_keywords(command):
    if b"X-GM-LABELS" not in command:
        return command
    if b" FETCH " in command:
        return command.replace(b" X-GM-LABELS", b"")
    word = b"FLAGS" if b" STORE " in command else b"KEYWORD"
    return command.replace(b"X-GM-LABELS", word).replace(b'"', b"")


def _split(found):
    flags = b" ".join(each for each in found[1].split() if b"/" not in each)
    labels = b"".join(b' "%s"' % each for each in found[1].split() if b"/" in each)
    return b'FLAGS (%s) X-GM-LABELS ("\\\\Important" 2027%s)' % (flags, labels)
