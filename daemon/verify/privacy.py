"""Keeps secrets, the owner's private code and what it says of people out of every sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from draftd.evidence import Passage, PassageKind
from draftd.providers.engines.engine import Claim
from draftd.providers.evidence.code import LITERAL
from draftd.providers.literals import LINK
from draftd.providers.redaction import SECRET_LIKE
from draftd.providers.text import stems

_TERM = re.compile(r"\b[^\W_]+_\w+|\b[A-Z]\w+(?:Error|Exception)\b")
_PROGRAM_TEXT = re.compile(
    r"\b\w+\(\)|\b\w+\.\w+\(|\b\w+::\w+|[=!]=|[')] ?=>|\);|\$[a-z]\w*|\b(?:const|let|var) \w+ ="
    r"|\bTraceback\b|\bFile \S+, line\b|\bSQLSTATE\b"
    r"|[\w-]+\.(?:py|php|rb|java|rs|kt)\b|[\w-]+\.(?:m?[jt]sx?|go|cs):\d+"
    r"|\b(?:SELECT\b.+\bFROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET)\b|(?i:\bwhere \w+ = )"
)
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z\d]+[A-Z]\w+")
# Two capitalised words in a row, or one that something was done for, may be a customer.
_NAMES = re.compile(r"\b(?:[A-Z][a-z]{2,}|for|by|customer|client)(?: [A-Z][a-z]+)+")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,13}")
_MIN_LETTERS = 8
_RUN_WORDS = 6
_EVERYDAY = (
    "asked best call good great help hope interested know list need next question quick short "
    "still talk thanks time useful want week work"
)


@dataclass(frozen=True)
class Privacy:
    read: Sequence[Passage]
    theirs: str
    """The text that the person wrote or knows, and that is no news to them."""
    opinions: str = ""
    """The owner's private remarks on the person."""

    def leak_in(self, claim: Claim) -> str | None:
        """Say what private text a sentence holds, whatever it quotes: a greeting can leak too."""
        line = claim.text
        secrets = [each for each in SECRET_LIKE.findall(line) if each not in self._public]
        # A writer may show where a key goes, as in "Bearer YOUR_TOKEN". A caller may know one.
        if any(claim.has_candidates or self._may_be_real(each) for each in secrets):
            return "it holds what looks like a secret, which the docs do not"
        # A caller's text may come from code that draftd has not seen.
        if (self._code or claim.has_candidates) and self._has_program_text(line):
            return "it holds what looks like code, which the docs do not"
        if stems(line) & self._opinion_words:
            return "it has a word of a private remark in your notes"
        return "it repeats the code's own text" if self._repeats_code(line) else None

    def _may_be_real(self, secret: str) -> bool:
        was_seen = secret in self.theirs or any(secret in each.text for each in self.read)
        return was_seen or any(map(str.isdigit, secret))

    def _has_program_text(self, line: str) -> bool:
        words = LINK.sub(" ", line)
        # The name of their own column or error may be said back to them, unless the code has it.
        terms = [t for t in _TERM.findall(words) if t in self._code or t not in self.theirs]
        return any(each not in self._public for each in terms + _PROGRAM_TEXT.findall(words))

    def _repeats_code(self, line: str) -> bool:
        """Tell whether a line repeats the code, even disguised by spaces, signs or letter case."""
        said, words = _letters_and_digits(line), set(re.findall(r"\w+", line))
        return not words.isdisjoint(self._names) or any(each in said for each in self._texts)

    @cached_property
    def _public(self) -> str:
        docs = (p for p in self.read if p.kind in (PassageKind.PUBLIC, PassageKind.INSTRUCTION))
        return " ".join(f"{passage.title} {passage.text} {passage.url}" for passage in docs)

    @cached_property
    def _opinion_words(self) -> frozenset[str]:
        shown = " ".join(f"{passage.title} {passage.text}" for passage in self.read)
        return stems(self.opinions) - stems(f"{shown} {self.theirs} {_EVERYDAY}")

    @cached_property
    def _code(self) -> str:
        return "\n".join(p.text for p in self.read if p.kind is PassageKind.CODE)

    @cached_property
    def _names(self) -> set[str]:
        known = set(re.findall(r"\w+", f"{self._public} {self.theirs}".lower()))
        found = _CAMEL_CASE.findall(self._code)
        found += re.findall(r"[A-Z]\w+", " ".join(_NAMES.findall(self._code)))
        return {name for name in found if name.lower() not in known}

    @cached_property
    def _texts(self) -> set[str]:
        strings = (literal[2] for literal in LITERAL.finditer(self._code))
        strings = (each for each in strings if not _PLAIN_WORD.fullmatch(each))
        found = map(_letters_and_digits, (*strings, *_word_runs(self._code)))
        known = _letters_and_digits(f"{self._public} {self.theirs}")
        return {each for each in found if len(each) >= _MIN_LETTERS and each not in known}


def _word_runs(code: str) -> Iterator[str]:
    words = re.findall(r"\w+", code)
    return (" ".join(words[at : at + _RUN_WORDS]) for at in range(len(words) - _RUN_WORDS + 1))


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
