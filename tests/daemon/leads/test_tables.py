import csv
import io
import json
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.leads.statuses import Standing, standing_of
from draftd.daemon.leads.tables import as_csv, csv_rows, leads_in
from draftd.daemon.leads.values import as_day, as_line, as_note
from draftd.errors import DraftdError
from draftd.state.leads import Lead, Note

CLEAN = """name,email,company,status,follow_up,notes
Zoë Berg,zoe@deli.example,"Berg, Son & Co",contacted,2027-01-25,Asked about exports
Lou Reed,,Kiosk,new,,
"""


def read(text, encoding="utf-8", day_first=None):
    return leads_in(csv_rows(text.encode(encoding)), day_first=day_first).leads


def separated(separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


def listed(office):
    return [
        json.loads(line) for line in office.command("leads", "list", "--json").stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((separated(each), "utf-8") for each in ";\t|"),
        *((CLEAN, each) for each in ("utf-8-sig", "utf-16", "cp1252")),
        ("sep=;\n" + separated(";"), "utf-8"),
        ("Leads, by name\nExported today,,,\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", ",,\n").replace(",", " , ", 5), "utf-8"),
        (CLEAN + CLEAN.splitlines()[0], "utf-8"),
        (
            CLEAN.replace("name,email", "Full Name,E-MAIL").replace("follow_up", "Follow-Up Date"),
            "utf-8",
        ),
        (
            CLEAN.replace("zoe@deli.example", "Zoë <ZOE@Deli.example>").replace(
                "contacted", "Contacted"
            ),
            "utf-8",
        ),
        *(
            (CLEAN.replace("2027-01-25", each), "utf-8")
            for each in (
                "25.01.2027",
                "1/25/27",
                "25/01/2027 09:00",
                "25 JAN 2027",
                '"January 25th, 2027"',
                "2027/1/25",
                "46412",
                "2027-01-25T00:00:00Z",
            )
        ),
    ],
)
def test_it_imports_alike_however_it_was_saved(text, encoding):
    assert read(text, encoding) == read(CLEAN)
    assert read(CLEAN)[0] == Lead(
        name="Zoë Berg",
        email="zoe@deli.example",
        company="Berg, Son & Co",
        status="contacted",
        follow_up=date(2027, 1, 25),
        notes=(Note("Asked about exports"),),
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("2027-01-25", "03/04/2027", 'Row 2: "03/04/2027" is ambiguous.*--day-first'),
        ("2027-01-25", "March 4", "Row 2: .* not a whole date"),
        ("2027-01-25", "31.02.2027", "Row 2: .* not a whole date"),
        ("zoe@deli.example", "zoe at deli", "Row 2: .* not one email address"),
        ("about exports", "about exports, and more", "Row 2: it has more cells"),
        ("Lou Reed", '"Lou Reed', "Row 3 has a quote mark"),
        ("Lou Reed,,Kiosk", ",,", "Row 3: it names nobody"),
        ("name,email", "who,where", "No header row"),
        ("status", "Full name", "Two columns are headed as name"),
    ],
)
def test_what_is_unclear_is_named_with_its_row(old, new, words):
    with pytest.raises(DraftdError, match=words):
        read(CLEAN.replace(old, new))


def test_each_column_of_notes_is_kept_and_a_row_of_signs_is_no_lead():
    rows = csv_rows(b"```\nname,notes,comments\nAda,One,Two\n```\n")
    (lead,) = leads_in(rows, day_first=None).leads
    assert [note.text for note in lead.notes] == ["One", "Two"]


def test_the_order_of_day_and_month_can_be_given():
    days = [as_day("03/04/2027", day_first=each) for each in (True, False)]
    assert days == [date(2027, 4, 3), date(2027, 3, 4)]


TEXT = st.text(st.sampled_from("=+-@' \t\"a,;\n1＝"), max_size=8)


@given(TEXT, TEXT, TEXT, st.booleans())
def test_an_export_has_no_formula_and_imports_as_it_was(name, company, note, is_theirs):
    notes = (as_note(note, date(2027, 1, 4) if is_theirs else None, is_theirs=is_theirs),)
    lead = Lead(name=as_line(name), company=as_line(company), email="+a@b.example")
    lead = replace(lead, notes=notes if notes[0].text else ())
    text = as_csv([lead])
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert not any(cell.strip().startswith(tuple("=+-@＝")) for cell in cells)
    assert read(text) == [lead]


def test_importing_twice_adds_nothing_and_a_failed_import_changes_nothing(office):
    (file := office.folder / "leads.csv").write_text(CLEAN, "utf-8")
    assert office.command("leads", "import", file).stdout == "2 added, 0 known already.\n"
    office.command("leads", "update", 1, "--follow-up", "none", "--status", "Won")
    office.command("leads", "update", 2, "--email", "lou@kiosk.example")
    before = listed(office)
    assert office.command("leads", "import", file).stdout == "0 added, 2 known already.\n"
    file.write_text(f"{CLEAN}Ada,ada@shop.example,,,,\nMax,,,,01/02/2027,\n", "utf-8")
    failed = office.command("leads", "import", file)
    assert (failed.returncode, failed.stderr[:28]) == (1, "Nothing was imported. Row 5:")
    assert listed(office) == before


@pytest.mark.parametrize("email", ["", "email"])
def test_a_sqlite_tracker_is_read_with_its_log_and_left_unchanged(office, email):
    (folder := office.folder / "tracker").mkdir()
    with closing(sqlite3.connect(folder / "crm.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(
            f"CREATE TABLE leads (id, name, company, status, follow_up, notes, {email or 'age'})"
        )
        row = (
            "7, 'Lou Reed', NULL, 'New', '2020-01-25 10:00:00', 'Wants an API', 'lou@kiosk.example'"
        )
        db.execute(f"INSERT INTO leads VALUES ({row})")
        before = {file: file.read_bytes() for file in folder.iterdir()}
        for _ in range(2):
            assert office.command("leads", "import", folder / "crm.db").returncode == 0
        assert {file: file.read_bytes() for file in folder.iterdir()} == before
    expected = {"id": 1, "name": "Lou Reed", "email": "lou@kiosk.example" if email else None}
    expected |= {"company": "", "status": "new", "follow_up": "2020-01-25", "notes": "Wants an API"}
    assert json.loads(office.command("leads", "due", "--json").stdout) == expected


@pytest.mark.parametrize("typed", [f"10:{'1' * 40}", f"2027-01-31{' ,' * 200}"], ids=len)
def test_a_date_without_end_is_no_date(typed):
    with pytest.raises(DraftdError, match="not a whole date"):
        as_day(typed)


@pytest.mark.parametrize(
    ("heading", "no", "yes"),
    [
        ("HasOptedOutOfEmail", "true", "false"),
        ("Unsubscribed from all email", "2026-03-01", ""),
        ("Do not email", "X", "-"),
        ("Accepts Email Marketing", "no", "yes"),
        ("Person - Marketing status", "Unsubscribed", "Subscribed"),
        ("Labels", "* myContacts ::: DNC", "Bus Stop"),
        ("Ne pas contacter", "Oui", "Non"),
        ("Opt-out", "Ja", "Nee"),
        ("Status", "Closed: Do Not Contact", "Open - Not Contacted"),
    ],
)
def test_an_opt_out_counts_in_whichever_column_it_stands(heading, no, yes):
    rows = f"Email,Stage,Do Not Call,{heading}\n"
    rows += f"a@x.example,Working,1,{no}\nb@x.example,Working,1,{yes}\n"
    assert [standing_of(each.status) for each in read(rows)] == [Standing.STOPPED, Standing.OPEN]


@pytest.mark.parametrize(
    ("standing", "statuses"),
    [
        (
            Standing.OPEN,
            "New|Working - Contacted|QUALIFIED|in_progress|Attempted to contact|2. Demo",
        ),
        (Standing.UNKNOWN, "Bad timing|Parked|Not a fit|Verloren|No response"),
        (Standing.CLOSED, "Closed - Lost|closedwon|Unqualified|Customer|Closed - Not Converted"),
        (Standing.STOPPED, "Unsubscribe|opt-out|Don't email|Hard bounce|Not Interested"),
    ],
)
def test_a_status_is_open_only_if_it_is_known_to_be(standing, statuses):
    assert {standing_of(each) for each in statuses.split("|")} == {standing}


def test_an_unknown_status_is_not_due_until_the_owner_says_so(office):
    (file := office.folder / "crm.csv").write_text(
        "Email,Status,Follow up\na@x.example,Parked,2020-01-01\n"
    )
    office.command("leads", "add", "Own", "--status", "parked", "--follow-up", "today")
    assert '"parked" (1)' in office.command("leads", "import", file).stdout
    assert len(office.command("leads", "due", "--json").stdout.splitlines()) == 1
    office.command("leads", "import", file, "--open", "Parked")
    assert len(office.command("leads", "due", "--json").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    "export",
    [
        "Name,Given Name,E-mail 1 - Type,E-mail 1 - Value,E-mail 2 - Value,"
        "Organization 1 - Name,Phone\n"
        "Ada Oh,Ada,Work,ada@x.example ::: a@y.example,b@y.example,Deli,\n,,,,,,555 0100\n",
        "Person - Name,Person - Email - Work,Person - Email - Home,"
        "Organization - Name,Deal - Status\n"
        'Ada Oh,,"ada@x.example, a@y.example",Deli,Open\n',
        'Name,Email,Company\nAda Oh,"Oh, Ada <ada@x.example>",Deli\n',
    ],
)
def test_an_export_with_several_addresses_gives_the_first(export):
    assert [(x.name, x.email, x.company) for x in read(export)] == [
        ("Ada Oh", "ada@x.example", "Deli")
    ]


@pytest.mark.parametrize(
    ("row", "limit"), [("a\n", "50,000 leads"), ("\n", "lines"), (",", "characters")]
)
def test_a_file_past_a_limit_is_refused_before_it_fills_the_memory(row, limit):
    data = b"name\n" + row.encode() * 2_000_000
    tracemalloc.start()
    with pytest.raises(DraftdError, match=limit):
        leads_in(csv_rows(data), day_first=None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30_000_000


@pytest.mark.parametrize(
    ("heading", "doubtful", "plain"),
    [
        ("Do not allow Emails", "Do Not Allow", "Allow"),
        ("Marketing status", "No consent", "Subscribed"),
        ("Email Marketing Consent", "Withdrawn", "Yes"),
        ("Statut", "Perdu", ""),
        ("Employer", "DNC", "Acme"),
    ],
)
def test_what_may_be_an_opt_out_is_neither_due_nor_stopped(heading, doubtful, plain):
    rows = f"Personne - E-mail - Travail,Unsubscribe Token,{heading}\n"
    rows += f"a@x.example,a1,{doubtful}\nb@x.example,b2,{plain}\n"
    assert [standing_of(each.status) for each in read(rows)] == [Standing.UNKNOWN, Standing.OPEN]
