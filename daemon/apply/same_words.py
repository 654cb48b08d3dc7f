"""Knows a draft again by its words, once a server or a mail app has rebuilt its MIME."""

import re
from email import message_from_bytes

from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.core.effects import SaveDraft
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.quotes import new_words

_MAX_WORDS = 2_000
# What a mail app adds or drops when it turns HTML into text: a list's marks, a link's target.
_LAYOUT = re.compile(r"(?m)^\s*\d+[.)]\s|<(?:https?|mailto):\S*>")


def own_words(text: str, person: str) -> list[str]:
    """Return a text's words, without the line that leads into the quote and names the person."""
    lines = (line for line in text.lower().splitlines() if person not in line)
    return re.findall(r"\w+|[%$€£?]", _LAYOUT.sub("", "\n".join(lines)))[:_MAX_WORDS]


def saved_words(text: str, person: str) -> list[str]:
    """Return the words of a draft's text as they will be read from the mailbox."""
    return own_words(without_credentials(new_words(text)), person)


def is_only_rebuilt(save: SaveDraft, text: str, mail: CompanyMail, raw: bytes) -> bool:
    """Tell whether a mail is the draft as HTML alone.

    One with a file or another reader is never taken for it, since the owner may have added those.
    """
    person, message = save.record.person, message_from_bytes(raw)
    is_bare = message.get_content_type() == "text/html" and not message["Bcc"]
    is_alike = mail.subject == save.subject and mail.readers == {person}
    return is_bare and is_alike and own_words(mail.text, person) == saved_words(text, person) != []
