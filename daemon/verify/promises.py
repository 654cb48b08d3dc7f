"""Spots a promise or a claimed action in English. In any language, the checker looks as well."""

import re

_COMMITMENT = re.compile(
    r"""\b(?:I|we|our\ team|someone|a\ colleague)
    (?: ['’]ll | \ will | \ shall | \ promise | \ guarantee
      | (?:['’]m|['’]re|\ am|\ are|\ is)\ (?:going\ to|working\ on|looking\ into|investigating)
      | (?:['’]ve|\ have|\ has)?\ (?:just\ |now\ |already\ |also\ )?
        (?:checked|looked|refunded|credited|cancell?ed|fixed|reset|unlocked|extended|updated
          |changed|deleted|removed|forwarded|escalated|passed|issued|sent|attached|applied)
    )\b
    | \blet\ me\ (?:check|look|find\ out)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def commits_the_owner(sentence: str) -> bool:
    return _COMMITMENT.search(sentence) is not None
