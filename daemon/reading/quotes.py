"""Separates a mail's new words from quoted mail and from the signature that an app adds.

In doubt a line is kept: an old line costs a few tokens, and a lost one may be the question.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from draftd.daemon.reading.citations import QuoteHeader, citation_at, lines_of, next_filled
from draftd.printable import paragraphs
from draftd.providers.salutations import GREETING

_QUOTED = re.compile(r">(?!=|From )")  # ">From " is how an mbox escapes a line
_FENCE = "```"
_POINTS_BELOW = re.compile(
    r"\b(?:answers?|answered|comments?|repl(?:y|ies|ied)|responses?|questions|notes)"
    r" (?:are |is )?(?:below|in-?line|in (?:red|blue|green|yellow|bold|caps))\b"
    r"|\bsee (?:in-?line|below)\b",
    re.I,
)
_INTRODUCES_AN_EXAMPLE = re.compile(
    r"\b(?:this|following|error|message|says|shows|get|got|see):$", re.I
)

# The delimiter of RFC 3676, section 4.3, whose trailing space seldom survives; or a list's footer.
_DELIMITER = re.compile(r" ?--\n|_{2,}+\n\S++ mailing list\b")
_GROUP_FOOTERS = (
    "You received this message because you are subscribed to the Google Group",
    "To unsubscribe from this group and stop receiving emails",
)
_ONLY_A_GREETING = re.compile(rf"\s*+{GREETING}(?: \w+)?[,!]?\s*+", re.I)
_MAX_SIGNATURE_LINES = 15
_POSTSCRIPT = re.compile(r"\s*+(?:P\.? ?){1,3}S\b", re.I)
_SENTENCE = re.compile(
    r"\?(?:\s|$)|[？。]"
    r"|\b(?:I|[Mm]y|[Ww]e|[Pp]lease|[Ee]rror)\s"
    r"|(?<!\S)(?:[a-z]++ ){3}"
    r"|(?<!\S)[a-z]++ \w++[.!]$"
)
_APP_FOOTER = re.compile(
    r"(?:Sent (?:from|with|via)|Get|Envoyé (?:de|depuis|à partir de)|Von meinem|Skickat från"
    r"|Gesendet (?:von|mit)|Enviado (?:desde|do|de)|Inviato da|Ver(?:zonden|stuurd) (?:vanaf|met))"
    r" (?:(?:my|mon|mi|meu|mijn|min) )?(?:[A-Z][\w&-]* ){0,3}"
    r"(?:iPhone|iPad|Android|BlackBerry|Galaxy|Outlook|Gmail|Mail|(?:smart)?phone|[A-Z]\w+(?=<))"
    r"(?: (?:for|pour|für|para|per|voor) \w+(?: \d+)?| gesendet| device| secure email)?"
    r"\.?(?: ?<http\S*>)?"
)


def new_words(text: str) -> str:
    runs, _ = _split(lines_of(text))
    return paragraphs([line for run in runs for line in (*without_signature(run), "")]).strip()


def quoted_words(text: str) -> str:
    """Return what the text quotes, without what that quotes in turn."""
    _, quoted = _split(lines_of(text))
    end = next((n for n in range(len(quoted)) if _begins_a_mail(quoted, n)), len(quoted))
    return paragraphs([line for line in quoted[:end] if not _QUOTED.match(line)]).strip()


def without_added_text(text: str, openings: Iterable[str]) -> str:
    """Remove each stretch that starts with one of `openings`, to the end of its paragraph."""
    for words in filter(None, map(str.split, openings)):
        stretch = r"\s+".join(map(re.escape, words)) + r"(?s:.*?)(?=\n\s*\n|\Z)"
        text = re.sub(stretch, "", text, count=1)
    return paragraphs(text.split("\n")).strip()


def _split(lines: list[str]) -> tuple[list[list[str]], list[str]]:
    """Return the writer's own lines, as a run for each stretch between quotes, and those quoted."""
    code = _fenced(lines)
    runs: list[list[str]] = [[]]
    quoted: list[str] = []
    number = 0
    while number < len(lines):
        line = lines[number]
        citation = None if number in code or _QUOTED.match(line) else citation_at(lines, number)
        if number not in code and _QUOTED.match(line) and not _introduces_an_example(runs[-1]):
            runs.append([])
            quoted.append(line[1:].removeprefix(" "))
        elif citation and _has_marked_quote(lines, citation):
            number = citation.end - 1
        elif citation and citation.is_certain:
            # Nothing marks where this quote ends, so new words inside it cannot be told apart.
            above = "\n".join(line for run in runs for line in run)
            if not above.strip() or _POINTS_BELOW.search(above):
                runs.append(lines[number:])
            else:
                quoted += lines[citation.end :]
            break
        else:
            runs[-1].append(line)
        number += 1
    return [run for run in runs if run], quoted


def _begins_a_mail(quoted: list[str], number: int) -> bool:
    """Tell whether a still earlier mail begins here, with nothing to mark where it ends."""
    citation = citation_at(quoted, number) if number else None
    return bool(citation and citation.is_certain and not _has_marked_quote(quoted, citation))


def _introduces_an_example(run: list[str]) -> bool:
    """Tell whether the writer sets something off as a quote, as after "I get this error:"."""
    last = next((line for line in reversed(run[-20:]) if line.strip()), "")
    return bool(_INTRODUCES_AN_EXAMPLE.search(last) or (last.startswith(">") and last == run[-1]))


def _has_marked_quote(lines: list[str], citation: QuoteHeader) -> bool:
    below = next_filled(lines, citation.end)
    return below < len(lines) and bool(_QUOTED.match(lines[below]))


def _fenced(lines: list[str]) -> set[int]:
    """Return the numbers of the lines inside closed code fences."""
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith(_FENCE)]
    pairs = zip(fences[::2], fences[1::2], strict=False)
    return {number for first, last in pairs for number in range(first, last)}


def without_signature(lines: list[str]) -> list[str]:
    """Remove a closing signature or "Sent from my phone".

    A postscript stays. So does a typed sign-off: it is short, and says what the writer likes to be
    called.
    """
    lines = list(takewhile(lambda line: not line.startswith(_GROUP_FOOTERS), lines))
    end = next((n for n, line in enumerate(lines) if _POSTSCRIPT.match(line)), len(lines))
    words, postscript = lines[:end], lines[end:]
    return [*_without_app_footer(_above_delimiter(words)), *_above_delimiter(postscript)]


def _above_delimiter(lines: list[str]) -> list[str]:
    delimiters = [
        n for n in range(len(lines)) if _DELIMITER.match("\n".join([*lines[n : n + 2], ""]))
    ]
    if not delimiters or _ONLY_A_GREETING.fullmatch("\n".join(lines[: delimiters[-1]])):
        return lines
    below = [line for line in lines[delimiters[-1] + 1 :] if line.strip()]
    # People also type two dashes between their thoughts, or write on below their signature.
    if len(below) > _MAX_SIGNATURE_LINES or any(_SENTENCE.search(line) for line in below):
        return lines
    return [*lines[: delimiters[-1]], ""]


def _without_app_footer(lines: list[str]) -> list[str]:
    last = max((number for number, line in enumerate(lines) if line.strip()), default=None)
    return (
        lines[:last] if last is not None and _APP_FOOTER.fullmatch(lines[last].strip()) else lines
    )
