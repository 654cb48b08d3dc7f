"""Real IMAP servers on loopback. Each account is a fresh, empty mailbox."""

import grp
import mailbox
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import trustme

from draftd.providers.mail.imap.connection import Account
from draftd.providers.mail.mailbox import Label

PASSWORD = "correct-horse-battery"
_HERE = Path(__file__).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return result


class Pymap:
    """Marks no folder as special, and keeps only the keywords listed beforehand."""

    def __init__(self, root, port, process):
        self._root, self._port, self._process = root, port, process

    def account(self, folders=("Drafts", "Sent", "Archive"), keywords=True):
        user = uuid.uuid4().hex
        listed = "".join(f"{n} draftd-{label.lower()}\n" for n, label in enumerate(Label))
        for name in ("", *(f".{folder}" for folder in folders)):
            mailbox.Maildir(self._root / user / name)
            (self._root / user / name / "dovecot-keywords").write_text(listed if keywords else "")
        print(user, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline() == "ready\n"
        return Account("127.0.0.1", self._port, "none", user, PASSWORD)


@contextmanager
def pymap():
    with TemporaryDirectory() as root:
        port = free_port()
        command = [sys.executable, _HERE / "pymap_server.py", root, str(port), PASSWORD]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
            try:
                yield Pymap(Path(root), port, process)
            finally:
                process.kill()


class Dovecot:
    """Marks its folders as special. Speaks STARTTLS on `port` and TLS on `tls_port`."""

    def __init__(self, root):
        self.root, self.port, self.tls_port = root, free_port(), free_port()
        self.ca_file = root / "ca.pem"

    def account(self):
        return Account("127.0.0.1", self.port, "none", uuid.uuid4().hex, PASSWORD)

    def renumber_inbox(self, account):
        """Forget all UIDs, as a restore from a backup does."""
        maildir = self.root / "home" / account.user / "Maildir"
        for file in [maildir / "dovecot-uidlist", *maildir.glob("dovecot*.index*")]:
            file.unlink()


@contextmanager
def dovecot(drafts="Drafts", extra=""):
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "Dovecot 2.3 is missing: apt-get install dovecot-imapd"
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    # Socket paths must be short, and within reach of the user that Dovecot runs as.
    with TemporaryDirectory(dir="/tmp") as folder:
        server = Dovecot(root := Path(folder))
        root.chmod(0o755)
        (root / "home").mkdir()
        os.chown(root / "home", user.pw_uid, -1)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(server.ca_file)
        certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
        certificate.write_to_path(root / "server.pem")
        config = Template((_HERE / "dovecot.conf").read_text()).substitute(
            vars(server),
            user=user.pw_name,
            group=grp.getgrgid(user.pw_gid).gr_name,
            password=PASSWORD,
            drafts=drafts,
        )
        (root / "dovecot.conf").write_text(f"{config}\n{extra}\n", encoding="utf-8")
        command = [program, "-F", "-c", root / "dovecot.conf"]
        with subprocess.Popen(command, process_group=0) as process:
            try:
                wait_until((root / "run" / "master.pid").exists)
                yield server
            finally:
                os.killpg(process.pid, signal.SIGKILL)  # its children outlive the master
