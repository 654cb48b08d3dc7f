"""Reads what mail apps and gateways put around a subject."""

import re
from collections.abc import Iterable

from draftd.providers.salutations import FORWARD_PREFIX, REPLY_PREFIX

_TAG = r"\[[^\[\]]{1,60}\]|\{[^{}]{1,60}\}|\([^()]{1,60}\)|\*{1,5}[^*]{1,60}\*{1,5}"
_COLON = r"(?:\[\d+\]|\^\d+)? ?[:：]"
FORWARD = re.compile(rf"\s*(?:(?:{_TAG})\s*)*\[?{FORWARD_PREFIX}{_COLON}\s*", re.I)
_REPLY = re.compile(rf"\s*(?:(?:{_TAG})\s*)*\[?{REPLY_PREFIX}{_COLON}", re.I)
# A tag, or a word with a colon: the shape of "Re:" in every language.
_OPENER = re.compile(rf"(?:{_TAG}|[^\W\d]{{1,20}}{_COLON})[\s:-]*")
_CLOSING_TAG = re.compile(rf" ?(?:{_TAG})$")
_GATEWAY_WARNING = re.compile(
    r"\W*(?:(?:e[xs]tern\w*|ext|outside|spam\w*|junk|suspicious|suspect\w*|possible|probable"
    r"|phish\w*|caution|warning|unverified|untrusted|bulk|sender|e?mail|message|source"
    r"|外部\w*|외부\w*|внешн\w+)\W*+)++",
    re.I,
)


def is_a_reply(subject: str) -> bool:
    return _REPLY.match(subject) is not None


def topic(subject: str, earlier: Iterable[str] = ()) -> str:
    """Return a subject without its reply prefixes and a gateway's tags.

    With the conversation's `earlier` subjects, a prefix or tag in any language is known by
    not having been there before. A tag with a digit stays, since their help desk files by it.
    """
    subject, known = " ".join(subject.split()), {topic(each).casefold() for each in earlier} - {""}
    if (last := _CLOSING_TAG.search(subject)) and _GATEWAY_WARNING.fullmatch(last[0]):
        subject = subject[: last.start()]
    kept: list[str] = []
    while subject.casefold() not in known and (opener := _OPENER.match(subject)):
        is_tag, rest = not opener[0][0].isalpha(), subject[opener.end() :]
        if is_tag and any(map(str.isdigit, opener[0])) and not _GATEWAY_WARNING.match(opener[0]):
            kept.append(opener[0])
        elif not (
            is_a_reply(subject)
            or rest.casefold() in known
            or _is_a_warning(opener[0], is_tag=is_tag)
        ):
            break
        subject = rest
    return "".join([*kept, subject]).strip()


def _is_a_warning(opener: str, *, is_tag: bool) -> bool:
    """Recognise a gateway's warning. A customer may begin with "Warning:", but not in brackets."""
    if is_tag:
        is_shouted = opener.startswith("[") and opener.isupper()  # as in any language
        return is_shouted or _GATEWAY_WARNING.fullmatch(re.sub(r"\d", "", opener)) is not None
    return re.match(r"(?i)ext(?:ern\w*)?\b", opener) is not None
