"""Spots a promise or a claimed action in English. In any language, the checker looks as well."""

import re

_COMMITMENT = re.compile(
    r"""\b(?:(?:I|we|our\ team|someone|a\ colleague)
    (?: ['’]ll | \ will | \ shall | \ promise | \ guarantee
      | (?:['’]m|['’]re|\ am|\ are|\ is)\ (?:going\ to|working\ on|looking\ into|investigating)
      | (?:['’]ve|\ have|\ has)?\ (?:just\ |now\ |already\ |also\ )?
        (?:checked|looked|refunded|credited|cancell?ed|fixed|reset|unlocked|extended|updated
          |changed|deleted|removed|forwarded|escalated|passed|issued|sent|attached|applied)
    ) | let\ me\ (?:check|look|find\ out)
    )\b (?:\ \w+)?""",
    re.IGNORECASE | re.VERBOSE,
)


def commitments(text: str) -> set[str]:
    """Return each with the word after it, such as "we will refund", spelled out."""
    found = (match[0].lower().replace("’", "'") for match in _COMMITMENT.finditer(text))
    return {phrase.replace("'ll", " will") for phrase in found}
