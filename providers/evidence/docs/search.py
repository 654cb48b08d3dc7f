"""Two ways to search the docs: by their words, and by their meaning."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Protocol

from draftd.providers.evidence.docs.library import Docs, to_passage
from draftd.providers.evidence.source import Passage, Query

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RESULTS = 6
WHOLE_DOCS_CHARACTERS = 16_000
"""Docs up to this size cost less to show whole than a missed passage would."""
MAX_QUERY_PHRASES = 64
_PASSAGES_A_COMMIT = 16
_PAGE_WEIGHT = 0.5
"""A passage on a page about the question beats one that mentions it in passing."""


class KeywordSearch:
    def __init__(self, docs: Docs) -> None:
        self._docs = docs

    def search(self, query: Query) -> list[Passage]:
        index = self._docs.index()
        words = re.findall(r"\w+", " ".join([*query.terms, query.text]).lower())
        phrases = list(dict.fromkeys([*query.terms, *words]))[:MAX_QUERY_PHRASES]
        everything = index.all_within(WHOLE_DOCS_CHARACTERS)
        matches = index.matching(phrases, len(everything) or RESULTS)
        return [to_passage(row) for row in dict.fromkeys(matches + everything)]


class Embeds(Protocol):
    @property
    def name(self) -> str:
        """Differs between models whose vectors cannot be compared."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """Return a row of length 1 for each text."""


class EmbeddingSearch:
    def __init__(self, docs: Docs, embedder: Embeds) -> None:
        self._docs = docs
        self._embedder = embedder

    def search(self, query: Query) -> list[Passage]:
        versions, vectors = self._vectors
        if not versions:
            return []
        [wanted] = self._embedder.embed([" ".join([query.text, *query.terms])])
        nearest = (-(vectors @ wanted)).argsort()[:RESULTS]
        rows = self._docs.index().with_versions(versions[place] for place in nearest)
        return [to_passage(row) for row in rows]

    @cached_property
    def _vectors(self) -> "tuple[list[str], NDArray[np.float32]]":
        import numpy as np  # not at the top, where users of KeywordSearch would pay for it

        self._embed_new_passages()
        by_version: dict[str, NDArray[np.float32]] = {}
        for _, rows in groupby(self._docs.index().vectors(self._embedder.name), itemgetter(0)):
            own = {version: np.frombuffer(vector, np.float32) for _, version, vector in rows}
            page = np.sum(list(own.values()), axis=0)
            page *= _PAGE_WEIGHT / np.linalg.norm(page)
            by_version |= {version: vector + page for version, vector in own.items()}
        return list(by_version), np.array(list(by_version.values()))

    def _embed_new_passages(self) -> None:
        index, model = self._docs.index(), self._embedder.name
        new = [to_passage(row) for row in index.lacking_vectors(model)]
        if not new:
            return
        for start in self._docs.progress(
            range(0, len(new), _PASSAGES_A_COMMIT), "Embedding the docs"
        ):
            batch = new[start : start + _PASSAGES_A_COMMIT]
            vectors = self._embedder.embed([gist(passage) for passage in batch])
            pairs = zip(batch, vectors, strict=True)
            index.store_vectors(model, {p.version: vector.tobytes() for p, vector in pairs})


def gist(passage: Passage) -> str:
    """Return what gives a passage its meaning: its title and its words, without links or code."""
    return f"{passage.title}. " + re.sub(r" \(https?://\S+\)|^    .*", "", passage.text, flags=re.M)
