"""A terminal gets the latest of a long list, and a pipe or `--json` gets all of it."""

import json
import subprocess

import pytest

from draftd.daemon.core.context import utc_now
from draftd.state.leads import Lead, Note
from draftd.state.receipts import Receipt
from draftd.state.store import open_store
from tests.support.office import DRAFTD
from tests.support.terminal import Terminal

COUNT = 450
LISTS = pytest.mark.parametrize("command", [["log"], ["leads", "list"]], ids=" ".join)


@pytest.fixture(autouse=True)
def _many(office):
    with open_store(office.folder / "var") as store, store.transaction():
        for number in range(1, COUNT + 1):
            person, words = f"p{number}@shop.example", "[/bold] one\ttwo\nthree\x1b[2J" + " on" * 99
            store.leads.put(Lead(name="Noor", email=person, notes=(Note(words),)))
            receipt = Receipt(
                at=utc_now(), key=person, person=person, subject=words, reason="noise"
            )
            store.receipts.add(receipt)


def on_a_terminal(office, *arguments):
    with Terminal([DRAFTD, "--config", office.config, *arguments]) as terminal:
        assert terminal.finish() == 0
        return terminal.screen


@LISTS
def test_a_terminal_gets_the_latest_as_plain_text_and_is_told_how_to_get_more(office, command):
    screen = on_a_terminal(office, *command)
    assert (screen.count("@shop.example"), f"p{COUNT}@" in screen) == (20, True)
    assert f"latest 20 of {COUNT}" in screen
    assert f"{' '.join(command)} --last N" in screen
    assert ("[/bold]" in screen, "\x1b[2J" in screen) == (True, False)
    more = on_a_terminal(office, *command, "--last", 21)
    assert (more.count("@shop.example"), "--last" in more) == (21, False)


@LISTS
def test_json_is_whole_even_on_a_terminal(office, command):
    lines = on_a_terminal(office, *command, "--json").splitlines()
    assert [json.loads(line)["id"] for line in lines] == list(range(1, COUNT + 1))


@LISTS
def test_a_pipe_gets_one_line_for_each_record(office, command):
    header, *rows = (line.split("\t") for line in office.command(*command).stdout.splitlines())
    assert [int(row[0]) for row in rows] == list(range(1, COUNT + 1))
    assert {len(row) for row in rows} == {len(header)}
    assert any(cell.startswith("[/bold] one two three[2J on") for cell in rows[0])


@LISTS
def test_a_pager_that_waits_keeps_no_writer_out_and_may_quit(office, command):
    arguments = [DRAFTD, "--config", office.config, *command, "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        with open_store(office.folder / "var") as store:
            store.leads.put(Lead(name="Ada"))
            store.compact()
        assert process.poll() is None
        process.stdout.close()
        assert process.stderr.read() == b""
