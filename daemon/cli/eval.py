"""`draftd eval`."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from draftd.daemon.cli.common import AsJson, as_daemon, config_if_any, exit_unless
from draftd.daemon.cli.views import plain, usage
from draftd.daemon.core.terminal import log_events
from draftd.daemon.evaluation.cases import CaseSet, load_set
from draftd.daemon.evaluation.scores import outcome, scores
from draftd.daemon.evaluation.trials import Subject, Trials, run_trials
from draftd.errors import DraftdError
from draftd.printable import printable
from draftd.state.receipts import RECEIPT_JSON
from draftd.usage import cost_of


def command(
    cli: typer.Context,
    sets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SET]...",
            help='A .jsonl or .eml file, a folder of them, or the built-in "report" or "tune".',
            show_default="report",
            readable=False,
        ),
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(help="The docs to answer from. If unset: the set's, else yours.")
    ] = None,
    first: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the first N cases of each kind.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    log_events(logging.WARNING)
    installation = as_daemon(cli)
    subject = Subject(config_if_any(cli, installation), installation.folder)
    engine = subject.config.model.engine if subject.config else "local"
    loaded = [_narrowed(load_set(path), docs, first) for path in sets or [Path("report")]]
    for error in (error for cases in loaded for error in cases.errors):
        print(printable(error), file=sys.stderr)
    for cases in loaded:
        started = time.monotonic()
        trials = run_trials(cases, subject)
        seconds = round(time.monotonic() - started)
        if as_json:
            for record in _records(trials, seconds):
                print(json.dumps({"set": cases.name, **record}), flush=True)
        else:
            _show_table(f"{cases.name}, with the {engine} engine", trials, seconds)
        if trials.outage:
            raise DraftdError(
                f"{trials.outage.problem}, so the cases that were left are not scored",
                remedy="run `draftd doctor`, and then this again",
            )
    exit_unless(not any(cases.errors for cases in loaded))


def _narrowed(cases: CaseSet, docs: Path | None, first: int | None) -> CaseSet:
    return replace(
        cases,
        docs=docs or cases.docs,
        mails=cases.mails[:first],
        claims=cases.claims[:first],
        searches=cases.searches[:first],
    )


def _show_table(title: str, trials: Trials, seconds: int) -> None:
    numbers = (Column(name, justify="right") for name in ("Count", "Of", "Share"))
    table = Table(
        "Task", "What", *numbers, title=plain(title), title_justify="left", box=box.HORIZONTALS
    )
    for score in scores(trials):
        share = f"{score.count / score.of:.0%}"
        table.add_row(score.task, plain(score.what), f"{score.count:g}", str(score.of), share)
    console = Console()
    console.print(table)
    if trials.mails and not any(mail.grade for mail in trials.mails):
        console.print("No draft was graded. That takes claude, or a model that passed the exam.")
    for mail in trials.mails:
        if mail.grade and mail.grade.grade != "ready":
            console.print(plain(f"{mail.case.id}: {mail.grade.grade}. {mail.grade.reason}"))
    spent = usage(trials.calls) or "no tokens, $0"
    console.print(plain(f"{len(trials.calls)} model calls in {seconds} s: {spent}"), "")


def _records(trials: Trials, seconds: int) -> Iterator[dict[str, object]]:
    for mail in trials.mails:
        yield {
            "id": mail.case.id,
            "outcome": outcome(mail.case, mail.receipt),
            "grade": mail.grade and mail.grade.model_dump(),
            "receipt": mail.receipt and RECEIPT_JSON.dump_python(mail.receipt, mode="json"),
        }
    for claim, result in trials.claims:
        verdict = {"supported": result.supported, "reason": result.reason} if result else {}
        yield {"id": claim.id, "claim": claim.claim, "label": claim.label, **verdict}
    for search, found in trials.searches:
        yield {"id": search.id, "gold": search.gold, "found": found}
    yield from map(asdict, scores(trials))
    yield {"calls": len(trials.calls), "cost_usd": cost_of(trials.calls), "seconds": seconds}
