"""What a lead's status means for outreach, in the spellings that people and CRMs use."""

import re
from enum import IntEnum, auto

UNCLEAR = "unclear"
"""The first word of the status that an import gives for a cell which may be an opt-out."""


class Standing(IntEnum):
    """How firmly a status rules out mail, in rising order."""

    OPEN = auto()
    UNKNOWN = auto()
    CLOSED = auto()
    """A status with no follow-ups, though the owner's assistant may still write."""
    STOPPED = auto()


_PATTERNS = {
    Standing.STOPPED: re.compile(
        r"\b(?:stop(?:ped)?|(?:hard ?)?bounce[ds]?|unsub\w*|opt(?:ed)? ?out|dn[ce]|suppress\w*"
        r"|(?:do ?not|don t|dont|never|no) (?:contact|e ?mail|mail|follow ?up)$|no interest"
        r"|(?:not |un)interested|(?:black|block) ?list\w*|cleaned|complained"
        r"|abgemeldet|désabonnée?)\b"
    ),
    Standing.CLOSED: re.compile(
        r"\b(?:won|lost|closed\w*|^(?:paying |existing )?customer$|(?<!not )converted|dead"
        r"|(?:dis|un|not )qualified|archived)\b"
    ),
}
# A status is open only if all of its words are, as in "Working - Contacted".
_OPEN = re.compile(
    r"(?:(?:new|open|working|(?:not |un)?contacted|(?:pre )?qualif(?:ied|ying|ication)|in|progress"
    r"|attempt(?:ed|ing)|to|contact|made|connected|nurtur(?:e|ing)|prospect(?:ing)?|lead|marketing|sales"
    r"|[ms]ql|opportunity|deal|interested|hot|warm|cold|active|engaged|pending|trial|demo|meeting"
    r"|scheduled|booked|discovery|proposal|quote|sent|negotiati(?:on|ons|ng)|started|follow ?up"
    r"|replied|subscribe[dr]|\d+) ?)*+"
)


def standing_of(status: str) -> Standing:
    if (words := _words(status)).startswith(UNCLEAR):
        return Standing.UNKNOWN
    ruled_out = (standing for standing, pattern in _PATTERNS.items() if pattern.search(words))
    return next(ruled_out, Standing.OPEN if _OPEN.fullmatch(words) else Standing.UNKNOWN)


def is_only_a_stop(text: str) -> bool:
    """Tell whether a text is such a status as a whole, as "DNC" is and "Bus Stop Cafe" is not."""
    return _PATTERNS[Standing.STOPPED].fullmatch(_words(text)) is not None


def _words(status: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", status.lower()))
