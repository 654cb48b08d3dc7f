"""Memory, model use and start-up."""

import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import mkdtemp

from tests.bench.files import mails_with_files
from tests.bench.mailbox import poll
from tests.bench.rig import Row, at_most, deliver, excess, seconds_of, side_by_side
from tests.support.daemon import daemon
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.gmail.server import Gmail
from tests.support.mails import mail
from tests.support.office import DRAFTD

_CHARACTERS_A_TOKEN = 3
RIVAL = "Text messages add 5 EUR a month to the Team plan."
_TOKENS_WRITTEN = 1_000
_USD_A_MILLION = {"in": 2, "to the cache": 2.5, "out": 10}


def mebibytes(pid, measure="Rss"):
    """Of a process and all below it. "Pss" counts a page that they share only once."""
    total = 0
    with suppress(OSError):
        status = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total = sum(map(int, re.findall(rf"(?m)^{measure}:\s*(\d+)", status))) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(mebibytes(each, measure) for each in children.read_text().split())
    return total


def _peak_and_idle(office, mails, measure="Rss"):
    """Run the daemon until it has handled this mail, and has been left alone for a while."""
    for raw in mails:
        office.phone.receive(raw)
    with daemon(office) as process:
        peak, log = 0, office.folder / "log"
        while log.read_text().count("#") < len(mails):
            peak = max(peak, mebibytes(process.pid, measure))
            time.sleep(0.02)
        time.sleep(8)
        return peak, mebibytes(process.pid)


def _on_gmail(rig, mails, measure="Rss"):
    with Gmail() as gmail:
        office = GmailOffice(Path(mkdtemp(dir=rig.dovecot.root)), ConnectedPhone(gmail))
        office.set("model", engine="claude", base_url=rig.model.url, attachments=True, parallel=4)
        return _peak_and_idle(office, mails, measure)


def _with_attachments(rig):
    backlog = mails_with_files(8)
    (office := rig.office()).set("model", attachments=True, parallel=4)
    for name, measure in (
        ("IMAP", partial(_peak_and_idle, office)),
        ("Gmail API", partial(_on_gmail, rig)),
    ):
        files_read = rig.model.files_read
        peak, _ = measure(backlog)
        assert rig.model.files_read - files_read == 2 * len(backlog)
        yield at_most(f"peak memory, four lanes and attachments, {name}", peak, 200, "MiB")
    peak, _ = _on_gmail(rig, backlog, "Pss")
    yield at_most("the same, with shared pages counted once", peak, 200, "MiB")


def memory(rig):
    few = [mail(From=f"Noor <c{number}@shop.example>") for number in range(3)]
    peak, idle = _peak_and_idle(rig.office(), few)
    yield at_most("idle memory, IMAP", idle, 52, "MiB")
    yield at_most("peak memory, `claude`", peak, 200, "MiB")
    peak, idle = _on_gmail(rig, few)
    yield at_most("idle memory, Gmail API", idle, 60, "MiB")
    yield at_most("peak memory, `claude` and the Gmail API", peak, 200, "MiB")
    yield from _with_attachments(rig)

    (office := rig.office()).set("model", engine="local", base_url=None)
    # Pages that only seem to disagree, so that the entailment model loads too.
    (office.folder / "faq.md").write_text(f"# Questions\n\n{RIVAL}\n")
    office.set("knowledge", docs=["plans.md", "faq.md"])
    yield at_most("peak memory, `local`", _peak_and_idle(office, few)[0], 600, "MiB")


def growth(rig):
    def peak_of_a_pass(count):
        deliver(office := rig.office(), count)
        command = [DRAFTD, "--config", office.config, "run", "--once"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, mebibytes(process.pid))
                time.sleep(0.1)
        return peak

    yield at_most(
        "more memory for 2,000 new mails than for 200",
        peak_of_a_pass(2_000) - peak_of_a_pass(200),
        5,
        "MiB",
    )
    deliver(office := rig.office(), 1)
    office.run()
    with office.context() as parts:
        sizes = []
        for count in (500, 10_000):
            for _ in range(count):
                poll(parts)
            sizes.append(_own_mebibytes())
    yield at_most("more memory after 10,000 polls", sizes[1] - sizes[0], 1, "MiB")


def _own_mebibytes():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def model_use(rig):
    """The cost is estimated from the requests' length, at the default model's list price."""
    office, model = rig.office(), rig.model
    docs = files("draftd.daemon.evaluation") / "sets" / "report" / "docs"
    office.set("knowledge", docs=["plans.md", str(docs)])
    deliver(office, 5, Precedence="bulk", List_Unsubscribe="<https://news.example/leave>")
    deliver(office, 5, Auto_Submitted="auto-replied")
    calls = model.calls
    office.run()
    yield at_most("model calls for machine mail", model.calls - calls, 0)
    office.phone.receive(mail())
    calls = model.calls
    assert office.run()[0].action == "drafted"
    yield at_most("model calls for an ordinary draft", model.calls - calls, 3)
    cached = sum(len(each["system"][0]["text"]) for each in model.requests)
    fresh = sum(
        len(json.dumps([each["messages"], each["output_config"]])) for each in model.requests
    )
    read = cached * _USD_A_MILLION["to the cache"] + fresh * _USD_A_MILLION["in"]
    usd = (read / _CHARACTERS_A_TOKEN + _TOKENS_WRITTEN * _USD_A_MILLION["out"]) / 1e6
    yield Row(
        "its cost, estimated, with a cold cache", f"${usd:.3f}", "", "", "≤ $0.06", usd <= 0.06
    )


def start_up(_):
    commands = [DRAFTD, "--help"], [sys.executable, "-c", "pass"]
    runs = [partial(subprocess.run, each, check=True, capture_output=True) for each in commands]
    yield excess(
        "`draftd --help`, to `python -c pass`",
        *side_by_side([partial(seconds_of, each) for each in runs], 11),
        0.3,
    )
