"""PDF, Word, reStructuredText, tables of questions, and Notion's exports."""

import io
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from draftd.providers.evidence.docs.files import NOT_LISTED, DocsRoot
from draftd.providers.evidence.docs.index import to_passage

ID = "0123456789abcdef" * 2
FAQ = """Question,Answer,Status,Internal notes
Can I pay by invoice?,"Yes, from €90.",Published,SECRET
Is there an API?,SECRET,Draft,
Is there an app?,SECRET,Needs review,
Can I export?,Use <your name>.csv.,,
"""


def read(shelf, name, content=None):
    """Return the passages as (where, title, text), and the reasons for what was left out."""
    path = shelf.folder / name
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    docs = shelf.open(DocsRoot(path))
    passages = map(to_passage, docs.index().all_within(10**6))
    found = [(each.where, each.title, each.text) for each in passages]
    assert "SECRET" not in str(found)
    return found, " | ".join(each.reason for each in docs.left_out())


def zipped(members):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def pdf(*pages, footer="Kettle handbook", **options):
    canvas = Canvas(file := io.BytesIO(), **options)
    for number, lines in enumerate(pages, 1):
        if lines:
            canvas.drawString(72, 30, f"{footer} | {number}")
        for row, line in enumerate(lines):
            canvas.drawString(72, 700 - 14 * row - 20 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_folders_documents_are_read_only_once_they_are_listed(shelf):
    (shelf.folder / "terms.pdf").write_bytes(pdf(["We open at nine."]))
    shelf.write("faq.csv", FAQ)
    shelf.write("old.doc", "")
    shelf.write("clients/more.pdf", "")
    found, reasons = read(shelf, "")
    assert (found, reasons.count(NOT_LISTED)) == ([], 3)
    assert "save it as .docx" in reasons
    found, reasons = read(shelf, "*.pdf")
    assert ([where for where, _, _ in found], reasons) == (["docs/terms.pdf#page=1"], "")


def test_no_library_is_imported_for_markdown(shelf):
    code = (
        "import sys, draftd.providers.evidence.docs.export, draftd.daemon.leads.tables;"
        "assert not {'pypdf', 'mammoth', 'docutils', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_pdf_keeps_its_headings_lists_tables_and_links(shelf):
    style = getSampleStyleSheet()
    long = "Refunds are paid within thirty days of the day on which you asked for one. " * 3
    SimpleDocTemplate(file := io.BytesIO()).build(
        [
            Paragraph("Handbook", style["Title"]),
            Paragraph("Refunds", style["Heading2"]),
            Paragraph(long, style["BodyText"]),
            Paragraph('See <a href="https://kettle.example/t">the terms</a>.', style["BodyText"]),
            *(Paragraph(each, style["Bullet"], bulletText="•") for each in ("Card", "Invoice")),
            PageBreak(),
            Paragraph("Plans", style["Heading2"]),
            Table([["Plan", "Price", "Seats"], ["Solo", "$9", "1"], ["Team", "$29", "5"]], 90),
        ]
    )
    assert read(shelf, "a.pdf", file.getvalue())[0] == [
        (
            "a.pdf#page=1",
            "Handbook > Refunds",
            f"{long.strip()}\n\nSee the terms. (https://kettle.example/t)\n\n- Card\n- Invoice",
        ),
        (
            "a.pdf#page=2",
            "Handbook > Plans",
            "- Plan: Solo; Price: $9; Seats: 1\n- Plan: Team; Price: $29; Seats: 5",
        ),
    ]


def test_a_pdfs_lines_are_rejoined_without_its_footers(shelf):
    first = ["A self-service plan can be can-", "celled, as is usual with self-", "service, at"]
    found, reasons = read(shelf, "a.pdf", pdf(first, ["any time."], ["We open at nine."], []))
    assert [(where, text) for where, _, text in found] == [
        (
            "a.pdf#page=1",
            "A self-service plan can be cancelled, as is usual with self-service, at any time.",
        ),
        ("a.pdf#page=3", "We open at nine."),
    ]
    assert reasons == "only page 4, since it holds no text"


def test_a_private_part_of_a_pdf_goes_on_over_the_page(shelf):
    pages = ["We open at nine.", "", "Internal use only."], ["SECRET."], ["SECRET too."]
    assert len(read(shelf, "a.pdf", pdf(*pages))[0]) == 1


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", lambda: pdf([]), "as a scan does"),
        ("a.pdf", lambda: pdf(["Hello."], encrypt="word"), "encrypted"),
        ("a.pdf", lambda: pdf(["Hello."])[:300], "damaged"),
        ("a.pdf", lambda: bytes(2_000_001), "larger than"),
        ("a.pdf", lambda: pdf(["One."], ["Two."], footer="Confidential"), "marked"),
        ("a.docx", lambda: b"Hello", "damaged"),
        ("a.docx", lambda: zipped({"a.xml": "<a/>"}), "damaged"),
        ("a.docx", lambda: zipped({"word/document.xml": bytes(21 * 10**6)}), "unpacks to more"),
        ("a.csv", lambda: "Name,Email\nAda,ada@shop.example", "no table of questions"),
        ("a.csv", lambda: "Email,Title,Body\nada@shop.example,Hi,Help", "list people"),
        ("a.csv", lambda: 'Q,A\nWhy?,"So', "Row 2 has a quote mark"),
        ("a.rst", lambda: ":status: draft\n\nFees\n====\n\nSECRET", "status: draft"),
        ("a.rst", lambda: "Fees.\n\n+---+\n| a |\n| b", "at line"),
        ("a.zip", lambda: b"Hello", "damaged"),
    ],
)
def test_a_file_that_cannot_be_told_is_left_out_with_its_reason(shelf, name, content, reason):
    found, reasons = read(shelf, name, content())
    assert not found
    assert reason in reasons


def test_word_tells_only_what_a_reader_sees(shelf):
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Refunds", 1)
    paragraph = document.add_paragraph("Refunds take ")
    for change, text in (("del", "<w:delText>SECRET</w:delText>"), ("ins", "<w:t>14 days.</w:t>")):
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{text}</w:r></w:{change}>"))
    paragraph.add_run("SECRET").font.hidden = True
    document.add_comment(paragraph.runs[0], "SECRET")
    (hidden := document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH)).font.hidden = True
    document.styles.add_style("Heir", WD_STYLE_TYPE.PARAGRAPH).base_style = hidden
    document.add_paragraph("SECRET", "Heir")
    document.add_paragraph("By card", "List Bullet")
    cells = (cell for row in document.add_table(2, 3).rows for cell in row.cells)
    for cell, text in zip(cells, ("Plan", "Price", "Seats", "Solo", "$9", "1"), strict=True):
        cell.text = text
    text = "Refunds take 14 days.\n\n- By card\n- Plan: Solo; Price: $9; Seats: 1"
    found, _ = read(shelf, "a.docx", saved(document))
    assert found == [("a.docx#refunds", "Handbook > Refunds", text)]
    document.sections[0].footer.paragraphs[0].text = "Kettle\tConfidential"
    assert read(shelf, "a.docx", saved(document)) == ([], 'it is marked "Confidential"')


def test_sphinx_markup_keeps_its_text_and_reads_no_other_file(shelf):
    other = shelf.write("other.txt", "SECRET")
    source = f""":orphan:

Guide
=====

.. SECRET
.. toctree::

   SECRET
.. include:: {other}
.. literalinclude:: {other}
.. raw:: html

   SECRET
.. csv-table::
   :file: {other}
.. only:: internal

   SECRET

.. _fees:

Late fees
---------

.. warning:: Business plan only.

See :ref:`fees`, :doc:`the plans <plans>` and :menuselection:`File --> Pay` in |release|.

.. versionadded:: 2.1
   It costs **$5**.

.. code-block:: sh
   :caption: Paying

   kettle pay --now

.. tab:: Yearly

   It is free [#]_.

.. [#] For now.
"""
    found, _ = read(shelf, "a.rst", source)
    assert [(title, text.split("\n\n")) for _, title, text in found] == [
        (
            "Guide > Late fees",
            [
                *("Warning", "Business plan only."),
                "See Late fees, the plans and File → Pay in […].",
                *("Added in version 2.1 It costs $5.", "    kettle pay --now"),
            ],
        ),
        (
            "Guide > Late fees > Yearly",
            ["Warning", "Business plan only.", "It is free (For now.)."],
        ),
    ]


@pytest.mark.parametrize(
    "content",
    [
        *(FAQ.encode(each) for each in ("utf-8-sig", "utf-16", "cp1252")),
        FAQ.replace(",", ";").replace("Yes;", "Yes,").replace("Question;Answer", "FRAGE;Antwort"),
        FAQ.replace(",", "\t").replace("Yes\t", "Yes,").replace("Question\tAnswer", "Q\tA"),
        "Our questions,,,\n\n"
        + FAQ.replace("Question,Answer", "Title,Body").replace("\n", "\n,,\n"),
    ],
)
def test_each_public_row_of_questions_is_a_passage(shelf, content):
    found, reasons = read(shelf, "faq.csv", content)
    assert [each[1:] for each in found] == [
        ("Faq > Can I pay by invoice?", "Yes, from €90."),
        ("Faq > Can I export?", "Use <your name>.csv."),
    ]
    assert "Status: Draft" in reasons


def test_a_notion_export_is_read_from_its_zip_file(shelf):
    properties = "<table class=properties><tr><th>Owner</th><td>SECRET</td></tr></table>"
    pages = {
        f"Help {ID}.md": "We open at nine.",
        f"Help/FAQ {ID}.csv": "Question,Answer\nWhy?,Because.",
        f"Help/FAQ {ID}_all.csv": "Question,Answer\nWhy?,Because.",
        f"Help/Fees {ID}.csv": "Question,Answer\nHow much?,It is $5.",
        f"Help/Fees/How {ID}.md": "# How much?\n\nAnswer: It is $5.\nOwner: SECRET\n\nPay by card.",
        f"Help/Fees/When {ID}.md": "# When?\n\nStatus: Draft\n\nSECRET",
        f"Help/Internal {ID}/Deals {ID}.md": "SECRET",
        f"Help/Plans {ID}.html": f"<article><header><h1>Plans</h1>{properties}</header>Two.",
    }
    found, _ = read(shelf, "a.zip", zipped({"Export-1-Part-1.zip": zipped(pages)}))
    assert sorted(each[1:] for each in found) == [
        ("FAQ > Why?", "Because."),
        ("Help", "We open at nine."),
        ("How much?", "It is $5.\n\nPay by card."),
        ("Plans", "Two."),
    ]
    outline = shelf.open(DocsRoot(shelf.folder / "a.zip")).outline().as_text(1_000)
    assert len(outline.splitlines()) == 4


def test_a_notion_database_is_not_read_twice(shelf):
    shelf.write(f"FAQ {ID}.csv", FAQ)
    shelf.write(f"FAQ {ID}_all.csv", FAQ)
    found, reasons = read(shelf, "*.csv")
    assert len(found) == 2
    assert "it repeats" in reasons
