"""`draftd leads` and its subcommands."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from draftd.daemon.cli.common import AsJson, as_caller, as_daemon, exit_unless, must_be_handed_over
from draftd.daemon.cli.listing import SHOWN_ON_A_TERMINAL, Last, print_lines, tell_of_more
from draftd.daemon.cli.views import plain, show_round
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import utc_now
from draftd.daemon.evaluation.json_lines import read_bytes
from draftd.daemon.leads.book import (
    LeadChanges,
    add_lead,
    as_record,
    due_leads,
    merge,
    resume_lead,
    update_lead,
)
from draftd.daemon.leads.tables import (
    MAX_LEADS,
    WORKBOOK_MAGIC,
    Imported,
    as_csv,
    csv_rows,
    leads_in,
    sheet_rows,
)
from draftd.daemon.leads.values import notes_as_text
from draftd.daemon.service.installation import Installation
from draftd.errors import DraftdError
from draftd.printable import printable
from draftd.providers.rows import Row
from draftd.state.lead_import import MAGIC, leads_table
from draftd.state.leads import Lead
from draftd.state.receipts import Action
from draftd.state.store import Store, existing_store, open_store

command = typer.Typer(no_args_is_help=True)

_NOTES_SHOWN = 2
_LISTED = 20
_HEADER = ("ID", "Name", "Company", "Email", "Status", "Follow up", "Latest notes")


def _field(help_: str, *names: str) -> Any:
    return typer.Option(*names, help=help_, show_default=False)


Name = Annotated[str | None, _field("Their name.", "--name")]
Email = Annotated[str | None, _field("Their address.")]
Company = Annotated[str | None, _field("Their company.")]
Status = Annotated[str | None, _field("Any word. won, lost and closed end follow-ups.")]
FollowUp = Annotated[str | None, _field('A date such as 2027-01-31, "today" or "none".')]
Note = Annotated[str | None, _field("What they asked or need.", "--note", "--notes")]


@command.command()
def add(
    cli: typer.Context,
    who: Annotated[str | None, typer.Argument(metavar="NAME", show_default=False)] = None,
    name: Annotated[str | None, typer.Option(hidden=True)] = None,
    email: Email = None,
    company: Company = None,
    status: Status = None,
    follow_up: FollowUp = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Add a lead."""
    changes = LeadChanges(who or name, email, company, status, follow_up, note)
    with _book(as_daemon(cli)) as (store, now):
        _show([add_lead(changes, store, now)], store, as_json=as_json)


@command.command()
def update(
    cli: typer.Context,
    lead: Annotated[int, typer.Argument(metavar="ID")],
    name: Name = None,
    email: Email = None,
    company: Company = None,
    status: Status = None,
    follow_up: FollowUp = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Change a lead, or add a note."""
    changes = LeadChanges(name, email, company, status, follow_up, note)
    with _book(as_daemon(cli)) as (store, now):
        _show([update_lead(lead, changes, store, now)], store, as_json=as_json)


@command.command()
def resume(cli: typer.Context, lead: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Allow outreach again, if a bounce or a request to stop was misread."""
    with _book(as_daemon(cli)) as (store, now):
        _show([resume_lead(lead, store, now)], store)


@command.command("list")
def list_(cli: typer.Context, as_json: AsJson = False, last: Last = None) -> None:
    """List the leads. A terminal gets the latest, and a pipe all."""
    with _book(installation := as_daemon(cli), existing_store) as (store, _):
        is_cut = not last and not as_json and sys.stdout.isatty()
        leads = store.leads.latest(SHOWN_ON_A_TERMINAL if is_cut else last)
        if as_json or not store.leads.is_empty():
            _list(leads, store, as_json=as_json)
        else:
            print("No leads yet. `draftd leads add` adds one.")
        if is_cut:
            tell_of_more(store.leads.count(), "leads", f"{installation.command} leads list")


@command.command()
def due(cli: typer.Context, as_json: AsJson = False) -> None:
    """List the leads whose follow-up is due."""
    with _book(as_daemon(cli), existing_store) as (store, now):
        if (leads := due_leads(store, now.date())) or as_json:
            _list(leads, store, as_json=as_json)
        else:
            print("No lead is due.")


@command.command("import")
def import_(
    cli: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV, .xlsx or SQLite. - is standard input.", readable=False)
    ],
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2027.")
    ] = None,
    open_statuses: Annotated[
        list[str] | None,
        typer.Option("--open", metavar="STATUS", help="A status of yours that may be followed up."),
    ] = None,
    sheet: Annotated[str | None, _field("Which sheet of a workbook holds the leads.")] = None,
) -> None:
    """Import leads. Those that are known are not added again."""
    installation = as_caller(cli)
    data = read_bytes(sys.stdin.buffer if str(file) == "-" else file)
    try:
        rows = _rows(file, data, sheet)
        known = {" ".join(each.lower().split()) for each in open_statuses or ()}
        imported = leads_in(rows, day_first=day_first, open_statuses=known)
    except DraftdError as fault:
        raise DraftdError(f"Nothing was imported. {fault.problem}", remedy=fault.remedy) from None
    if imported.left_out:
        print(printable(f"Columns left out: {', '.join(imported.left_out)}."), file=sys.stderr)
        print(
            'If one marks who has opted out, head it "Opt out" and import again.', file=sys.stderr
        )
    if rows_left_out := imported.nameless_rows:
        print(
            f"Rows that name nobody, left out: {_some(map(str, rows_left_out))}.", file=sys.stderr
        )
    if must_be_handed_over(installation):  # the service cannot see the caller's files
        options, given = [f"--open={each}" for each in known], as_csv(imported.leads).encode()
        raise SystemExit(installation.run("leads", "import", *options, "-", given=given))
    with _book(installation) as (store, now):
        added = merge(imported.leads, store, now)
    print(f"{added} added, {len(imported.leads) - added} known already.")
    _tell_who_is_not_due(imported)


@command.command()
def export(cli: typer.Context) -> None:
    """Print the leads as CSV."""
    with _book(as_daemon(cli), existing_store) as (store, _):
        sys.stdout.buffer.write(as_csv(store.leads.all()).encode())


@command.command()
def draft(
    cli: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show them, and save nothing.")
    ] = False,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only at schedule.follow_ups, for cron.")
    ] = False,
) -> None:
    """Draft a follow-up for each lead that is due."""
    # Only this subcommand needs the mailbox and the engine, which take a while to load.
    from draftd.daemon.leads.rounds import draft_follow_ups
    from draftd.daemon.service.daily import draft_if_due
    from draftd.daemon.wiring.context import open_applier

    installation = as_daemon(cli)
    config = load_config(installation.config)
    if if_due and not dry_run:
        summary = draft_if_due(config, installation.folder)
    else:
        with open_applier(config, installation.folder, dry_run=dry_run) as applier:
            summary = draft_follow_ups(applier)
    show_round(summary, with_texts=dry_run)
    if dry_run:
        print("That was a dry run: nothing was saved.")
    elif any(receipt.action is Action.HELD for _, receipt in summary.receipts):
        release = f"{installation.command} release ID"
        print(f"A held lead stays due. `{release}` saves its text all the same.")
    exit_unless(all(receipt.action is not Action.FAILED for _, receipt in summary.receipts))


def _rows(file: Path, data: bytes, sheet: str | None) -> Iterable[Row]:
    if data.startswith(MAGIC) and file.is_file():
        return enumerate(leads_table(file, MAX_LEADS + 1))
    if not data.startswith(WORKBOOK_MAGIC):
        return csv_rows(data)
    rows, other_sheets = sheet_rows(data, sheet)
    if other_sheets:
        print(printable(f"Sheets left out: {_some(other_sheets)}."), file=sys.stderr)
    return rows


def _tell_who_is_not_due(imported: Imported) -> None:
    if imported.stopped:
        print(f"{imported.stopped} opted out or bounced, and will get no outreach.")
    if unknown := imported.unknown_statuses:
        listed = _some(f'"{status}" ({count})' for status, count in unknown.most_common())
        print(printable(f"Not due, since draftd does not know their status: {listed}."))
        print("To follow them up, import again with --open STATUS for each.")


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    more = f" and {len(listed) - _LISTED} more" if len(listed) > _LISTED else ""
    return ", ".join(listed[:_LISTED]) + more


@contextmanager
def _book(
    installation: Installation, opener: Callable[[Path], AbstractContextManager[Store]] = open_store
) -> Iterator[tuple[Store, datetime]]:
    config = load_config(installation.config)
    with opener(config.state.dir) as store:
        yield store, utc_now().astimezone(config.owner.timezone)


def _list(leads: Iterable[Lead], store: Store, *, as_json: bool) -> None:
    if as_json or sys.stdout.isatty():
        _show(leads, store, as_json=as_json)
    else:
        print_lines(_HEADER, (_cells(lead, store) for lead in leads))


def _show(leads: Iterable[Lead], store: Store, *, as_json: bool = False) -> None:
    if as_json:
        for lead in leads:
            print(json.dumps(as_record(lead)))
        return
    table = Table("ID", "Lead", *_HEADER[-3:], box=box.HORIZONTALS, show_lines=True)
    for lead in leads:
        number, *who, status, when, notes = _cells(lead, store)
        table.add_row(*map(plain, (number, "\n".join(filter(None, who)), status, when, notes)))
    Console().print(table)


def _cells(lead: Lead, store: Store) -> list[str]:
    stopped = store.leads.stopped(lead.email)
    when = f"never: {stopped}" if stopped else str(lead.follow_up or "not set")
    when += ", once its status is set" * (lead.has_unknown_status and not stopped)
    who = lead.name, lead.company, lead.email or "(no address)"
    return [str(lead.id), *who, lead.status, when, notes_as_text(lead.notes[-_NOTES_SHOWN:])]
