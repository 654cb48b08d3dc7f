"""Splits English text into sentences and words, and detects a text's language."""

import re
from collections.abc import Sequence

from draftd.stemmer import stem

_SENTENCE_END = re.compile(r"""(?<=[.!?])(["”’')]*)\s+(?=["“‘'(¿]?[^\W_a-z])""")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|vs|cf|approx|incl|excl|max|min|Mrs?|Ms|Dr|St|Inc|Ltd|[A-Z]"
    r"|zzgl|inkl|exkl|bzw|ca|mtl)\.$"
)
# "No. 5", "Jan. 5", and German's "5. Januar"
_DATE_OR_NUMBER = re.compile(
    r"\b(?:No|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\. \d.{0,2}$"
    r"|\b\d\d?\. (?:Jan|Feb|Mär|Apr|Mai|Ju[nl]|Aug|Sep|Okt|Nov|Dez)$"
)
MAX_SENTENCE_CHARACTERS = 2_400
"""The length of the longest sentence that is checked. No passage of the docs is longer."""
LIST_MARKER = re.compile(r"^(?:-|\d+\.) ")

_YES = re.compile(r"\b(?:yes|yep|sure|ok(?:ay)?|agree|accept|approve|confirm|of course)\b", re.I)
_NO = re.compile(
    r"\b(?:no(?! problem| worries)|not|nope|never|cannot|unable|decline|refuse|reject)\b|n['’]t\b",
    re.I,
)
_ENGLISH_SHARE = 0.1
_MIN_WORDS_FOR_LANGUAGE = 8
"""The fewest words from which a language can be detected."""
# Left out are those that other languages share, such as "in", "is", "we" and "was".
_ONLY_ENGLISH = frozenset(
    """about and any are at be been but by can could does from get has have how if it it's i'm i've
    just much my not or our please should than thank thanks that the their them there they this
    what when where which who why with would you your""".split()  # noqa: SIM905
)
_STOP_WORDS = _ONLY_ENGLISH | frozenset(
    """a able actually after again all already also am an another anything anyway as back because
    before being best both cannot d dear did didn do doesn doing don done down each easiest either
    else even ever every exactly few find folks for getting give go going got had hello help her
    here hey hi him his i in instead into is isn its know let like ll look looking lot m make many
    may maybe me might more most must myself need needs no now of off on one only other out over
    own per possible question quick rather re really regards s same see she similar so some somehow
    someone something still such sure t tell then these thing things those to too up us use using
    ve very via want wanted wants was way we were whether while will within without won wondering
    yes yet""".split()  # noqa: SIM905
)


def sentences(paragraph: str) -> list[str]:
    """Split a paragraph into sentences. In doubt two stay together, so that none is a fragment."""
    text = " ".join(paragraph.split())
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        before = max(start, end.start() - 10)
        is_abbreviation = _ABBREVIATION.search(text, before, end.start())
        if not is_abbreviation and not _DATE_OR_NUMBER.search(text, before, end.end() + 3):
            found.append(text[start : end.end(1)])
            start = end.end()
    return [*found, text[start:]] if text else []


def statements_of(text: str) -> list[str]:
    """Return the sentences of a passage. An item of a list, or a line of code, ends one."""
    return [said for line in text.splitlines() for said in sentences(LIST_MARKER.sub("", line))]


def encodable(text: str) -> str:
    """Replace lone surrogates, which neither a tokenizer nor a mail accepts."""
    return text.encode(errors="replace").decode()


def is_code(paragraph: str) -> bool:
    return paragraph.startswith(" ")


def content_words(text: str) -> list[str]:
    """Return the words that say what a text is about, in lower case, each once."""
    words = re.findall(r"[^\W_]+", text.lower())
    return list(dict.fromkeys(word for word in words if word not in _STOP_WORDS))


def stems(text: str) -> frozenset[str]:
    """Return the stems of a text's content words."""
    return frozenset(map(stem, content_words(text)))


def singulars(text: str) -> frozenset[str]:
    """Return a text's content words without a plural "s", for comparing names."""
    return frozenset(word.removesuffix("s") for word in content_words(text))


def topic_stems(text: str) -> frozenset[str]:
    """Return a text's stems without figures. "Pricing" and "what it costs" give the same stem."""
    return stems(re.sub(r"\d+", " ", re.sub(r"(?i)\b(?:costs?|how much)\b", "price", text)))


def most_relevant_sentences(claim: str, candidates: Sequence[str], most: int) -> list[str]:
    """Return the few sentences that between them hold most of a claim's words, in their order."""
    wanted = left = stems(claim)
    words = {sentence: stems(sentence) for sentence in candidates}
    chosen: set[str] = set()
    while words and len(chosen) < most:
        best = max(words, key=lambda each: (len(words[each] & left), len(words[each] & wanted)))
        if not words[best] & left:
            break
        chosen.add(best)
        left -= words.pop(best)
    return [each for each in dict.fromkeys(candidates) if each in chosen] or list(candidates[:most])


def says_yes(text: str) -> bool:
    return bool(_YES.search(text))


def says_no(text: str) -> bool:
    return bool(_NO.search(text))


def can_detect_language(text: str) -> bool:
    return len(_plain_words(text)) >= _MIN_WORDS_FOR_LANGUAGE


def _plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:'\w+)?", text.lower().replace("’", "'"))


def language(text: str) -> str:
    """Return the ISO 639-1 code of the language that a text is in."""
    words = _plain_words(text)
    if sum(word in _ONLY_ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return "en"
    if len(words) < _MIN_WORDS_FOR_LANGUAGE and text.isascii():
        return "en"
    # It takes 0.7 s to load, which plain English need not wait for.
    import py3langid  # type: ignore[import-untyped]

    return str(py3langid.classify(text)[0])
