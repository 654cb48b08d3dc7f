"""What the benchmarks share: a real Dovecot, an instant model behind the real SDK, and a clock."""

import json
import os
import time
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from draftd.prompts.attachment import AttachmentReading
from tests.support import servers
from tests.support.mails import ago, mail
from tests.support.messages_api import MessagesApi, says
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import PRICE, reply, sentence, triage, verdicts

_SEEN = AttachmentReading(is_decoration=False, is_legible=True, text="Plans", shows="A screen.")


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    baseline: str
    result: str
    target: str
    holds: bool


def ratio(what, seconds, baseline, most):
    times = seconds / baseline
    shown = (f"{each * 1000:,.1f} ms" for each in (seconds, baseline))
    return Row(what, *shown, f"{times:.2f} ×", f"≤ {most} ×", times <= most)


def excess(what, seconds, baseline, most):
    more = seconds - baseline
    return Row(
        what,
        f"{seconds:.2f} s",
        f"{baseline:.2f} s",
        f"{more:+.2f} s",
        f"≤ +{most} s",
        more <= most,
    )


def at_most(what, value, most, unit=""):
    return Row(
        what,
        f"{value:,.{0 if value == int(value) else 1}f} {unit}".strip(),
        "",
        "",
        f"≤ {most} {unit}".strip(),
        value <= most,
    )


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(measures, rounds):
    """Return the median of each. They take turns, so that a busy moment hits them alike."""
    return list(
        map(median, zip(*([each() for each in measures] for _ in range(rounds)), strict=True))
    )


class InstantModel(MessagesApi):
    """Answers each step of an ordinary draft at once. Only a file takes it a moment."""

    def __init__(self):
        super().__init__()
        self.calls, self.requests = 0, deque(maxlen=3)
        self.files_read = 0

    def answer(self, path, headers, request):
        self.calls += 1
        self.requests.append(request)
        if not isinstance(content := request["messages"][0]["content"], str):
            self.files_read += 1
            time.sleep(0.5)  # so that the lanes wait with their files, as for a real model
            return says(_SEEN)
        material = json.loads(content)
        if "sentences" in material:
            return says(verdicts("no_fact", "supported", "no_fact"))
        numbers = [each["number"] for each in material.get("passages", ()) if PRICE in each["text"]]
        return says(reply(sentence(passage=numbers[0])) if numbers else triage())


@dataclass(frozen=True)
class Rig:
    """Dovecot with a Maildir and no TLS, and a model that answers at once."""

    dovecot: servers.Dovecot
    model: InstantModel

    def office(self, old_mails=0):
        account = self.dovecot.account()
        office = Office(Path(mkdtemp(dir=self.dovecot.root)), ImapPhone(account))
        office.set("model", engine="claude", base_url=self.model.url, daily_budget=1000)
        office.engine = None
        with office.phone.open("INBOX") as client:
            self._fill(account, old_mails)
            client.select_folder("INBOX")
            client.search(["SINCE", ago(days=1).date()])  # a live server has its dates cached
        return office

    def _fill(self, account, count):
        """Straight into the Maildir, since APPEND would take minutes."""
        folder = self.dovecot.root / "home" / account.user / "Maildir" / "cur"
        raw, then, owner = mail("An old mail.", when=ago(days=400)), ago(days=400), folder.stat()
        for number in range(count):
            (file := folder / f"{number:09}.bench,S={len(raw)}:2,S").write_bytes(raw)
            os.utime(file, (then.timestamp(), then.timestamp()))
            os.chown(file, owner.st_uid, owner.st_gid)


@contextmanager
def rig():
    with servers.dovecot() as dovecot, InstantModel() as model:
        yield Rig(dovecot, model)


def deliver(office, count, **headers):
    with office.phone.open("INBOX") as client:
        for number in range(count):
            client.append("INBOX", mail(**{"From": f"Noor <c{number}@shop.example>"} | headers))
