"""Searches the commit that a checkout is at, so that what is cited can be found again."""

import math
import os
import re
import subprocess
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from draftd.errors import DraftdError
from draftd.evidence import Passage, PassageKind
from draftd.providers.evidence.source import Query
from draftd.providers.redaction import HIDDEN, redact
from draftd.providers.text import content_words
from draftd.stemmer import stem

_SECONDS = 20
_MAX_FILE_BYTES = 300_000
_MAX_TERMS = 8
_FILES_READ = 6
_LINES_AROUND = 7
_LINE_CHARACTERS = 200
_PHRASE_WEIGHT = 3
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


class CheckoutFault(DraftdError):
    """git failed on a checkout. That code gives no evidence, and the mail is handled without it."""


class Checkout:
    def __init__(self, path: Path, url: str | None = None) -> None:
        self.name = path.resolve().name
        self._path = path
        self._url = url
        self._files_with = cache(self._grep)

    @cached_property
    def commit(self) -> str:
        return self._git("rev-parse", "--verify", "HEAD").strip()

    @cached_property
    def files(self) -> frozenset[str]:
        """Return the readable paths. Symlinks are left out, as one could lead to a private file."""
        listed = self._git("ls-tree", "-rlz", self.commit).split("\0")
        entries = (re.fullmatch(r"100\d+ blob \w+ +(\d+)\t(.+)", entry) for entry in listed)
        return frozenset(
            entry[2]
            for entry in entries
            if entry and int(entry[1]) <= _MAX_FILE_BYTES and not is_private(entry[2])
        )

    def search(self, query: Query) -> list[Passage]:
        """Return the best passages. The query's terms match verbatim, and its text word by word."""
        weights = self._weights(query)
        scores = Counter[str]()
        for term, weight in weights.items():
            scores.update(dict.fromkeys(sorted(self._files_with(term)), weight))
        best = [
            window
            for path, _ in scores.most_common(_FILES_READ)
            for window in self._best_window(path, weights)
        ]
        best.sort(key=lambda window: -window[0])
        return [passage for _, passage in best[: query.limit]]

    def link_to(self, passage: Passage) -> str | None:
        """Return a passage's web address, in the form that GitHub and GitLab share."""
        place = re.fullmatch(rf"{re.escape(self.name)}/(.+):(\d+)-\d+ @ \w+", passage.where)
        if not (self._url and place and passage.version == self.commit):
            return None
        path = quote(self._git("rev-parse", "--show-prefix").strip() + place[1])
        return f"{self._url.rstrip('/').removesuffix('.git')}/blob/{self.commit}/{path}#L{place[2]}"

    def has_lost(self, where: str, text: str) -> bool:
        """Tell whether these lines were cited from here, and their file no longer has them."""
        if not (place := re.fullmatch(rf"{re.escape(self.name)}/(.+):\d+-\d+ @ \w+", where)):
            return False
        lines = self._lines(place[1]) if place[1] in self.files else []
        return "".join(text.split()) not in "".join("".join(lines).split())

    def _lines(self, path: str) -> list[str]:
        source = without_secrets(self._git("cat-file", "blob", f"{self.commit}:./{path}"))
        return [line[:_LINE_CHARACTERS].rstrip() for line in source.split("\n")]

    def _weights(self, query: Query) -> dict[str, float]:
        """Return each search term's weight, which is higher the fewer files hold the term."""
        # The stem of "retry" is "retri", which no source has.
        words = [stem(w).removesuffix("i") for w in content_words(query.text) if len(w) > 2]
        phrases = [" ".join(term.lower().split()) for term in query.terms]
        terms = [term for term in dict.fromkeys(phrases + words) if term and term.isprintable()]
        return {
            term: math.log(1 + len(self.files) / len(found))
            * (_PHRASE_WEIGHT if term in phrases else 1)
            for term in terms[:_MAX_TERMS]
            if (found := self._files_with(term))
        }

    def _best_window(self, path: str, weights: dict[str, float]) -> Iterator[tuple[float, Passage]]:
        lines = self._lines(path)
        # Matched after redaction, so that a search for a secret does not reveal that it is there.
        held = [{term for term in weights if term in line.lower()} for line in lines]

        def around(at: int) -> slice:
            return slice(max(0, at - _LINES_AROUND), min(len(lines), at + _LINES_AROUND + 1))

        def score(at: int) -> tuple[float, int]:
            return sum(weights[term] for term in set().union(*held[around(at)])), len(held[at])

        at = max((n for n, terms in enumerate(held) if terms), key=score, default=None)
        if at is not None and score(at)[0] >= sum(weights.values()) / 3:
            span = around(at)
            text = textwrap.dedent("\n".join(lines[span])).rstrip()
            last = span.start + text.count("\n") + 1
            where = f"{self.name}/{path}:{span.start + 1}-{last} @ {self.commit[:10]}"
            yield score(at)[0], Passage(text, where, self.commit, PassageKind.CODE)

    def _grep(self, term: str) -> frozenset[str]:
        found = self._git("grep", "-lziIF", "-e", term, self.commit, may_find_nothing=True)
        return self.files.intersection(each.partition(":")[2] for each in found.split("\0"))

    def _git(self, *arguments: str, may_find_nothing: bool = False) -> str:
        # The checkout is seldom the service's own. These commands run no hook of it.
        command = ["git", "-c", "safe.directory=*", "-c", "core.fsmonitor=false"]
        env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_NO_LAZY_FETCH": "1"}
        try:
            done = subprocess.run(
                [*command, "-C", self._path, *arguments],
                env=env,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise CheckoutFault(
                f"git took more than {_SECONDS} s in {self._path}", remedy="list a folder within it"
            ) from None
        except OSError as error:
            raise CheckoutFault(
                f"git cannot be run ({error.strerror})", remedy="install it"
            ) from error
        if done.returncode not in ((0, 1) if may_find_nothing else (0,)):
            raise CheckoutFault(
                f"{self._path} is not a git checkout with a commit",
                remedy="correct knowledge.code, or let all users read it",
            )
        return done.stdout.decode(errors="replace")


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
