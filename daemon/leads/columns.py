"""What the columns of a spreadsheet or a CRM's export mean for a lead."""

import re
import unicodedata
from enum import StrEnum, auto
from functools import lru_cache

from draftd.daemon.leads.statuses import UNCLEAR, is_only_a_stop


class Field(StrEnum):
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    EMAIL = auto()
    COMPANY = auto()
    STATUS = auto()
    FOLLOW_UP = auto()
    NOTES = auto()
    ID = auto()
    OPT_OUT = auto()
    OPT_IN = auto()
    TAGS = auto()


_HEADINGS = {
    Field.NAME: "name|fullname|contact|contactname|lead|leadname|person|nom|nombre|nome|naam",
    Field.FIRST_NAME: "firstname|givenname|first|vorname",
    Field.LAST_NAME: "lastname|surname|familyname|last|nachname",
    Field.EMAIL: r"(?:work|contact|primary|business|home|other|secondary)?e?mail\d?"
    r"(?:address|adresse)?\d?(?:value|work|home|other)?|courriel|correo(?:electrónico)?",
    Field.COMPANY: "(?:company|organi[sz]ation|account|business)1?(?:name)?|org|firma",
    Field.STATUS: "(?:lead|contact|deal|lifecycle|pipeline)?(?:status|stage)|statut|estado|stato",
    Field.FOLLOW_UP: "(?:next)?followup(?:date|on|at)?|due(?:date)?|nextcontact",
    Field.NOTES: "notes?|comments?|remarks|description|notizen",
    Field.ID: "id",
    # An opt-out from calls or texts is none from mail.
    Field.OPT_OUT: r"(?!.*(?:call|phone|sms|text|fax|postal|track|link|url|reason|token))"
    r".*(?:opt(?:ed)?out|unsub|do(?:not|nt)(?:allow)?(?:bulk)?(?:contact|e?mail)|^dn[ce]$|suppress|"
    r"(?:black|block)list|bounced|^noe?mail|abgemeldet|sperre|nichtkontaktieren|nepascontacter"
    r"|désinscri|désabonn|nocontactar|afgemeld).*",
    Field.OPT_IN: r"(?!.*(?:call|phone|sms|text|fax|postal|track))"
    r"(?:.*(?:opt(?:ed)?in|consent|subscribed|accepts(?:email)?marketing)|contactable"
    r"|okto(?:email|contact)|(?:email|marketing|subscription)+status)",
    Field.TAGS: "tags?|labels?|groupmembership|segments?|lists?",
}
# Pipedrive opens each heading with the kind of record, as in "Person - Email - Work".
_RECORD_KIND = re.compile(r"(?i)^(?!organi|e?mail)\w+ - |(?<=mail) - \w+$")
_YES = re.compile(
    r"(?i)-?1(?:\.0+)?|t(?:rue)?|y(?:es)?|x|on|checked|✓|ja|wahr|oui|vrai|s[ií]m?|\d+[-/.]\d.*"
)
_NO = re.compile(r"(?i)0+(?:\.0+)?|f(?:als[eo]|alsch|aux)?|n(?:on?|ein?|ee|ej|ão)?|off|unchecked|✗")
_NOTHING = re.compile(r"(?i)[-–—?]*|n/?a|#n/a|none|null|nan")
_ALLOWED = re.compile(r"(?i)allow(?:ed)?|subscribed|opted.in|granted|given|active|valid|verified")
_TAGS = re.compile(r"[,;|]|:::")


@lru_cache(1_000)
def field_of(heading: str) -> Field | None:
    heading = _RECORD_KIND.sub("", unicodedata.normalize("NFKC", heading[:80]).strip(' "'))
    bare = re.sub(r"\(.*\)|[\W_]", "", heading).lower()
    return next((field for field, names in _HEADINGS.items() if re.fullmatch(names, bare)), None)


def status_in(heading: str, cell: str) -> str:
    """Return the status that a cell gives its lead, if any.

    Only a plain opt-out stops a lead. What may be one gives a status that draftd does not know.
    """
    field, cell = field_of(heading), cell.strip()
    if _NOTHING.fullmatch(cell):
        return ""
    if field is Field.STATUS:
        return cell
    unclear = f"{UNCLEAR} {heading.strip()[:60]}: {cell[:60]}"
    if field in (Field.OPT_OUT, Field.OPT_IN):
        refuses, allows = (_YES, _NO) if field is Field.OPT_OUT else (_NO, _YES)
        if refuses.fullmatch(cell) or is_only_a_stop(cell):
            return "opted out"
        return "" if allows.fullmatch(cell) or _ALLOWED.fullmatch(cell) else unclear
    stop = _stop_among(cell[:200]) if field in (None, Field.TAGS) else ""
    return unclear if stop and field is None else stop


@lru_cache(1_000)
def _stop_among(tags: str) -> str:
    """Return the tag in a cell that says to stop, if there is one."""
    return next(filter(is_only_a_stop, _TAGS.split(tags)), "").strip(" *")
