"""Sentences and words of English text."""

import re

_SENTENCE_END = re.compile(r"""(?<=[.!?])(["”’')]*)\s+(?=["“‘'(¿]?[^\W_a-z])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|incl|excl|max|min|Mrs?|Ms|Dr|St|Inc|Ltd|[A-Z]))\.$"
)
LIST_MARKER = re.compile(r"^(?:-|\d+\.) ")

_ENGLISH_SHARE = 0.1
_TELLING_WORDS = 8
"""Fewer plain words than these do not show their language."""
# Left out are those that other languages share, such as "in", "is", "we" and "was".
_ONLY_ENGLISH = frozenset(
    """about and any are at be been but by can could does from get has have how if it it's i'm i've
    just much my not or our please should than thank thanks that the their them there they this
    what when where which who why with would you your""".split()  # noqa: SIM905
)
_FILLER = _ONLY_ENGLISH | frozenset(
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
        if not _ABBREVIATION.search(text, max(start, end.start() - 10), end.start()):
            found.append(text[start : end.end(1)])
            start = end.end()
    return [*found, text[start:]] if text else []


def is_code(paragraph: str) -> bool:
    return paragraph.startswith(" ")


def content_words(text: str) -> list[str]:
    """Return the words that say what a text is about, in lower case, each once."""
    words = re.findall(r"[^\W_]+", text.lower())
    return list(dict.fromkeys(word for word in words if word not in _FILLER))


def language(text: str) -> str:
    """Return the ISO 639-1 code of the language that a text is in."""
    words = re.findall(r"[^\W\d_]+(?:'\w+)?", text.lower().replace("’", "'"))
    if sum(word in _ONLY_ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return "en"
    if len(words) < _TELLING_WORDS and text.isascii():
        return "en"
    # It takes 0.7 s to load, which plain English need not wait for.
    import py3langid  # type: ignore[import-untyped]

    return str(py3langid.classify(text)[0])
