"""A small sentence-embedding model on the CPU, fetched once from the model hub."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from draftd.providers.engines.encoders.runtime import HubModel, open_session
from draftd.providers.text import encodable

Vectors = NDArray[np.float32]

MODEL = HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", 100)
MAX_TOKENS = 256
"""The text length that the model was trained on. The rest of a longer text is ignored."""
_DIMENSIONS = 384


class Embedder:
    name = f"{MODEL.name}@{MODEL.revision[:7]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of length 1 for each text, so that a dot product is a cosine."""
        ids = [self._tokenizer.encode(encodable(text)).ids for text in texts]
        vectors = np.empty((len(texts), _DIMENSIONS), np.float32)
        # Only texts of one length share a batch: on a CPU, padding costs more than it saves.
        for length in set(map(len, ids)):
            rows = [row for row, tokens in enumerate(ids) if len(tokens) == length]
            vectors[rows] = self._run([ids[row] for row in rows]).mean(axis=1)
        return _normalised(vectors)

    def embed_words(self, text: str) -> tuple[list[str], Vectors]:
        """Return the words of a text, and a row for what each means in that text."""
        encoding = self._tokenizer.encode(encodable(text))
        [tokens] = self._run([encoding.ids])
        numbers = sorted(set(encoding.word_ids) - {None})
        words = [text[slice(*encoding.word_to_chars(number))] for number in numbers]
        rows = [tokens[slice(*encoding.word_to_tokens(number))].mean(axis=0) for number in numbers]
        return words, _normalised(np.array(rows, np.float32).reshape(-1, _DIMENSIONS))

    def _run(self, batch: list[list[int]]) -> Vectors:
        """Return a vector for each token of each text."""
        ids = np.array(batch, np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors: Vectors = self._session.run(None, inputs)[0]
        return vectors

    @cached_property
    def _tokenizer(self) -> Any:
        return MODEL.tokenizer(MAX_TOKENS)

    @cached_property
    def _session(self) -> Any:
        return open_session(MODEL.fetch("onnx/model.onnx"))


def _normalised(vectors: Vectors) -> Vectors:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
