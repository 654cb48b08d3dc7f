"""`draftd proposals`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console

from draftd.daemon.apply.applier import Applier
from draftd.daemon.cli.common import AsJson, as_daemon
from draftd.daemon.cli.views import plain
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import Context
from draftd.daemon.core.plan import Plan
from draftd.daemon.core.proposals import approval, history_of, pending_proposals, rejection
from draftd.daemon.wiring.context import open_applier
from draftd.errors import DraftdError
from draftd.printable import as_sentence, one_line
from draftd.state.learnt import Proposal

command = typer.Typer()

Ids = Annotated[list[int], typer.Argument(metavar="ID…", help="Numbers from the list.")]
_CHOICES = "[a]pprove, [e]dit, [r]eject, [s]kip, [A]pprove all the rest, [q]uit: "


@command.callback(invoke_without_command=True)
def _list(cli: typer.Context, as_json: AsJson = False) -> None:
    if cli.invoked_subcommand:
        return
    with _applier(cli) as applier:
        pending = applier.context.store.proposals.pending()
        for each in pending:
            print(json.dumps(_as_record(each))) if as_json else _show(each, applier.context)
    if not pending and not as_json:
        print("No answer is proposed. `draftd learn` reads your past replies.")


@command.command()
def review(cli: typer.Context) -> None:
    """Approve, edit or reject each in turn, the most often asked first."""
    with _applier(cli) as applier:
        review_each(applier)


@command.command()
def approve(
    cli: typer.Context,
    ids: Annotated[
        list[int] | None, typer.Argument(metavar="ID…", help="Numbers from the list.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="All, except those that disagree with your docs.")
    ] = False,
    text: Annotated[str, typer.Option(help="Your own words for one answer.")] = "",
) -> None:
    """Save proposals as answers, which every customer may be told."""
    if bool(ids) == everything:
        raise DraftdError(
            "It is unclear which are meant", remedy="give either their numbers or --all"
        )
    with _applier(cli) as applier:
        store = applier.context.store
        chosen = (
            pending_proposals(ids, store)
            if ids
            else [p for p in store.proposals.pending() if p.is_plain]
        )
        _carry_out(approval(chosen, applier.context, one_line(text)), applier)
        if left := len(store.proposals.pending()):
            print(f"Still to review: {left}.")


@command.command()
def reject(cli: typer.Context, ids: Ids) -> None:
    """Reject proposals. The same answer is not proposed again."""
    with _applier(cli) as applier:
        _carry_out(
            rejection(pending_proposals(ids, applier.context.store), applier.context), applier
        )


def review_each(applier: Applier) -> None:
    context = applier.context
    left = context.store.proposals.pending()
    while left:
        _show(proposal := left.pop(0), context)
        choice = None
        while choice not in ("a", "e", "r", "s", "A", "q"):
            choice = _typed(_CHOICES, at_the_end="q")
        if choice == "q":
            return
        if choice == "r":
            _carry_out(rejection([proposal], context), applier)
        elif choice == "A":
            rest, left = (
                [proposal, *left],
                [each for each in (proposal, *left) if not each.is_plain],
            )
            _carry_out(approval([each for each in rest if each.is_plain], context), applier)
        elif choice == "a" and not proposal.person:
            _carry_out(approval([proposal], context), applier)
        elif choice != "s" and (words := _typed("The answer, for every customer: ")):
            _carry_out(approval([proposal], context, words), applier)


@contextmanager
def _applier(cli: typer.Context) -> Iterator[Applier]:
    installation = as_daemon(cli)
    with open_applier(load_config(installation.config), installation.folder) as applier:
        yield applier


def _carry_out(plan: Plan, applier: Applier) -> None:
    print(as_sentence(applier.apply(plan).reason))


def _typed(prompt: str, at_the_end: str = "") -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return one_line(line) if (line := sys.stdin.readline()) else at_the_end


def _show(proposal: Proposal, context: Context) -> None:
    console = Console()
    console.print(plain(f"\n{proposal.id}. {proposal.question}", "bold"))
    console.print(plain(proposal.answer))
    console.print(plain(f"{history_of(proposal, context)}.", "dim"))
    if page := proposal.disagrees_with:
        console.print(plain(f"But {page.where} says: {one_line(page.text)}", "yellow"))


def _as_record(proposal: Proposal) -> dict[str, object]:
    page = proposal.disagrees_with
    return {
        "id": proposal.id,
        "question": proposal.question,
        "answer": proposal.answer,
        "times_said": proposal.times_said,
        "last_said": proposal.last_said.isoformat(timespec="seconds"),
        "disagrees_with": page and {"where": page.where, "text": page.text},
    }
