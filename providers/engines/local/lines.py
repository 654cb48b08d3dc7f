"""The only words that the local engine adds to a draft. None is a fact or a promise."""

import re

CLOSING = "Hope that helps,"
FOLLOW_UP_CLOSING = "Best,"
FOLLOW_UP_QUESTIONS = ("Would it help to talk it through?", "Is this still on your list?")

_THANKS = "Thanks for writing. "
_NO_FIRST_NAME = re.compile(
    r"the|mrs?|ms|miss|dr|prof|info|admin|team|support|sales|office|billing|accounts?|contact"
    r"|hello|website|customer|inc|ltd|llc|gmbh|studio|agency",
    re.I,
)


def greeting(name: str) -> str:
    """Greet by first name where there plainly is one: "Jo Berg" or "Berg, Jo", not "Berg Ltd"."""
    family, _, given = name.partition(",")
    words = family.split()
    if len(words) == 1 and given:
        words = given.split()
    is_person = words and not any(map(_NO_FIRST_NAME.fullmatch, re.findall(r"\w+", name)))
    return f"Hi {words[0]}," if is_person and _is_plain_name(words[0]) else "Hi there,"


def lead_in(title: str, *, first: bool, thanks: bool = True) -> str:
    """Name the headings above a passage: they may be all that says which plan it is about."""
    if first:
        return f"{_THANKS * thanks}This part of our docs, “{title}”, may help:"
    return f"And “{title}” may help too:"


def is_lead_in(line: str, title: str) -> bool:
    first = lead_in(title, first=True)
    return line in (first, first.removeprefix(_THANKS), lead_in(title, first=False))


def more_at(url: str) -> str:
    return f"More here: {url}"


def _is_plain_name(word: str) -> bool:
    return 2 <= len(word) <= 20 and word.istitle() and re.sub("[-'’]", "", word).isalpha()
