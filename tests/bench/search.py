"""How a search grows with the docs."""

import random
import re
from collections import Counter
from contextlib import ExitStack
from functools import partial
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.research.sources import DocsSource
from draftd.daemon.wiring.context import unsaved_docs
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.engine import Conversation
from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.search import EmbeddingSearch, KeywordSearch
from draftd.providers.evidence.source import Query
from draftd.providers.text import content_words
from draftd.state.index import DocsIndex
from tests.bench.rig import Row, at_most, ratio, seconds_of, side_by_side

_SET = files("draftd.daemon.evaluation") / "sets" / "tune"
_QUESTIONS = [
    "How many days do I have to answer a chargeback?",
    "Can patients book their own appointments online?",
    "What does the plan cost for a practice with three people?",
    "Why are the reminders not being sent?",
    "How do I export all of my patient records?",
]
_RARE_WORDS = 30_000


class _RandomForPages:
    """Embedding 30,000 passages would take minutes, and has no bearing on a search's time."""

    name = "bench"

    def __init__(self):
        self.real = None

    def embed(self, texts):
        if self.real:
            return self.real.embed(texts)
        return np.random.default_rng(len(texts[0])).standard_normal((len(texts), 384), np.float32)


def word_source(seed):
    """Words follow Zipf's law, and the commonest are those of real docs, in their real order."""
    text = " ".join(page.read_text() for page in (_SET / "docs").iterdir()).lower()
    words = [word for word, _ in Counter(re.findall(r"[a-z]+", text)).most_common()]
    words += [f"term{number}x" for number in range(_RARE_WORDS)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    rng = random.Random(seed)
    return lambda number: " ".join(rng.choices(words, cum_weights=weights, k=number))


def write_pages(folder, count, seed=1):
    some = word_source(seed)
    for number in range(count):
        sections = "".join(f"\n## {some(3)}\n\n{some(60)}.\n" for _ in range(3))
        (folder / f"{number}.md").write_text(f"# {some(3)}\n{sections}")


def _seconds_of_research(docs):
    """As for each mail of a pass: the outline, two named sections and a search."""
    library, text = KeywordSearch(docs), _QUESTIONS[0]
    names = [each.title for each in library.search(Query(_QUESTIONS[1], limit=2))]

    def work():
        docs.outline().as_text(14_000)
        research = Research(DocsSource(library, text, widens=True), (), Conversation("", ()))
        research.search([Query(text, content_words(text)[-2:], sections=names)])

    return seconds_of(work)


def search(_):
    embedder = _RandomForPages()
    queries = [Query(text, content_words(text)[-2:]) for text in _QUESTIONS]

    def seconds_a_search(source):
        return seconds_of(lambda: list(map(source.search, queries))) / len(queries)

    with ExitStack() as stack:
        libraries = []
        for count in (10_000, 1_000):
            write_pages(folder := Path(stack.enter_context(TemporaryDirectory())), count)
            libraries.append(stack.enter_context(unsaved_docs([DocsRoot(folder)])))
        by_meaning = [EmbeddingSearch(docs, embedder) for docs in libraries]
        for source in by_meaning:
            source.search(queries[0])
        embedder.real = Embedder()
        for name, sources in (("keyword", map(KeywordSearch, libraries)), ("meaning", by_meaning)):
            measured = side_by_side([partial(seconds_a_search, each) for each in sources], 9)
            yield ratio(f"search by {name}, 10,000 pages to 1,000", *measured, 3)
        measured = side_by_side([partial(_seconds_of_research, each) for each in libraries], 5)
        yield ratio("research for a mail, 10,000 pages to 1,000", *measured, 3)
        with patch.object(DocsIndex, "replace_page") as indexed:
            seconds = seconds_of(libraries[0].refresh)
        yield at_most("unchanged pages indexed again", indexed.call_count, 0)
        yield Row("seeing that 10,000 are unchanged", f"{seconds * 1000:,.0f} ms", "", "", "", True)
