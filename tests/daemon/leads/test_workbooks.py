import io
from datetime import date, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from draftd.daemon.leads.tables import csv_rows, leads_in, sheet_rows
from draftd.errors import DraftdError

HEADER = ["Name", "Email", "Company", "Follow up", "Opt out", "Notes"]
ROWS = [
    HEADER,
    ["Zoë Berg", "zoe@deli.example", 1871, date(2027, 3, 4), False, 4800.5],
    [],
    ["Lou Reed", None, "Kiosk", datetime(2027, 1, 2, 9, 30), True, "=1+1"],  # noqa: DTZ001
]
CSV = """Name,Email,Company,Follow up,Opt out,Notes
Zoë Berg,zoe@deli.example,1871,2027-03-04,FALSE,4800.5
Lou Reed,,Kiosk,2027-01-02,TRUE,
"""


def workbook(**sheets):
    (book := Workbook()).remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(data, sheet=None):
    return leads_in(sheet_rows(data, sheet)[0], day_first=None).leads


def test_a_workbook_gives_the_same_leads_as_csv():
    data = workbook(Empty=[], Sums=[["Total", 2]], Leads=[[], ["Our leads"], *ROWS], Hidden=ROWS)
    assert read(data) == leads_in(csv_rows(CSV.encode()), day_first=None).leads


def test_the_owner_chooses_between_two_sheets_of_people(office):
    (file := office.folder / "leads.xlsx").write_bytes(workbook(Leads=ROWS, Customers=ROWS[:2]))
    assert "--sheet" in office.command("leads", "import", file).stderr
    done = office.command("leads", "import", file, "--sheet", "leads")
    assert done.stdout.startswith("2 added")
    assert "Sheets left out: Customers." in done.stderr


def test_an_error_names_the_row_as_the_sheet_shows_it():
    with pytest.raises(DraftdError, match=r"Row 4: .#REF!"):
        read(workbook(Leads=[[], [], HEADER, ["Ada", "#REF!"]]))


def test_what_would_fill_the_memory_is_refused():
    with pytest.raises(DraftdError, match="spans more than"):
        read(workbook(Leads=[HEADER, *[[]] * 1_000, {"XFD": "far"}]))
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101 * 10**6))
    with pytest.raises(DraftdError, match="unpacks to more"):
        read(file.getvalue())


def test_one_long_text_in_many_cells_is_refused():
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 30_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>' * 4_000)
    with pytest.raises(DraftdError, match="MB of text"):
        read(file.getvalue())
