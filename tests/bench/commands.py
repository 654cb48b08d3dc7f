"""How each command and each tool of the assistant's grows with the state and the docs."""

import os
import pty
import random
import subprocess
import time
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from tempfile import TemporaryFile

from tests.bench.rig import Row, ratio, seconds_of, side_by_side
from tests.bench.states import LARGE, SMALL, address, held_follow_up, office_of
from tests.support.assistant import assistant_of
from tests.support.mails import mail
from tests.support.messages_api import MessagesApi, as_scripted
from tests.support.office import DRAFTD
from tests.support.scripted import PRICE

_MOST = 3
_BODY = f"Hi Noor,\n\n{PRICE}\n\nBest,\nRobin"
_ON_A_TERMINAL = [
    "log",
    "why 150",
    "waiting",
    "report",
    "report --deliver",
    "stats",
    "proposals",
    "proposals reject 1",
    "voice",
    "leads list",
    "leads due",
    "leads add Ada --email ada@shop.example",
    "leads update 2 --note Called.",
    "leads resume 2",
    "leads import leads.csv",
    "doctor",
    "verify text.txt",
    "replay --limit 3 --yes",
    "learn --yes",
    "leads draft --dry-run",
]
_WHOLE_LISTS = ["log", "log --json", "leads list", "leads list --json", "leads export"]


def commands(rig):
    """The data is new in each run, so that nothing can be tuned to it."""
    seed = random.randrange(1_000_000)
    with MessagesApi() as model:
        model.respond = as_scripted
        offices = [office_of(size, rig, seed) for size in (LARGE, SMALL)]
        for office in offices:
            prepare(office, model)
        yield Row("the seed of the large and the small state", str(seed), "", "", "", True)
        yield from command_rows(offices)
        yield from tool_rows(offices)
        # Last, since it may remove what another row reads.
        yield _row(offices, f"forget {address(7)} --yes", "forget")


def prepare(office, model):
    office.set("model", base_url=model.url)
    office.run()  # as the daemon's last pass would have
    (office.folder / "text.txt").write_text(PRICE)
    rows = (f"Lead {number},lead{number}@shop.example\n" for number in range(20))
    (office.folder / "leads.csv").write_text("name,email\n" + "".join(rows))


def command_rows(offices):
    row = partial(_row, offices)
    yield from map(row, _ON_A_TERMINAL)
    for line in _WHOLE_LISTS:
        first, last = zip(*(_run(each, line) for each in offices), strict=True)
        yield ratio(f"`{line}` into a pipe, until it starts to print", *first, _MOST)
        whole = ratio("", *last, _MOST)
        what = "the same, with printing a hundred times as much"
        yield Row(what, whole.measured, whole.baseline, whole.result, "", True)
    for office in offices:
        office.phone.receive(mail(From="Noor <new@shop.example>"))
    yield row("run --dry-run")
    yield row("run --once")
    yield row("proposals approve 2")
    released = (_run(each, f"release {held_follow_up(each)} --yes")[1] for each in offices)
    yield ratio("`release`, large state to small", *released, _MOST)


def _row(offices, line, name=""):
    seconds = (_run(each, line, on_a_terminal=True)[1] for each in offices)
    return ratio(f"`{name or line}`, large state to small", *seconds, _MOST)


def tool_rows(offices):
    """Each call goes to a `draftd mcp` that is running already, so its start is not counted."""
    with ExitStack() as stack:
        assistants = [stack.enter_context(assistant_of(each)) for each in offices]
        calls = list(map(_calls_of, assistants))
        assert {name.split(",")[0] for name in calls[0]} == assistants[0].tools().keys()
        for name in calls[0]:
            measures = [partial(seconds_of, each[name]) for each in calls]
            yield ratio(f"the tool {name}", *side_by_side(measures, 3), _MOST)


def _calls_of(assistant):
    """Return the calls by name. One that changes something takes a new mail or lead each time."""
    gets = assistant.gets
    mails = [each["email_id"] for each in gets("list_waiting")["waiting"]]
    leads = [gets("add_lead", name="Lou", email=f"lou{n}@shop.example")["id"] for n in range(3)]
    gets("search_knowledge", query="to load the engine")
    numbers, to_handle, to_write_to = count(), iter(mails), iter(leads)
    reply = {"email_id": mails[-1], "body": _BODY}
    outreach = {"subject": "The Team plan", "body": _BODY}
    return {
        "list_inbox, 5 mails": partial(gets, "list_inbox", limit=5),
        "list_waiting, 5 entries": partial(gets, "list_waiting", limit=5),
        "read_email": partial(gets, "read_email", email_id=mails[0]),
        "list_leads": partial(gets, "list_leads"),
        "due_follow_ups, 1 lead": partial(gets, "due_follow_ups", limit=1),
        "search_knowledge": partial(gets, "search_knowledge", query="How do I export my records?"),
        "why": partial(gets, "why", receipt_id=150),
        "add_lead": lambda: gets("add_lead", name="Kim", email=f"kim{next(numbers)}@shop.example"),
        "update_lead": partial(gets, "update_lead", lead_id=3, note="Called."),
        "draft_email, as a dry run": partial(gets, "draft_email", dry_run=True, **reply),
        "draft_email": partial(gets, "draft_email", **reply),
        "save_draft, as a dry run": partial(
            gets, "save_draft", lead_id=leads[0], dry_run=True, **outreach
        ),
        "save_draft": lambda: gets("save_draft", lead_id=next(to_write_to), **outreach),
        "mark_email_handled": lambda: gets("mark_email_handled", email_id=next(to_handle)),
    }


def _run(office, line, *, on_a_terminal=False):
    """Run a command, and return the seconds until its first output and until its end."""
    ours, theirs = pty.openpty() if on_a_terminal else os.pipe()
    command = [DRAFTD, "--config", office.config, *line.split()]
    with TemporaryFile() as errors, os.fdopen(ours, "rb", buffering=0) as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": errors}
        start, first = time.perf_counter(), None
        with subprocess.Popen(command, cwd=office.folder, **streams) as process:
            os.close(theirs)
            with suppress(OSError):  # which is how a terminal ends
                while output.read(1 << 16):
                    first = first or time.perf_counter() - start
        whole = time.perf_counter() - start
        errors.seek(0)
        assert process.returncode == 0, f"{line}: {errors.read().decode()}"
    return first, whole
