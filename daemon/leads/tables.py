"""Leads as rows: from CSV as people really save it or from a SQLite tracker, and back to CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from draftd.daemon.leads.book import as_record
from draftd.daemon.leads.columns import Field, field_of, status_in
from draftd.daemon.leads.statuses import Standing, standing_of
from draftd.daemon.leads.values import as_day, as_email, as_line, as_notes
from draftd.errors import DraftdError
from draftd.providers.decoding import decode
from draftd.state.leads import Lead

MAX_LEADS = 50_000
_MAX_ROWS = 1_100_000  # a spreadsheet can save all of its 1,048,576, however empty
_MAX_LINE_CHARACTERS = 100_000
_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]++(?:\r\n|\r|\n)?|\r\n|\r|\n")
_FILLED = re.compile(r"[^\W_]")
_BETWEEN_ADDRESSES = re.compile(r"(?<=[\w>])\s*(?::::|[,;|\n])\s*(?=[^@]*@)")
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|[\t\r]")
_ONLY_ONCE = (Field.NAME, Field.FIRST_NAME, Field.LAST_NAME, Field.FOLLOW_UP)

Row = tuple[int, Sequence[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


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
    """Yield the rows, split by the separator that gives an early row the most known headings."""
    text = decode(data)
    if "\0" in text:
        raise DraftdError("That is neither CSV nor SQLite", remedy="save it as CSV")
    early = list(islice(_lines(text), _TITLE_ROWS))

    def headings_by(separator: str) -> int:
        return max((len(_fields_in(line.split(separator))) for line in early), default=0)

    csv.field_size_limit(len(text) + 1)
    # Without strict, a quote that is never closed would swallow the rows below it.
    reader = csv.reader(
        _lines(text),
        delimiter=max(_SEPARATORS, key=headings_by),
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise DraftdError(
            f"Row {number + 1} has a quote mark that is not closed, or text after one",
            remedy='correct it, and write a " inside a cell as ""',
        ) from None


def leads_in(
    rows: Iterable[Row], *, day_first: bool | None, open_statuses: Collection[str] = ()
) -> Imported:
    """Read the leads. `open_statuses` are the owner's own that may be followed up."""
    top = list(islice(rest := iter(rows), _TITLE_ROWS))
    at = max(range(len(top)), key=lambda n: len(_fields_in(top[n][1])), default=0)
    header = top[at][1] if top else []
    _check(list(map(field_of, header)))
    leads, nameless = [], []
    for number, cells in _filled_rows(chain(top[at + 1 :], rest), header):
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


def _lines(text: str) -> Iterator[str]:
    """Yield the lines lazily, so that a file past a limit is refused before it fills the memory."""
    for number, line in enumerate(_LINE.finditer(text), 1):
        if number > _MAX_ROWS:
            raise DraftdError(f"There are more than {_MAX_ROWS:,} lines", remedy="split the file")
        if line.end() - line.start() > _MAX_LINE_CHARACTERS:
            raise DraftdError(
                f"Line {number} has more than {_MAX_LINE_CHARACTERS:,} characters",
                remedy="save the file as CSV, with one lead to a row",
            )
        yield line[0]


def _check(fields: list[Field | None]) -> None:
    if {Field.NAME, Field.FIRST_NAME, Field.EMAIL}.isdisjoint(fields):
        raise DraftdError(
            "No header row with a name or an email column was found",
            remedy="head the columns name, email, company, status, follow_up and notes",
        )
    if twice := next((field for field in _ONLY_ONCE if fields.count(field) > 1), None):
        raise DraftdError(f"Two columns are headed as {twice}", remedy="rename or remove one")


def _filled_rows(rows: Iterable[Row], header: Sequence[str]) -> list[Row]:
    """Leave out the empty rows, and the header where files were joined."""
    heading = "".join(header).casefold()
    texts = ((row, "".join(row[1])) for row in rows)
    filled = (row for row, text in texts if _FILLED.search(text) and text.casefold() != heading)
    if len(body := list(islice(filled, MAX_LEADS + 1))) > MAX_LEADS:
        raise DraftdError(f"There are more than {MAX_LEADS:,} leads", remedy="split the file")
    return body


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


def _fields_in(cells: Sequence[str]) -> set[Field]:
    return set(filter(None, map(field_of, set(cells))))
