"""Cyrus, which Fastmail runs, on loopback. Any user name gets a mailbox.

Debian's package would remove Dovecot's, so `make test-cyrus` only unpacks it.
"""

import os
import pwd
import shutil
import signal
import socket
import socketserver
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from draftd.providers.mail.imap.connection import Account
from tests.support.background import InBackground
from tests.support.servers import PASSWORD, free_port, wait_until

_UNPACKED = Path(__file__).parents[2] / ".tools/cyrus/usr/lib"
_SETTINGS = """\
configdirectory: {root}/config
defaultpartition: default
partition-default: {root}/mail
sievedir: {root}/sieve
cyrus_user: {user}
allowplaintext: yes
munge8bit: no
sasl_mech_list: PLAIN
sasl_pwcheck_method: saslauthd
sasl_saslauthd_path: {root}/passwords
failedloginpause: 0
autocreate_quota: 0
autocreate_inbox_folders: Drafts|Sent|Archive
xlist-drafts: Drafts
xlist-sent: Sent
xlist-archive: Archive
"""
_SERVICES = """\
START {{
  recover cmd="{programs}/ctl_cyrusdb -C {root}/imapd.conf -r"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {root}/imapd.conf" listen="127.0.0.1:{port}" proto="tcp4" prefork=2
}}
DAEMON {{
  idled cmd="{programs}/idled -C {root}/imapd.conf"
}}
"""


class Cyrus:
    def __init__(self):
        self.port = free_port()

    def account(self):
        return Account("127.0.0.1", self.port, "none", uuid.uuid4().hex, PASSWORD)

    def is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as probe:
            return probe.recv(4) == b"* OK"
        return False


class _Passwords(InBackground, socketserver.ThreadingUnixStreamServer):
    """Stands in for saslauthd, whose every word comes after its length."""

    def finish_request(self, request, _):
        with request.makefile("rb") as asked:
            _, password, *_ = [asked.read(int.from_bytes(asked.read(2))) for _ in range(4)]
        request.sendall(b"\0\2OK" if password == PASSWORD.encode() else b"\0\2NO")


@contextmanager
def cyrus():
    assert _UNPACKED.exists(), "Cyrus is missing: make test-cyrus"
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    # Socket paths must be short, and they and the programs within reach of Cyrus's user.
    with TemporaryDirectory(dir="/tmp") as folder, _Passwords(f"{folder}/passwords", None):
        root, server = Path(folder), Cyrus()
        for name in ("config/db", "config/socket", "mail", "sieve"):
            (root / name).mkdir(parents=True)
        shutil.copytree(_UNPACKED, root / "lib", symlinks=True)
        programs, libraries = root / "lib/cyrus/bin", next(root.rglob("libcyrus.so*")).parent
        values = {"root": root, "user": user.pw_name, "port": server.port, "programs": programs}
        (root / "imapd.conf").write_text(_SETTINGS.format(**values))
        (root / "cyrus.conf").write_text(_SERVICES.format(**values))
        for path in (root, *root.rglob("*")):
            os.lchown(path, user.pw_uid, -1)
        command = f"{programs}/master -C {root}/imapd.conf -M {root}/cyrus.conf -p {root}/pid"
        options = {"user": user.pw_uid, "group": user.pw_gid, "process_group": 0, "cwd": root}
        with subprocess.Popen(
            command.split(), env={"LD_LIBRARY_PATH": libraries}, **options
        ) as process:
            try:
                wait_until(server.is_listening, 20)
                yield server
            finally:
                os.killpg(process.pid, signal.SIGKILL)
