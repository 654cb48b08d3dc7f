"""How a draft is signed: once, as the config or else the mailbox has it."""

import html
import re
from dataclasses import dataclass

from draftd.daemon.config.schema import Owner
from draftd.daemon.reading import markup
from draftd.providers.mail.mailbox import Alias
from draftd.providers.salutations import CLOSING

_CLOSING = re.compile(rf"(?:\w+ ){{0,2}}{CLOSING}[,!.]?", re.IGNORECASE)


@dataclass(frozen=True)
class SignOff:
    text: str
    markup: str


def sign_off(closing: str, owner: Owner, alias: Alias) -> SignOff:
    own_markup = "" if owner.signature else alias.signature.strip()
    lines = markup.render(own_markup).text.splitlines() if own_markup else []
    signature = owner.signature or "\n".join(filter(None, map(str.strip, lines))) or owner.name
    opening = signature.splitlines()[0].strip()
    if is_a_closing(opening) or re.fullmatch(r".{1,30},", opening):
        closing = ""  # the signature brings its own
    text = "\n".join(filter(None, [closing, signature]))
    if own_markup:
        return SignOff(text, f'{paragraph(closing)}<div class="gmail_signature">{own_markup}</div>')
    return SignOff(text, paragraph(text))


def is_a_closing(line: str) -> bool:
    return bool(_CLOSING.fullmatch(line))


def signature_lines(owner: Owner) -> set[str]:
    """Return each line with which the owner may sign."""
    return {
        owner.name,
        owner.name.split()[0],
        *map(str.strip, (owner.signature or "").splitlines()),
    }


def paragraph(text: str) -> str:
    return f"<p>{'<br>'.join(map(html.escape, text.splitlines()))}</p>" if text else ""
