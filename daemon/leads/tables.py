"""Leads as rows: from CSV as people really save it or from a SQLite tracker, and back to CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from draftd.daemon.leads.book import as_record
from draftd.daemon.leads.columns import Field, field_of, status_in
from draftd.daemon.leads.statuses import Standing, standing_of
from draftd.daemon.leads.values import as_day, as_email, as_line, as_notes
from draftd.errors import DraftdError
from draftd.providers.rows import Row, header_and_body, separated_rows
from draftd.state.leads import Lead

MAX_LEADS = 50_000
WORKBOOK_MAGIC = b"PK\x03\x04"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_BETWEEN_ADDRESSES = re.compile(r"(?<=[\w>])\s*(?::::|[,;|\n])\s*(?=[^@]*@)")
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|[\t\r]")
_NAMING = {Field.NAME, Field.FIRST_NAME, Field.EMAIL}
_ONLY_ONCE = (Field.NAME, Field.FIRST_NAME, Field.LAST_NAME, Field.FOLLOW_UP)


@dataclass(frozen=True)
class Imported:
    leads: list[Lead]
    left_out: list[str]
    """The columns that a lead has no place for."""
    nameless_rows: list[int]
    """The rows with nothing that a lead has, such as a contact with only a phone number."""

    @property
    def stopped(self) -> int:
        return sum(standing_of(lead.status) is Standing.STOPPED for lead in self.leads)

    @property
    def unknown_statuses(self) -> Counter[str]:
        return Counter(lead.status for lead in self.leads if lead.has_unknown_status)


def csv_rows(data: bytes) -> Iterator[Row]:
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise DraftdError(
            "That workbook has a password, or Excel's old format",
            remedy="save it as .xlsx without a password, or as CSV",
        )
    return separated_rows(data, _headings_in)


def sheet_rows(data: bytes, sheet: str | None) -> tuple[Iterator[Row], list[str]]:
    """Return the rows of a workbook's sheet of leads, and the names of its other sheets."""
    from draftd.providers.workbooks import Workbook

    book = Workbook(data)
    if sheet:
        found = [each for each in book.sheets if each.casefold() == sheet.casefold()]
    elif book.sheets[1:]:
        headers = {each: header_and_body(book.rows(each), _headings_in)[0] for each in book.sheets}
        found = [each for each, header in headers.items() if _NAMING & {*map(field_of, header)}]
        found = found or book.sheets[:1]
    else:
        found = book.sheets
    # A second sheet may list customers, or those who asked for no mail.
    if len(found) != 1:
        names = ", ".join(f'"{each}"' for each in found or book.sheets)
        raise DraftdError(f"The leads may be on {names}", remedy="choose with --sheet NAME")
    return book.rows(found[0]), [each for each in book.sheets if each not in found]


def leads_in(
    rows: Iterable[Row], *, day_first: bool | None, open_statuses: Collection[str] = ()
) -> Imported:
    """Read the leads. `open_statuses` are the owner's own that may be followed up."""
    header, filled = header_and_body(rows, _headings_in)
    _check(list(map(field_of, header)))
    if len(body := list(islice(filled, MAX_LEADS + 1))) > MAX_LEADS:
        raise DraftdError(f"There are more than {MAX_LEADS:,} leads", remedy="split the file")
    leads, nameless = [], []
    for number, cells in body:
        try:
            if lead := _lead(cells, header, day_first, open_statuses):
                leads.append(lead)
            else:
                nameless.append(number)
        except DraftdError as fault:
            raise DraftdError(f"Row {number}: {fault.problem}", remedy=fault.remedy) from None
    left_out = [
        cell.strip() for cell in header if cell.strip() and field_of(cell) in (None, Field.TAGS)
    ]
    return Imported(leads, left_out, nameless)


def as_csv(leads: Iterable[Lead]) -> str:
    # All are quoted, so that no other separator can cut a formula out of a cell.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(as_record(Lead()))
    for lead in leads:
        cells = ("" if value is None else str(value) for value in as_record(lead).values())
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return text.getvalue()


def _check(fields: list[Field | None]) -> None:
    if _NAMING.isdisjoint(fields):
        raise DraftdError(
            "No header row with a name or an email column was found",
            remedy="head the columns name, email, company, status, follow_up and notes",
        )
    if twice := next((field for field in _ONLY_ONCE if fields.count(field) > 1), None):
        raise DraftdError(f"Two columns are headed as {twice}", remedy="rename or remove one")


def _lead(
    cells: Sequence[str],
    header: Sequence[str],
    day_first: bool | None,
    open_statuses: Collection[str],
) -> Lead | None:
    if "".join(cells[len(header) :]).strip():
        raise DraftdError(
            "it has more cells than the header",
            remedy="put a cell that holds the separator in quotes",
        )
    filled = [(heading, cell) for heading, cell in zip(header, cells, strict=False) if cell.strip()]
    row = [(field_of(heading), _unguarded(cell)) for heading, cell in filled]

    def cells_of(wanted: Field) -> list[str]:
        return [cell for field, cell in row if field is wanted]

    def first(wanted: Field) -> str:
        return next(iter(cells_of(wanted)), "")

    def standing(status: str) -> Standing:
        found = standing_of(status)
        return Standing.OPEN if found is Standing.UNKNOWN and status in open_statuses else found

    statuses = (as_line(status_in(heading, _unguarded(cell))).lower() for heading, cell in filled)
    status = max(filter(None, statuses), key=standing, default="new")
    lead = Lead(
        name=as_line(first(Field.NAME) or f"{first(Field.FIRST_NAME)} {first(Field.LAST_NAME)}"),
        email=next(filter(None, map(_first_address, cells_of(Field.EMAIL))), None),
        company=as_line(first(Field.COMPANY)),
        status=status,
        has_unknown_status=standing(status) is Standing.UNKNOWN,
        follow_up=as_day(first(Field.FOLLOW_UP), day_first=day_first),
        notes=as_notes("\n".join(cells_of(Field.NOTES))),
    )
    if lead.name or lead.email or lead.company:
        return lead
    if lead.notes or lead.follow_up or cells_of(Field.STATUS):
        raise DraftdError("it names nobody", remedy="give it a name, or remove it")
    return None


def _first_address(cell: str) -> str | None:
    pieces = _BETWEEN_ADDRESSES.split(cell[:1_000])
    return as_email(next((each for each in pieces if "@" in each), cell))


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _headings_in(cells: Sequence[str]) -> int:
    return len(set(filter(None, map(field_of, set(cells)))))
