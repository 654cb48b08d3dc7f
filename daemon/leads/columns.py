"""What the columns of a spreadsheet or a CRM's export mean for a lead."""

import re
import unicodedata
from enum import StrEnum, auto
from functools import lru_cache

from draftd.daemon.leads.statuses import is_only_a_stop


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


_HEADINGS = {
    Field.NAME: "name|fullname|contact|contactname|lead|leadname|person",
    Field.FIRST_NAME: "firstname|givenname|first|vorname",
    Field.LAST_NAME: "lastname|surname|familyname|last|nachname",
    Field.EMAIL: r"(?:work|contact|primary|business|home|other|secondary)?e?mail\d?"
    r"(?:address|adresse)?\d?(?:value|work|home|other)?",
    Field.COMPANY: "(?:company|organi[sz]ation|account|business)1?(?:name)?|org|firma",
    Field.STATUS: "(?:lead|contact|deal|lifecycle|pipeline)?(?:status|stage)",
    Field.FOLLOW_UP: "(?:next)?followup(?:date|on|at)?|due(?:date)?|nextcontact",
    Field.NOTES: "notes?|comments?|remarks|description|notizen",
    Field.ID: "id",
    # An opt-out from calls or texts is none from mail.
    Field.OPT_OUT: r"(?!.*(?:call|phone|sms|text|fax|postal|track|link|url|reason))"
    r".*(?:opt(?:ed)?out|unsub|do(?:not|nt)(?:bulk)?(?:contact|e?mail)|^dn[ce]$|suppress|(?:black|block)list"
    r"|bounced|^noe?mail|abgemeldet).*",
    Field.OPT_IN: r"(?!.*(?:call|phone|sms|text|fax|postal|track))"
    r"(?:.*(?:opt(?:ed)?in|consent|subscribed|accepts(?:email)?marketing)|contactable|okto(?:email|contact))",
}
# Pipedrive opens each heading with the kind of record, as in "Person - Email - Work".
_RECORD_KIND = re.compile(r"(?i)^(?:person|contact|lead|deal) - ")
_NO = re.compile(r"(?i)0+(?:\.0+)?|f(?:alse|alsch|aux)?|n(?:o|on|ein)?|off|unchecked|✗")
_NOTHING = re.compile(r"(?i)[-–—?]*|n/?a|#n/a|none|null|nan|allow(?:ed)?|subscribed|opted.in")
_TAGS = re.compile(r"[,;|]|:::")


@lru_cache(1_000)
def field_of(heading: str) -> Field | None:
    heading = _RECORD_KIND.sub("", unicodedata.normalize("NFKC", heading[:80]).strip(' "'))
    bare = re.sub(r"\(.*\)|[\W_]", "", heading).lower()
    return next((field for field, names in _HEADINGS.items() if re.fullmatch(names, bare)), None)


def status_in(field: Field | None, cell: str) -> str:
    """Return the status that a cell gives its lead, if any. In doubt, an opt-out counts."""
    cell = cell.strip()
    if field is Field.STATUS:
        return "" if _NOTHING.fullmatch(cell) else cell
    if field is Field.OPT_OUT:
        return "" if _NO.fullmatch(cell) or _NOTHING.fullmatch(cell) else "opted out"
    if field is Field.OPT_IN and _NO.fullmatch(cell):
        return "opted out"
    return _stop_among(cell[:200]) if field in (None, Field.OPT_IN) else ""


@lru_cache(1_000)
def _stop_among(tags: str) -> str:
    """Any other column may say it too, as "Marketing status" and "Labels" do."""
    return next(filter(is_only_a_stop, _TAGS.split(tags)), "").strip(" *")
