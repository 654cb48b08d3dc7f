"""Decides which files of a repository are never read, and hides the secrets in the rest."""

import re
from pathlib import PurePosixPath

from draftd.providers.redaction import HIDDEN, redact

# Keys and settings; data, which may be about people; and what says nothing of the product.
_FOLDER = re.compile(
    r"\..*|secrets?|credentials?|keys|certs?|private|vault"
    r"|fixtures?|seed(?:s|ers)?|dumps?|backups?|logs?|testdata|storage|uploads"
    r"|_*(?:tests?|specs?|mocks?|snapshots?)_*|node_modules|vendor|dist",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"\..*|(?:.*[._-])?env(?:[._-].*)?|id_[a-z\d]+(?:\.pub)?|htpasswd|kubeconfig|auth\.json"
    r"|(?:.*[._-])?(?:secrets?|credentials?|passwords|service[_-]?account)(?:[._-].*)?"
    r"|.*adminsdk.*|(?:users|customers|contacts|accounts|members)\.(?:json|ya?ml|xml|txt)"
    r"|wp-config\.php|local_settings\.py|seeds?\..*"
    r"|.*\.(?:pem|key|crt|cer|p8|p12|pfx|jks|keystore|ppk|gpg|asc|kdbx|ovpn|tfvars|tfstate|enc)"
    r"(?:\..*)?|.*\.(?:sql|dump|sqlite3?|db|csv|tsv|jsonl|ndjson|log|har|eml|mbox|bak|ipynb)"
    r"|test_.*|.*[._](?:test|spec)\.\w+|.*\.(?:min\.\w+|map|lock|svg)|.*-lock\.\w+",
    re.IGNORECASE,
)
LITERAL = re.compile(r"""(?<![\w])(["'`])((?:(?!\1)[^\\\n]|\\.){1,500}+)\1""")
# An unnamed secret mixes letters with digits or signs, which a word, a path or a code does not.
_UNNAMED_SECRET = re.compile(
    r"(?![a-z]+(?:_[a-z]*\d{0,3})+$|/)(?=[^\s|:]{8,}$)(?=.*[a-z])(?=.*[\d!#$%&*+?@^~])"
)
_LONG_NUMBER = re.compile(r"(?<![\w.])\d{6,30}+\b")


def is_private(path: str) -> bool:
    *folders, name = PurePosixPath(path).parts
    return bool(_FILE.fullmatch(name)) or any(map(_FOLDER.fullmatch, folders))


def without_secrets(source: str) -> str:
    return _LONG_NUMBER.sub(_hide_unless_round, LITERAL.sub(_hide_if_secret, redact(source)))


def _hide_unless_round(number: re.Match[str]) -> str:
    """Hide a long number unless it is round: a limit is, and a code or an account number is not."""
    return HIDDEN if int(number[0]) % 100 and int(number[0]) % 1024 else number[0]


def _hide_if_secret(literal: re.Match[str]) -> str:
    return HIDDEN if _UNNAMED_SECRET.match(literal[2]) else literal[0]
