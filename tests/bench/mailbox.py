"""How the work grows with the mailbox, and with the new mail in it."""

import select
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from statistics import fmean
from unittest.mock import patch

import anthropic
from anthropic.resources import Messages
from imapclient import IMAPClient

from draftd.daemon.service.health import note_good
from draftd.daemon.service.schedule import has_work
from tests.bench.rig import at_most, deliver, excess, ratio, seconds_of, side_by_side
from tests.support.daemon import daemon
from tests.support.mails import mail
from tests.support.messages_api import KEY
from tests.support.relay import Relay
from tests.support.servers import wait_until

_IMAP_CALLS = "list_folders noop select_folder search fetch append add_flags remove_flags".split()  # noqa: SIM905


def poll(parts):
    assert not has_work(parts)
    note_good(parts)


def large_mailbox(rig):
    """A first run is a pass from no state on 20 recent mails, without the process's start."""
    offices = large, _ = rig.office(100_000), rig.office(1_000)
    for office in offices:
        deliver(office, 20)

    def first_run(office):
        seconds = seconds_of(office.run)
        assert len(office.phone.drafts()) == 20
        _undo_the_run(office)
        return seconds

    yield ratio(
        "first run, 100,000 mails to 1,000",
        *side_by_side([partial(first_run, each) for each in offices], 3),
        2,
    )
    with Relay(large.phone.account) as relay:
        large.set("mailbox", port=relay.account.port)
        large.run()
    yield at_most("old bodies read by it", relay.traffic.count(b"An old mail."), 0)
    large.set("mailbox", port=rig.dovecot.port)

    for office in offices:  # so that the server knows the keyword, and is searched for it
        with office.phone.open("INBOX") as client:
            client.add_flags(client.search("UNSEEN")[-1:], [b"draftd-redraft"])
        office.run()
    time.sleep(2)  # Dovecot rereads a Maildir for as long as it has only just changed
    calls = rig.model.calls
    hours = [partial(_an_hours_mean_poll, office) for office in offices]
    yield ratio("idle poll, 100,000 mails to 1,000", *side_by_side(hours, 5), 1.5)
    offers = IMAPClient.has_capability
    with patch.object(
        IMAPClient, "has_capability", lambda it, name: name != "CONDSTORE" and offers(it, name)
    ):
        yield ratio("the same, on a server without CONDSTORE", *side_by_side(hours, 5), 1.5)
    yield at_most("model calls by those polls", rig.model.calls - calls, 0)


def _an_hours_mean_poll(office):
    """A poll a minute, by the clock that decides when a folder is selected anew.

    The pass that looks after waiting drafts every 15 minutes is not in it.
    """
    with office.context() as parts, patch("draftd.providers.mail.imap.session.time") as clock:
        seconds = []
        for minute in range(62):
            clock.monotonic.return_value = minute * 60
            seconds.append(seconds_of(partial(poll, parts)))
    return fmean(seconds[2:])


def _undo_the_run(office):
    office.lose_state()
    office.phone.delete_drafts()
    with office.phone.open("INBOX") as client:
        client.set_flags(client.search("UNSEEN"), [])


def new_mail(rig):
    def seconds_a_mail(count):
        deliver(office := rig.office(), count)
        return seconds_of(office.run) / count

    calls = _calls_of_a_pass(rig, 200)
    ours, bare = side_by_side(
        [partial(seconds_a_mail, 200), lambda: _again(calls, rig, 200) / 200], 3
    )
    yield ratio("each of 200 new mails, to the bare requests", ours, bare, 3)
    yield ratio("each of 2,000 new mails, to each of 200", seconds_a_mail(2_000), ours, 1.5)


def _calls_of_a_pass(rig, count):
    deliver(office := rig.office(), count)
    calls = []

    def noting(owner, name):
        real = getattr(owner, name)

        def call(self, *arguments, **options):
            calls.append((id(self), name, arguments, options))
            return real(self, *arguments, **options)

        return call

    imap = {name: noting(IMAPClient, name) for name in _IMAP_CALLS}
    with (
        patch.multiple(IMAPClient, **imap),
        patch.object(Messages, "create", noting(Messages, "create")),
    ):
        office.run()
    assert [name for _, name, *_ in calls].count("create") == 3 * count
    return calls


def _again(calls, rig, count):
    """The baseline: a bare imapclient and SDK repeat the very requests of a pass."""
    deliver(office := rig.office(), count)
    model = anthropic.Anthropic(api_key=KEY, base_url=rig.model.url, timeout=180).messages
    with ExitStack() as stack:
        callers = {caller for caller, name, *_ in calls if name != "create"}
        clients = {caller: stack.enter_context(office.phone.open("INBOX")) for caller in callers}
        start = time.perf_counter()
        for caller, name, arguments, options in calls:
            getattr(clients.get(caller, model), name)(*arguments, **options)
        return time.perf_counter() - start


def arrival_to_draft(rig):
    office, bare, senders = (
        rig.office(),
        rig.office(),
        (f"Noor <c{n}@shop.example>" for n in range(99)),
    )

    def ours():
        time.sleep(1.5)  # for the last pass to end
        with office.phone.open("Drafts") as client:
            before = len(client.search())
            office.phone.receive(mail(From=next(senders)))
            start = time.perf_counter()
            while client.select_folder("Drafts")[b"EXISTS"] == before:
                time.sleep(0.01)
            return time.perf_counter() - start

    def notice_and_import():
        time.sleep(1.5)
        with bare.phone.open("INBOX") as client:
            client.idle()
            bare.phone.receive(mail())
            notice = seconds_of(lambda: select.select([client.socket()], [], [], 10))
            client.idle_done()
        command = [sys.executable, "-c", "import anthropic, os; os._exit(0)"]
        return notice + seconds_of(lambda: subprocess.run(command, check=True))

    with daemon(office):
        wait_until((office.folder / "var" / "index.db").exists)
        measured = side_by_side([ours, notice_and_import], 5)
    yield excess("arrival to draft, to the notice and the SDK's import", *measured, 1)
