"""Cross-encoders: models that read two texts together, and give a score for each label.

Their checkpoints go to ONNX Runtime one layer at a time, straight from the downloaded file. So
nothing is converted, and only 28 MB of the weights are in memory at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from draftd.errors import DraftdError, Outage
from draftd.providers.engines.encoders.runtime import HubModel, open_session
from draftd.providers.text import encodable

Array = NDArray[Any]

MAX_TOKENS = 512
_LAYERS = 12
_HEAD_WIDTH = 64
_PAIRS_AT_ONCE = 16


class CrossEncoder(ABC):
    model: ClassVar[HubModel]
    _layers: ClassVar[str]
    _attention: ClassVar[tuple[str, str, str]]
    _head: ClassVar[Mapping[str, str]]

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """Return the logits of each pair. In a pair that is too long, the longer text is cut."""
        try:
            return [
                row
                for at in range(0, len(pairs), _PAIRS_AT_ONCE)
                for row in self._run(pairs[at : at + _PAIRS_AT_ONCE]).tolist()
            ]
        except DraftdError:
            raise
        except Exception as error:  # these libraries' errors share no other base
            raise Outage(
                f"The model {self.model.name} could not be run ({type(error).__name__})",
                remedy="the mail waits; if this lasts, check the free memory, or delete the model "
                "from HF_HOME (~/.cache/huggingface by default) to have it fetched again",
            ) from error

    @abstractmethod
    def _embed(self, encoding: Any) -> dict[str, Array]:
        """Return the inputs of layer.onnxtxt, apart from the weights."""

    def _run(self, pairs: Sequence[tuple[str, str]]) -> Array:
        states = [self._embed(self._tokenizer.encode(*map(encodable, pair))) for pair in pairs]
        query, key, value = (f"attention.self.{name}" for name in self._attention)
        parts = {"query": query, "key": key, "value": value}
        parts |= {"mix": "attention.output.dense", "mix_norm": "attention.output.LayerNorm"}
        parts |= {"up": "intermediate.dense", "down": "output.dense", "norm": "output.LayerNorm"}
        for layer in range(_LAYERS):
            weights = self._weights(parts, f"{self._layers}.{layer}.")
            for state in states:
                state["x"] = _compute("layer", **state, **weights)
        first_tokens = np.stack([state["x"][0] for state in states])
        return _compute("head", x=first_tokens, **self._weights(self._head))

    def _weights(self, parts: Mapping[str, str], prefix: str = "") -> dict[str, Array]:
        with self._open() as checkpoint:
            return {
                f"{name}_{kind}": checkpoint.get_tensor(f"{prefix}{part}.{kind}")
                for name, part in parts.items()
                for kind in ("weight", "bias")
            }

    def _rows(self, table: str, numbers: Sequence[int]) -> Array:
        with self._open() as checkpoint:
            rows = checkpoint.get_slice(f"{table}.weight")
            return np.concatenate([rows[number : number + 1] for number in numbers])

    def _normalised(self, x: Array, part: str) -> Array:
        weight, bias = self._weights({"norm": part}).values()
        return _compute("norm", x=x, weight=weight, bias=bias)

    @cached_property
    def _tokenizer(self) -> Any:
        return self.model.tokenizer(MAX_TOKENS)

    @cached_property
    def _path(self) -> str:
        return self.model.fetch("model.safetensors")

    def _open(self) -> Any:
        """Open the checkpoint anew, because every page read stays in memory until it is closed."""
        return safe_open(self._path, "numpy")


class Entailment(CrossEncoder):
    """A model that scores a premise and a claim for contradiction, entailment and neutrality."""

    model = HubModel(
        "cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7", 750
    )
    _layers = "deberta.encoder.layer"
    _attention = ("query_proj", "key_proj", "value_proj")
    _head: ClassVar = {"dense": "pooler.dense", "out": "classifier"}

    def _embed(self, encoding: Any) -> dict[str, Array]:
        words = self._rows("deberta.embeddings.word_embeddings", encoding.ids)
        used, apart = np.unique(_distance_buckets(len(words)), return_inverse=True)
        distances = self._rows("deberta.encoder.rel_embeddings", used.tolist())
        scale = np.array((3 * _HEAD_WIDTH) ** -0.5, np.float32)
        return {
            "x": self._normalised(words, "deberta.embeddings.LayerNorm"),
            "distances": self._normalised(distances, "deberta.encoder.LayerNorm"),
            "apart": apart,
            "content_scale": scale,
            "position_scale": scale,
        }


class Answering(CrossEncoder):
    """A model that scores whether a sentence holds the answer to a question."""

    model = HubModel(
        "cross-encoder/qnli-electra-base", "c7dea87c98b2269a935686c31336e97e837cbbeb", 450
    )
    _layers = "electra.encoder.layer"
    _attention = ("query", "key", "value")
    _head: ClassVar = {"dense": "classifier.dense", "out": "classifier.out_proj"}

    def _embed(self, encoding: Any) -> dict[str, Array]:
        tokens = len(encoding.ids)
        x = (
            self._rows("electra.embeddings.word_embeddings", encoding.ids)
            + self._rows("electra.embeddings.position_embeddings", range(tokens))
            + self._rows("electra.embeddings.token_type_embeddings", encoding.type_ids)
        )
        return {
            "x": self._normalised(x, "electra.embeddings.LayerNorm"),
            "distances": np.zeros_like(x[:1]),
            "apart": np.zeros((tokens, tokens), np.int64),
            "content_scale": np.array(_HEAD_WIDTH**-0.5, np.float32),
            "position_scale": np.array(0, np.float32),
        }


def _distance_buckets(tokens: int) -> Array:
    """Return DeBERTa v3's bucket for each pair of tokens: exact to 128 apart, then logarithmic."""
    exact = 128
    distance = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    far = np.log(np.maximum(abs(distance), exact) / exact) / np.log((MAX_TOKENS - 1) / exact)
    bucket = np.minimum(abs(distance), exact) + np.ceil(far * (exact - 1)).astype(np.int64)
    rows: Array = np.sign(distance) * bucket + 2 * exact
    return rows


def _compute(graph: str, **inputs: Array) -> Array:
    output: Array = _session(graph).run(None, inputs)[0]
    return output


@cache
def _session(graph: str) -> Any:
    from onnx.parser import parse_model

    text = (files(__package__) / f"{graph}.onnxtxt").read_text("utf-8")
    return open_session(parse_model(text).SerializeToString())
