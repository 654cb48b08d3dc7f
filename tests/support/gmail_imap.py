"""Gmail's X-GM-LABELS, as its documentation has them, in front of Dovecot.

No server but Google's has that extension. Here a label is stored as a keyword of the same name.
"""

import re

from tests.support import servers
from tests.support.relay import Relay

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


class LabelsRelay(Relay):
    commands = b""
    hidden = None  # a label whose "Show in IMAP" is off

    def to_server(self, packet):
        self.commands += packet
        return _as_keywords(packet)

    def to_client(self, packet):
        if self.hidden:
            packet = re.sub(rb"\* LIST [^\n]*%s\r\n" % self.hidden, b"", packet)
        return re.sub(rb"\bFLAGS \(([^)]*)\)(?= \w)", _split, packet)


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
