"""Spots a promise or a claimed action in English."""

import re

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


def commitments(text: str) -> set[str]:
    """Return a text's promises and claimed actions, normalised: "we will refund"."""
    found = ((match["passive"] or match[0]).lower() for match in _COMMITMENT.finditer(text))
    return {
        re.sub(r"['’]ll", " will", phrase).replace("will email", "will send") for phrase in found
    }
