"""Takes off what a mail app adds below the writer's words.

A typed sign-off stays: it is short, and says what the writer likes to be called.
"""

import re
from itertools import takewhile

# The delimiter of RFC 3676, section 4.3, whose trailing space seldom survives; or a list's footer.
_DELIMITER = re.compile(r" ?--\n|_{2,}+\n\S++ mailing list\b")
_GROUP_FOOTERS = (
    "You received this message because you are subscribed to the Google Group",
    "To unsubscribe from this group and stop receiving emails",
)
_ONLY_A_GREETING = re.compile(r"\s*+(?:hi|hello|hey|dear)(?: \w+)?[,!]?\s*+", re.I)
_MAX_SIGNATURE_LINES = 15
_POSTSCRIPT = re.compile(r"\s*+(?:P\.? ?){1,3}S\b", re.I)
_SENTENCE = re.compile(
    r"\?(?:\s|$)|[？。]"
    r"|\b(?:I|[Mm]y|[Ww]e|[Pp]lease|[Ee]rror)\s"
    r"|(?<!\S)(?:[a-z]++ ){3}"
    r"|(?<!\S)[a-z]++ \w++[.!]$"
)
_ADVERT = re.compile(
    r"(?:Sent (?:from|with|via)|Get|Envoyé (?:de|depuis|à partir de)|Von meinem|Skickat från"
    r"|Gesendet (?:von|mit)|Enviado (?:desde|do|de)|Inviato da|Ver(?:zonden|stuurd) (?:vanaf|met))"
    r" (?:(?:my|mon|mi|meu|mijn|min) )?(?:[A-Z][\w&-]* ){0,3}"
    r"(?:iPhone|iPad|Android|BlackBerry|Galaxy|Outlook|Gmail|Mail|(?:smart)?phone|[A-Z]\w+(?=<))"
    r"(?: (?:for|pour|für|para|per|voor) \w+(?: \d+)?| gesendet| device| secure email)?"
    r"\.?(?: ?<http\S*>)?"
)


def without_signature(lines: list[str]) -> list[str]:
    """The lines without a closing signature or "Sent from my phone". A postscript stays."""
    lines = list(takewhile(lambda line: not line.startswith(_GROUP_FOOTERS), lines))
    end = next((n for n, line in enumerate(lines) if _POSTSCRIPT.match(line)), len(lines))
    words, postscript = lines[:end], lines[end:]
    return [*_without_advert(_above_delimiter(words)), *_above_delimiter(postscript)]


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


def _without_advert(lines: list[str]) -> list[str]:
    last = max((number for number, line in enumerate(lines) if line.strip()), default=None)
    return lines[:last] if last is not None and _ADVERT.fullmatch(lines[last].strip()) else lines
