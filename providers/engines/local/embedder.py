"""A small sentence-embedding model on the CPU, fetched once from the model hub."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from draftd.errors import Outage

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Pinned, because the engine's thresholds were measured on these weights."""
MAX_TOKENS = 256
"""What the model was trained on. The rest of a longer text is ignored."""
_DIMENSIONS = 384
_THREADS = 2
# Both libraries read these when they are imported.
_QUIET = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
}


class Embedder:
    name = f"{MODEL}@{REVISION[:7]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of length 1 for each text, so that a dot product is a cosine."""
        ids = [self._encode(text).ids for text in texts]
        vectors = np.empty((len(texts), _DIMENSIONS), np.float32)
        # Only texts of one length share a batch: on a CPU, padding costs more than it saves.
        for length in set(map(len, ids)):
            rows = [row for row, tokens in enumerate(ids) if len(tokens) == length]
            vectors[rows] = self._run([ids[row] for row in rows]).mean(axis=1)
        return _normalised(vectors)

    def embed_words(self, text: str) -> tuple[list[str], Vectors]:
        """Return the words of a text, and a row for what each means in that text."""
        encoding = self._encode(text)
        [tokens] = self._run([encoding.ids])
        numbers = sorted(set(encoding.word_ids) - {None})
        words = [text[slice(*encoding.word_to_chars(number))] for number in numbers]
        rows = [tokens[slice(*encoding.word_to_tokens(number))].mean(axis=0) for number in numbers]
        return words, _normalised(np.array(rows, np.float32).reshape(-1, _DIMENSIONS))

    def _encode(self, text: str) -> Any:
        tokenizer, _ = self._model
        # Broken mail can hold lone surrogates, which the tokenizer refuses.
        return tokenizer.encode(text.encode(errors="replace").decode())

    def _run(self, batch: list[list[int]]) -> Vectors:
        """Return a vector for each token of each text."""
        _, session = self._model
        ids = np.array(batch, np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors: Vectors = session.run(None, inputs)[0]
        return vectors

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        for variable, value in _QUIET.items():
            os.environ.setdefault(variable, value)
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors only
        options.intra_op_num_threads = _THREADS
        # A thread that spins while it waits starves the other on a busy server.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = _fetch("onnx/model.onnx")
        return tokenizer, onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def _normalised(vectors: Vectors) -> Vectors:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _fetch(filename: str) -> str:
    """Return the file's path. For a pinned revision, a cached file costs no network call."""
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(MODEL, filename, revision=REVISION, token=False)
    except Exception as error:  # the hub's client lets through whatever its transports raise
        raise Outage(
            f"The embedding model {MODEL} could not be fetched ({type(error).__name__})",
            remedy="check that huggingface.co can be reached, and that HF_HOME "
            "(~/.cache/huggingface by default) is writable and has 100 MB free",
        ) from error
