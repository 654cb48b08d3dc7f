"""Whatever strikes a pass, and wherever, the next ones come to the same end, with one draft."""

import gc
import os
import resource
import signal
import socket
import sqlite3
import traceback
from contextlib import suppress
from datetime import timedelta
from itertools import count, product
from typing import get_args

import pytest
from imapclient import SocketTimeout

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.effects import Effect
from draftd.errors import Outage
from tests.support import scenes
from tests.support.office import Office
from tests.support.scenes import end_state, staged, undisturbed_end

SCENES = [scenes.new_mail, scenes.backlog, scenes.redraft, scenes.changed_docs, scenes.note]
MAILBOX_SCENES = [scenes.archived_noise, scenes.report]
OTHER_SCENES = [
    scenes.saved_answers,
    scenes.commands,
    scenes.junked,
    scenes.learning,
    scenes.reclassified,
    scenes.opt_out,
    scenes.untrue_follow_up,
    scenes.follow_up,
    scenes.chat,
]
"""Their effects are alike on every mailbox, so they run on one, to save time."""
COMMITS = ("COMMIT", "INSERT", "REPLACE", "UPDATE", "DELETE")
UNTOUCHED, STRUCK, BUG = 0, 1, 2


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    """From now on the kernel lets this process write to no file."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def pass_in_a_child(office, strike, step, *, at_requests):
    """Tell if the step was reached.

    There is one before each commit and each request, which is also after the one before it.
    """
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status != BUG
        return status != UNTOUCHED
    gc.freeze()  # Collecting an ONNX session of the parent's would wait for ever for its threads.
    steps, connect, send = count(), sqlite3.connect, socket.socket.sendall

    def take_a_step():
        if next(steps) == step:
            strike()

    def connecting(*arguments, **options):
        db = connect(*arguments, **options)

        def before(sql):
            if sql.startswith(COMMITS) and (sql == "COMMIT" or not db.in_transaction):
                take_a_step()

        db.set_trace_callback(before)
        return db

    def sending(*arguments):
        take_a_step()
        send(*arguments)

    status = BUG
    try:
        sqlite3.connect = connecting
        socket.socket.sendall = sending if at_requests else send
        with suppress(Outage):
            # With the stored sign-in: one made here would not reach the server.
            scenes.work(office, Office.run)
        status = STRUCK if next(steps) > step else UNTOUCHED
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


def come_to_rest(office):
    for _ in range(2):
        scenes.work(office)
        office.ahead += timedelta(minutes=2)  # past the first back-off


def test_every_kind_of_effect_has_a_scene(monkeypatch):
    seen = set()

    def noting(method, effects_of):
        def noted(applier, given):
            seen.update(map(type, effects_of(given)))
            return method(applier, given)

        return noted

    for scene in SCENES + MAILBOX_SCENES + OTHER_SCENES + [scenes.live_check]:
        with staged(scene) as (office, _), monkeypatch.context() as spy:
            spy.setattr(Applier, "apply", noting(Applier.apply, lambda plan: plan.effects))
            spy.setattr(Applier, "perform", noting(Applier.perform, lambda effect: [effect]))
            scenes.work(office)
    assert seen == set(get_args(Effect))


@pytest.mark.parametrize(
    ("scene", "strike"), [*product(SCENES, [kill, fill_the_disk]), *product(MAILBOX_SCENES, [kill])]
)
def test_at_every_request_and_every_commit(server, scene, strike):
    sweep(server, scene, strike)


@pytest.mark.parametrize("scene", OTHER_SCENES)
def test_a_kill_during_each_other_kind_of_effect(scene):
    sweep(None, scene, kill)


def sweep(server, scene, strike):
    expected = undisturbed_end(scene, server)
    for step in count():
        with staged(scene, server) as (office, _):
            if not pass_in_a_child(office, strike, step, at_requests=strike is kill):
                break
            come_to_rest(office)
            assert end_state(office) == expected, step
    assert step > 10


@pytest.mark.parametrize("fault", ["drop before", "drop after", "stall after"])
def test_a_connection_that_fails_at_every_exchange(server, fault, monkeypatch):
    scene = scenes.redraft  # which reads, saves, removes and labels
    expected = undisturbed_end(scene, server)
    for exchange in count():
        with staged(scene, server) as (office, proxy):
            proxy.fail_at(exchange, fault)
            with suppress(Outage), monkeypatch.context() as hurry:
                hurry.setattr(
                    "draftd.providers.mail.imap.connection._TIMEOUT", SocketTimeout(1, 0.2)
                )
                hurry.setattr("draftd.providers.mail.gmail.transport.TIMEOUT_SECONDS", (1, 0.2))
                office.run()
            if not proxy.has_struck:
                break
            come_to_rest(office)
            assert end_state(office) == expected, exchange
    assert exchange > 10
