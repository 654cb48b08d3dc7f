"""What `draftd verify` is given: its format, and the words in it that are to be checked."""

import re
import sys
from enum import StrEnum, auto
from pathlib import Path

from draftd.daemon.config.schema import Owner
from draftd.daemon.evaluation.json_lines import read_bytes
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.daemon.verify.text import MAX_CLAIM_CHARACTERS
from draftd.errors import DraftdError
from draftd.providers.decoding import decode

_A_CLAIM = re.compile(r'(?im)^\s*\{.*"claim"\s*:')
_MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}\r?\n")


class Format(StrEnum):
    CLAIMS = auto()
    TEXT = auto()
    MAIL = auto()


def read_input(file: Path | None, *, as_json: bool) -> tuple[bytes, Format]:
    """Read a file or standard input, and guess its format."""
    is_named = file is not None and str(file) != "-"
    if not is_named and sys.stdin.isatty():
        print("Type or paste the text, then press Ctrl-D.", file=sys.stderr)
    data = read_bytes(file if file and is_named else sys.stdin.buffer)
    text, suffix = decode(data), file.suffix.lower() if file else ""
    headers = _MAIL_HEADERS.match(text)
    if suffix == ".eml" or (headers and re.search(r"(?im)^(?:from|to):.*@", headers[0])):
        return data, Format.MAIL
    is_claims = suffix in (".json", ".jsonl", ".ndjson") or _A_CLAIM.search(text)
    return data, Format.CLAIMS if is_claims or (as_json and not is_named) else Format.TEXT


def own_words(data: bytes, kind: Format, owner: Owner | None) -> str:
    """Return the text without its signature, and a draft without the mail that it quotes."""
    if kind is Format.MAIL:
        mail = read(data, Identity())
        text, sender = mail.text, mail.sender.name if mail.sender else ""
    else:
        text, sender = decode(data), ""
    _require_checkable(text)
    return _unsigned(text, sender, owner)


def _require_checkable(text: str) -> None:
    if "\0" in text:
        raise DraftdError("That is not text", remedy="save it as plain text or as .eml")
    if not text.strip():
        raise DraftdError("There is no text to check", remedy="name a file that has some")
    if len(text) > MAX_CLAIM_CHARACTERS:
        raise DraftdError(
            f"The text has more than {MAX_CLAIM_CHARACTERS:,} characters", remedy="split it"
        )


def _unsigned(text: str, sender: str, owner: Owner | None) -> str:
    """Leave out only what is known to be the signature, since a postscript can hold a claim."""
    names = [sender, owner.name if owner else ""]
    signature = owner.signature if owner and owner.signature else ""
    own = {*names, *(name.partition(" ")[0] for name in names), *signature.splitlines()}
    signing = {line.strip() for line in own}
    return "\n".join("" if line.strip() in signing else line for line in text.splitlines())
