"""Spots a promise or a claimed action in English."""

import re

from draftd.prompts.promise import PromiseReading
from draftd.providers.days import day_meant
from draftd.providers.engines.engine import SentReplyFile
from draftd.providers.text import statements_of

# What is done for one customer. The docs may say that it is done as a rule, but not that it was.
_ACTION = r"""(?:check|look|refund|credit|cancell?|fix|resett?|unlock|extend|updat|chang|delet|remov
    |forward|escalat|pass|issu|sen[dt]|attach|appl[iy]|restor|waiv|approv|request|process|reactivat)"""
_DONE = rf"(?:{_ACTION}ed|reset|sent)"
_JUST = r"(?:just\ |now\ |already\ |also\ )?"
_COMMITMENT = re.compile(
    rf"""\b(?:
    (?:I|we|our\ (?:\w+\ )?team|someone|a\ colleague)
      (?: ['’]ll | \ will | \ shall | \ promise | \ guarantee
        | (?:['’]m|['’]re|\ am|\ are|\ is)\ (?:going\ to|working\ on|investigating|{_ACTION}ing)
        | (?:['’]ve|\ have|\ has)?\ {_JUST}{_DONE}
      )\b (?:\ \w+)?
    | (?:I\ can|let\ me)\ (?:{_ACTION}e?|find\ out)\b
    | (?<!if\ )(?<!once\ )(?<!when\ )(?<!after\ )(?<!until\ ) your\ (?:\w+\ ){{1,3}}
      (?P<passive> (?:(?:has|have)\ {_JUST}been|was|were|is\ being|will\ be)\ {_DONE}
        | is\ on\ its\ way | (?<=refund\ )will )\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_COMES_BACK = re.compile(
    r"\b(?:(?:I|we)(?:['’]ll| will|['’]m going to| am going to)|let me) (?:\w+ ){0,2}?"
    r"(?:(?P<answer>(?:get|come) back|check|look into|find out|let you know|investigate|ask)"
    r"|send|follow up|call|ring|e-?mail|write|update you|keep you posted|be in touch|have it)\b",
    re.IGNORECASE,
)
_WAITS_FOR_THEM = re.compile(r"\b(?:if you|once you|when you|and I)\b|\?", re.IGNORECASE)
_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|next week|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|in \w+ (?:days?|weeks?)|\d\d?(?:st|nd|rd|th)? (?-i:[A-Z][a-z]{2,8})|\d{4}-\d\d-\d\d)\b",
    re.IGNORECASE,
)


def promise_by_wording(sent: SentReplyFile) -> PromiseReading:
    """Find the last promise to come back. A reply without one keeps an earlier promise."""
    said = [
        each
        for each in statements_of(re.sub(r"(?<=[^\n,])\n(?=[^\n])", " ", sent.reply))
        if not _WAITS_FOR_THEM.search(each)
    ]
    found = next(filter(None, map(_COMES_BACK.search, reversed(said))), None)
    named = _DAY.search(found.string) if found else None
    day = day_meant(named[0], sent.sent_on) if named else None
    return PromiseReading(
        keeps_earlier=found is None,
        promise=found.string if found else "",
        day=str(day or ""),
        is_about_questions=bool(found and found["answer"]),
    )


def commitments(text: str) -> set[str]:
    """Return a text's promises and claimed actions, normalised: "we will refund"."""
    found = ((match["passive"] or match[0]).lower() for match in _COMMITMENT.finditer(text))
    return {
        re.sub(r"['’]ll", " will", phrase).replace("will email", "will send") for phrase in found
    }
