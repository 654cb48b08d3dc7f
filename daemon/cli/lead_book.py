"""`draftd leads add`, `update`, `list`, `due`, `import` and `export`."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from draftd.daemon.cli.context import must_be_handed_over
from draftd.daemon.cli.views import plain
from draftd.daemon.config.load import load_config
from draftd.daemon.leads.book import (
    Changes,
    add_lead,
    as_record,
    due_leads,
    merge,
    resume_lead,
    update_lead,
)
from draftd.daemon.leads.tables import MAX_LEADS, Imported, as_csv, csv_rows, leads_in
from draftd.daemon.leads.values import notes_as_text
from draftd.daemon.parts import utc_now
from draftd.daemon.place import Place
from draftd.daemon.records import read_bytes
from draftd.daemon.terminal import printable
from draftd.errors import DraftdError
from draftd.state.leads import Lead
from draftd.state.store import DATABASE_NAME, Store, open_store
from draftd.state.tracker import MAGIC, leads_table

__all__ = ["Changes", "export_leads", "import_leads", "list_leads", "resume_outreach", "save_lead"]

_NOTES_SHOWN = 2
_LISTED = 20


def save_lead(place: Place, lead_id: int | None, changes: Changes, *, as_json: bool) -> bool:
    with _book(place) as (store, now):
        if lead_id is None:
            lead = add_lead(changes, store, now)
        else:
            lead = update_lead(lead_id, changes, store, now)
        _show([lead], store, as_json=as_json)
    return True


def resume_outreach(place: Place, lead_id: int) -> bool:
    with _book(place) as (store, now):
        _show([resume_lead(lead_id, store, now)], store, as_json=False)
    return True


def list_leads(place: Place, *, only_due: bool, as_json: bool) -> bool:
    with _book(place, only_looking=True) as (store, now):
        leads = due_leads(store, now.date()) if only_due else store.leads.all()
        if leads or as_json:
            _show(leads, store, as_json=as_json)
        else:
            print("No lead is due." if only_due else "No leads yet. `draftd leads add` adds one.")
    return True


def export_leads(place: Place) -> bool:
    with _book(place, only_looking=True) as (store, _):
        sys.stdout.buffer.write(as_csv(store.leads.all()).encode())
    return True


def import_leads(
    place: Place, file: Path, *, day_first: bool | None, open_statuses: Sequence[str]
) -> bool:
    data = read_bytes(sys.stdin.buffer if str(file) == "-" else file)
    try:
        is_a_tracker = data.startswith(MAGIC) and file.is_file()
        rows = enumerate(leads_table(file, MAX_LEADS + 1)) if is_a_tracker else csv_rows(data)
        known = {" ".join(each.lower().split()) for each in open_statuses}
        imported = leads_in(rows, day_first=day_first, open_statuses=known)
    except DraftdError as fault:
        raise DraftdError(f"Nothing was imported. {fault.problem}", remedy=fault.remedy) from None
    if imported.left_out:
        print(printable(f"Columns left out: {', '.join(imported.left_out)}."), file=sys.stderr)
    if rows_left_out := imported.nameless_rows:
        print(
            f"Rows that name nobody, left out: {_some(map(str, rows_left_out))}.", file=sys.stderr
        )
    if must_be_handed_over(place):  # the service cannot see the caller's files
        options, given = [f"--open={each}" for each in known], as_csv(imported.leads).encode()
        raise SystemExit(place.run("leads", "import", *options, "-", given=given))
    with _book(place) as (store, now):
        added = merge(imported.leads, store, now)
    print(f"{added} added, {len(imported.leads) - added} known already.")
    _tell_who_is_not_due(imported)
    return True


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
def _book(place: Place, *, only_looking: bool = False) -> Iterator[tuple[Store, datetime]]:
    config = load_config(place.config)
    # Looking must not create the state: made by the wrong user, it would lock the daemon out.
    is_missing = not (config.state.dir / DATABASE_NAME).exists()
    with open_store(config.state.dir, scratch=only_looking and is_missing) as store:
        yield store, utc_now().astimezone(config.owner.timezone)


def _show(leads: Sequence[Lead], store: Store, *, as_json: bool) -> None:
    if as_json:
        for lead in leads:
            print(json.dumps(as_record(lead)))
        return
    table = Table(
        "ID", "Lead", "Status", "Follow up", "Latest notes", box=box.HORIZONTALS, show_lines=True
    )
    for lead in leads:
        who = "\n".join(filter(None, [lead.name, lead.company, lead.email or "(no address)"]))
        stopped = store.leads.stopped(lead.email)
        when = f"never: {stopped}" if stopped else str(lead.follow_up or "not set")
        when += ", once its status is set" * (lead.has_unknown_status and not stopped)
        cells = (str(lead.id), who, lead.status, when, notes_as_text(lead.notes[-_NOTES_SHOWN:]))
        table.add_row(*map(plain, cells))
    Console().print(table)
