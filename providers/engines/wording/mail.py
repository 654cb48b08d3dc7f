"""Finds a request to stop and a gateway's banner by their wording, where no capable model can."""

import re

from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Conversation
from draftd.providers.salutations import GREETING

_TO_THEM = r"(?= (?:me|us)\b|\W*$|[,.!]| please| thank)"
# "...until March" and "...at work" ask for another time or way, not for an end.
NOT_TEMPORARY = (
    r"(?![^.!?\n]{0,20}\b(?:until|till|before|at work|at this address|every|on \w+days)\b)"
)
_BARE_STOP = re.compile(
    r"\W*(?:re: )?(?:please )?(?:stop|unsubscribe|remove|opt[- ]out|no,? thank(?:s| you))"
    r"\W*(?:please\W*)?",
    re.IGNORECASE,
)
_ASKS_TO_STOP = re.compile(
    r"\b(?:(?<!to )(?:unsubscribe|opt) (?:me|us)\b|leave (?:me|us) alone|please stop\W*$"
    r"|(?:remove|delete|take) (?:me|us|(?:my|our) (?:e-?mail|address|details|name)(?: address)?)"
    r"(?: off)?(?:(?: from)? \w+ (?:\w+ )?(?:lists?|database)|\W*$|[.!]|,? please| thank)"
    r"|no (?:more|further) (?:e-?mails|mails|follow-?ups)"
    r"|(?<!I )(?<!to )(?<!we )(?<!not )(?<!n['’]t )(?<!never )"
    r"(?:stop|quit) (?:e-?mailing|mailing|contacting"
    rf"|writing(?: to)?|messaging|following up(?: with)?|sending){_TO_THEM}"
    r"|(?:do not|don['’]?t|never) (?:(?:e-?mail|contact|write to|message|follow up with) (?:me|us)"
    r"|send (?:me |us )?any ?(?:more|further)|(?:want|wish) to (?:hear from you|be contacted))"
    r"|keine (?:weiteren )?(?:e-?)?mails|nicht mehr (?:kontaktieren|schreiben)"
    rf"|ne (?:me|nous) contactez plus|no me (?:escrib|contact)\w+){NOT_TEMPORARY}",
    re.IGNORECASE | re.MULTILINE,
)
_DECLINES = re.compile(
    r"\b(?:(?:not|no longer) interested(?! in)|kein interesse|pas intéressée?s?"
    rf"|no estoy interesad[oa]){NOT_TEMPORARY}",
    re.IGNORECASE,
)
# What puts a refusal in the past, under a condition, or in someone else's mouth.
_QUALIFIED_REFUSAL = re.compile(
    r"\b(?:was|were|had|said|told|wrote|if|unless|who|last (?:year|time)|back then|earlier|before"
    r"|yet|right now|for now|at the moment|hatte\w*|war(?:en)?|étai\w+)\b",
    re.IGNORECASE,
)
_WANTS_MORE = re.compile(r"[?？]|\b(?:but|however|now|aber|jetzt|mais|pero)\b", re.IGNORECASE)

_GREETING = re.compile(rf"{GREETING}\b[^.?\n]{{0,40}}(?:\n|$)", re.IGNORECASE)
_BANNER = re.compile(
    r"\A\W*(?:caution|warning|attention|achtung|vorsicht|atenci[oó]n|attenzione|let op"
    r"|ext(?:ern\w*)?)\b(?=\W*\Z|.*(?:link|lien|enlace|sender|absender|extern|mail))"
    r"|\b(?:e-?mail|message|nachricht|courriel|correo|mensa\w+|sender|absender)\b.{0,60}"
    r"(?:\be[xs]tern\w*|outside|au(?:ß|ss)erhalb|extérieur|fuera de|buiten|scanned|virus)"
    r"|\bexternal (?:e-?mail|sender|source)|often get e-?mail from"
    r"|\b(?:scanned|checked) (?:by|for)\b"
    r"|(?:do not|don['’]t|never) (?:click|open) .{0,30}(?:links?|attachments?)|\A⚠|社外|外部",
    re.IGNORECASE | re.DOTALL,
)


def with_flags_by_wording(triage: Triage, conversation: Conversation) -> Triage:
    turns = conversation.unanswered
    found = {
        "asks_to_stop": any(asks_to_stop(turn.subject, turn.text) for turn in turns),
        "not_theirs": [banner for turn in turns for banner in _banners(turn.text)],
    }
    return triage.model_copy(update=found)


def asks_to_stop(subject: str, text: str) -> bool:
    # A line that goes on in lower case was only wrapped.
    lines = [" ".join(line.split()) for line in re.split(r"\n(?![a-z])", text) if line.strip()]
    # Further down, a lone "Unsubscribe" is the footer of their own mail tool.
    opening = [line for line in lines if not _GREETING.fullmatch(line)][:1]
    if any(map(_BARE_STOP.fullmatch, [subject, *opening])) and not _WANTS_MORE.search(text):
        return True
    return any(map(_ASKS_TO_STOP.search, [subject, *lines])) or _declines(" ".join(lines))


def _declines(text: str) -> bool:
    """Tell whether a mail turns the offer down as things stand, and asks for nothing else."""
    return any(
        not _QUALIFIED_REFUSAL.search(sentence)
        and not _WANTS_MORE.search(text, text.find(sentence) + refusal.end())
        for sentence in re.split(r"(?<=[.!?])\s", text)
        if (refusal := _DECLINES.search(sentence))
    )


def _banners(text: str) -> list[str]:
    """Return the first line of each paragraph above the greeting, or like a gateway's banner."""
    paragraphs = re.split(r"\n\s*\n", text)
    greeting = next((n for n, each in enumerate(paragraphs[:4]) if _GREETING.match(each)), 0)
    ends = dict.fromkeys(each[:1_000] for each in (*paragraphs[:2], *paragraphs[-2:]))
    warnings = (each for each in ends if _BANNER.search(each))
    return [each.partition("\n")[0] for each in (*paragraphs[:greeting], *warnings)]
