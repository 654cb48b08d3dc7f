"""Two ways to search the docs: by their words, and by their meaning."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Protocol

from draftd.evidence import Passage
from draftd.providers.evidence.docs.index import to_passage
from draftd.providers.evidence.docs.library import Docs
from draftd.providers.evidence.source import Query

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

WHOLE_DOCS_CHARACTERS = 20_000
"""The size up to which showing the whole docs costs less than a missed passage would."""
MAX_QUERY_PHRASES = 64
_RESULTS_BY_TERMS = 4

# Beside its own words, a passage counts as being about its heading and its page. That ranks a
# section on the subject above one that mentions it in passing.
_HEADING_WEIGHT = 0.3
_PAGE_WEIGHT = 0.5
# The model blurs error codes and names, so the best keyword matches get a head start.
_KEYWORD_BONUSES = [0.07 / (1 + rank / 5) for rank in range(30)]
_NOT_EMBEDDED = re.compile(r" \(https?://\S+\)|\s\(\w+ plan\)|^    .*", re.M)
_VECTOR_VERSION = 2
"""The version of how vectors are computed. Raise it to have all of them computed again."""
_BATCH_SIZE = 16


class _Search:
    def __init__(self, docs: Docs) -> None:
        self._docs = docs

    def refetch_and_check(self, cited: Iterable[tuple[str, str]]) -> bool:
        return self._docs.refetch_and_check(cited)

    def refresh(self) -> None:
        self._docs.refresh()

    def has(self, version: str) -> bool:
        return self._docs.index().has_version(version)

    def outages(self) -> list[str]:
        return self._docs.outages()

    def is_shown_whole(self) -> bool:
        return False

    def section_of(self, passage: Passage) -> list[Passage]:
        rows = self._docs.index().beside(passage.version, passage.where)
        return list(map(to_passage, rows)) or [passage]

    def named(self, name: str) -> list[Passage]:
        if (found := self._docs.outline().find(name)) is None:
            return []
        page, titles = found
        passages = map(to_passage, self._docs.index().on_page(page))
        return [passage for passage in passages if passage.title in titles]


class KeywordSearch(_Search):
    def is_shown_whole(self) -> bool:
        return bool(self._docs.index().all_within(WHOLE_DOCS_CHARACTERS))

    def search(self, query: Query) -> list[Passage]:
        index = self._docs.index()
        everything = index.all_within(WHOLE_DOCS_CHARACTERS)
        # The terms lead: a rare word of the customer's own can outscore all of them by chance.
        by_terms = index.matching(_phrases(Query("", query.terms)), _RESULTS_BY_TERMS)
        rows = dict.fromkeys(by_terms + index.matching(_phrases(query), query.limit) + everything)
        return [to_passage(row) for row in rows][: len(everything) or query.limit]


class TextEmbedder(Protocol):
    @property
    def name(self) -> str:
        """Return a name that differs between models whose vectors cannot be compared."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """Return a unit vector for each text, one a row."""


class EmbeddingSearch(_Search):
    def __init__(self, docs: Docs, embedder: TextEmbedder) -> None:
        super().__init__(docs)
        self._vectors_at = lru_cache(1)(self._load_vectors)
        self._embedder = embedder
        self._model = f"{embedder.name} {_VECTOR_VERSION}"

    def search(self, query: Query) -> list[Passage]:
        versions, rows, vectors = self._vectors_at(self._docs.revision)
        if not versions:
            return []
        index = self._docs.index()
        # Half for the question alone, since a follow-up may as well change the subject.
        alone = " ".join([*query.terms, query.text])
        texts = [alone, f"{query.context} {alone}"] if query.context else [alone]
        wanted = self._embedder.embed(texts).mean(axis=0)
        scores = vectors @ wanted
        matches = index.matching(_phrases(query), len(_KEYWORD_BONUSES))
        for (version, *_), bonus in zip(matches, _KEYWORD_BONUSES, strict=False):
            if version in rows:  # else another process has added it since
                scores[rows[version]] += bonus
        best = (-scores).argpartition(range(min(query.limit, len(scores))))[: query.limit]
        return [to_passage(row) for row in index.with_versions(versions[at] for at in best)]

    def _load_vectors(
        self, _revision: int
    ) -> "tuple[list[str], dict[str, int], NDArray[np.float32]]":
        import numpy as np  # not at the top, where users of KeywordSearch would pay for it

        self._embed_new_passages()
        by_version: dict[str, NDArray[np.float32]] = {}
        for _, stored in groupby(self._docs.index().vectors(self._model), itemgetter(0)):
            own = {version: np.frombuffer(vector, np.float32) for _, version, vector in stored}
            page = np.sum(list(own.values()), axis=0)
            page *= _PAGE_WEIGHT / np.linalg.norm(page)
            by_version |= {version: vector + page for version, vector in own.items()}
        rows = {version: at for at, version in enumerate(by_version)}
        return list(by_version), rows, np.array(list(by_version.values()))

    def _embed_new_passages(self) -> None:
        index = self._docs.index()
        new = [to_passage(row) for row in index.lacking_vectors(self._model)]
        if not new:
            return
        batches = [new[at : at + _BATCH_SIZE] for at in range(0, len(new), _BATCH_SIZE)]
        for batch in self._docs.progress(batches, "Embedding the docs"):
            vectors = self._embedder.embed([gist(passage) for passage in batch])
            vectors += _HEADING_WEIGHT * self._embedder.embed([_heading_gist(p) for p in batch])
            pairs = zip(batch, vectors, strict=True)
            index.store_vectors(self._model, {p.version: vector.tobytes() for p, vector in pairs})


def gist(passage: Passage) -> str:
    """Return the text to embed: a passage's title and words, without links, badges or code."""
    return ". ".join(_NOT_EMBEDDED.sub("", part) for part in (passage.title, passage.text))


def _heading_gist(passage: Passage) -> str:
    return _NOT_EMBEDDED.sub("", passage.heading)


def _phrases(query: Query) -> list[str]:
    words = re.findall(r"\w+", " ".join([query.text, *query.terms]).lower())
    return list(dict.fromkeys([*query.terms, *words]))[:MAX_QUERY_PHRASES]
