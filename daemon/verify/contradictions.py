"""Finds the sentences of someone else's answer that the docs or the code contradict.

Merely unsupported is not enough: a chatbot may rightly know more than the docs say.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from draftd.daemon.verify.conflicts import find_conflicts
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.text import sentences_in
from draftd.evidence import Passage
from draftd.providers.engines.engine import Claim, ConflictingSentence, Contradiction, Review
from draftd.providers.evidence.quotes import Quoted, sentences_of
from draftd.providers.evidence.source import Query
from draftd.providers.grammar.parse import parse
from draftd.providers.text import stems

MAX_SENTENCES = 30
_MAX_PASSAGES = 3
_MAX_DIFFERING = 3
_MAX_NEAR = 3
_MIN_CONTENT_WORDS = 2
_CONSTANT = re.compile(
    r"""(?m)^.*?(\w+)["']?(?:: ?\w+)? *(?:=>?|:) *\d[\d_]*[,;]? *(?:(?:#|//).*)?$"""
)
_ANY_LIMIT = stems("max maximum min minimum limit default")


@dataclass(frozen=True)
class ChatAnswer:
    question: str
    text: str
    code: Sequence[Passage] = ()


def contradictions(answers: Sequence[ChatAnswer], verifier: Verifier) -> list[Contradiction]:
    """Return the contradicted sentences, from one call to the checker on the latest ones."""
    said = [(each, answer) for answer in answers for each in sentences_in(answer.text)]
    statements = [
        pair for pair in said if len(stems(pair[0])) >= _MIN_CONTENT_WORDS and "?" not in pair[0]
    ]
    claims = [_with_conflicts(*pair, verifier) for pair in statements[-MAX_SENTENCES:]]
    numbered = dict(enumerate((claim for claim in claims if claim.conflicts), 1))
    if not numbered:
        return []
    found: dict[str, Contradiction] = {}
    for verdict in verifier.checker.check(Review(tuple(numbered.values()))).verdicts:
        claim = numbered.get(verdict.sentence)
        conflicts = dict(enumerate(claim.conflicts if claim else (), 1))
        if claim and verdict.objects and (conflict := conflicts.get(verdict.contradicted_by or 0)):
            found[claim.text] = Contradiction(claim.text, conflict.passage, conflict.text)
    return list(found.values())


def _with_conflicts(sentence: str, answer: ChatAnswer, verifier: Verifier) -> Claim:
    """Return a sentence with all that may contradict it, the likeliest first."""
    query = Query(sentence, context=answer.question)
    found = verifier.docs.search(query) if verifier.docs else []
    own = Quoted(Passage(sentence, "the chatbot", "", title=answer.question), (sentence,))
    differing = find_conflicts([own], found, None)[:_MAX_DIFFERING]
    conflicts = {each.theirs.text: each.theirs for each in differing}
    for conflict in _nearest_sentences(sentence, found):
        conflicts.setdefault(conflict.text, conflict)
    every = [
        *conflicts.values(),
        *(each for passage in answer.code for each in _conflicting_constants(sentence, passage)),
        *(
            ConflictingSentence(passage, passage.text, None, is_same_topic_only=True)
            for passage in answer.code
        ),
    ]
    quotes = (
        *(Quoted(passage, tuple(sentences_of(passage.text))) for passage in found[:_MAX_PASSAGES]),
        *(Quoted(passage, ()) for passage in answer.code),
    )
    ordered = sorted(every, key=lambda conflict: not conflict.is_plain)
    return Claim(sentence, quotes, conflicts=tuple(ordered), role="chatbot")


def _conflicting_constants(sentence: str, code: Passage) -> Iterator[ConflictingSentence]:
    """Yield constants that conflict, as `MAX_UPLOAD_MB = 25` does with "uploads may have 10 MB"."""
    amounts = [each for each in parse(sentence, "en").amounts if not each.is_vague]
    if any(each.value in re.findall(r"\d+", code.text.replace("_", "")) for each in amounts):
        return
    counted = stems(" ".join(f"{each.unit or ''} {each.noun or ''}" for each in amounts))
    for constant in _CONSTANT.finditer(code.text):
        words = stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", constant[1])) - _ANY_LIMIT
        if len(words) >= _MIN_CONTENT_WORDS and words <= stems(sentence) and words & counted:
            yield ConflictingSentence(code, constant[0].strip(), None, is_plain=True)


def _nearest_sentences(sentence: str, found: Sequence[Passage]) -> Iterator[ConflictingSentence]:
    wanted = stems(sentence)
    shared = {
        (passage, text): len(wanted & stems(f"{passage.title} {text}")) + len(wanted & stems(text))
        for passage in found
        for text in sentences_of(passage.text)
    }
    for passage, text in sorted(shared, key=lambda each: -shared[each])[:_MAX_NEAR]:
        yield ConflictingSentence(passage, text, None, is_same_topic_only=True)
