"""Turns a CSV of questions and answers into HTML, with a section for each row."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from html import escape

from bs4 import BeautifulSoup

from draftd.providers.evidence.docs.converted import Converted
from draftd.providers.evidence.docs.markdown import text_to_html
from draftd.providers.evidence.docs.published import reason_to_skip_settings
from draftd.providers.rows import header_and_body, separated_rows

# Of two columns that fit, the earlier name wins.
_QUESTIONS = (
    "question",
    "frage",
    "pregunta",
    "pergunta",
    "domanda",
    "vraag",
    "q",
    "title",
    "titel",
)
ANSWERS = (
    *("answer", "antwort", "réponse", "respuesta", "resposta", "risposta", "antwoord"),
    *("a", "body"),
)
_PERSON = re.compile(r"(?:customer|contact)?(?:e?mail(?:address)?|phone|telefon)|customer(?:name)?")
_STATUS = re.compile(r".*status|stat(?:e|ut|o)|estado|visibility|audience|access|sichtbarkeit")
_PUBLIC = re.compile(
    r"|publi(?:shed|c|é|cado)|live|approved|done|final|ready|active?|ok|complete|online|external"
    r"|customer|everyone|all|(?:ver)?öffentlicht?|freigegeben|fertig|aktiv"
)
_SHOWS = re.compile(r"(?:is)?(?:publish(?:ed)?|public|approved|live|(?:ver)?öffentlicht?)")
_HIDES = re.compile(r"(?:is)?(?:draft|intern(?:al)?|private?|hidden|confidential|entwurf)(?:only)?")
_YES = re.compile(r"1|true|y(?:es)?|x|ja|wahr|oui|s[ií]|checked|[✓✔✅]")
_HTML = re.compile(r"</(?:p|div|li|a|b|strong|em|span)>|<br ?/?>", re.I)


def questions_to_html(data: bytes) -> Converted:
    header, rows = header_and_body(separated_rows(data, _headings_in), _headings_in)
    names = list(map(bare_name, header))
    question, answer = _column(names, _QUESTIONS), _column(names, ANSWERS)
    if question is None or answer is None:
        raise ValueError("it is no table of questions and answers; head two columns as such")
    if person := next(filter(_PERSON.fullmatch, names), None):
        raise ValueError(f'it seems to list people; remove the column "{person}" if it does not')
    sections, omissions = [], []
    for number, found in rows:
        cells = [*found, *[""] * (len(header) - len(found))]
        if reason := _reason_to_skip(header, cells, cells[question], cells[answer]):
            omissions.append(f"only row {number}, since {reason}")
        else:
            heading = f'<h2 id="row-{number}">{escape(cells[question])}</h2>'
            sections.append(heading + _answer_to_html(cells[answer]))
    return Converted("".join(sections), omissions=omissions)


def bare_name(text: str) -> str:
    """Return a word without its case, punctuation, brackets and plural."""
    bare = re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", text[:80])).lower()
    return re.sub(r"(?<=question|customer)s$|(?<=answer)s$|(?<=frage)n$|(?<=antwort)en$", "", bare)


def _column(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    name = next((each for each in wanted if each in names), None)
    return names.index(name) if name else None


def _headings_in(cells: Sequence[str]) -> int:
    names = list(map(bare_name, cells))
    return sum(_column(names, each) is not None for each in (_QUESTIONS, ANSWERS))


def _reason_to_skip(header: Sequence[str], cells: Sequence[str], *needed: str) -> str | None:
    if "".join(cells[len(header) :]).strip():
        return "it has more cells than the header; put a cell that holds the separator in quotes"
    if not all(map(str.strip, needed)):
        return "it lacks a question or an answer"
    return reason_to_skip_record(zip(header, cells, strict=False))


def reason_to_skip_record(fields: Iterable[tuple[str, str]]) -> str | None:
    """Return why a row is not for customers. A status that is not known to be public counts."""
    for heading, cell in fields:
        name, is_yes = bare_name(heading), _YES.fullmatch(cell.strip().lower())
        if (
            (_STATUS.fullmatch(name) and not _PUBLIC.fullmatch(bare_name(cell.replace("(", ""))))
            or (_SHOWS.fullmatch(name) and not is_yes)
            or (_HIDES.fullmatch(name) and is_yes)
            or (name == "tags" and reason_to_skip_settings({name: cell}))
        ):
            return f'it has "{heading.strip()}: {cell.strip()[:60]}"'
    return None


def _answer_to_html(cell: str) -> str:
    """Read a help centre's HTML, or else text. No open tag or heading reaches beyond the row."""
    if _HTML.search(cell):
        html = str(BeautifulSoup(f"<div>{cell}</div>", "html.parser"))
    else:
        html = text_to_html(cell.strip())
    return re.sub(r"(?<=[</])h[12]\b(?=[ >])", "h3", html)
