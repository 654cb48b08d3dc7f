"""Fetches a model's files from the hub, once, and starts ONNX Runtime."""

import os
from dataclasses import dataclass
from typing import Any

from draftd.errors import Outage

_THREADS = 2
# Both libraries read these when they are imported.
_QUIET_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
}


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str
    """The commit of the weights, pinned because thresholds were measured on them."""
    megabytes: int

    def fetch(self, filename: str) -> str:
        """Return the file's path. For a pinned revision, a cached file costs no network call."""
        _silence_libraries()
        from huggingface_hub import hf_hub_download

        try:
            return hf_hub_download(self.name, filename, revision=self.revision, token=False)
        except Exception as error:  # the hub's client lets through whatever its transports raise
            raise Outage(
                f"The model {self.name} could not be fetched ({type(error).__name__})",
                remedy="check that huggingface.co can be reached, and that HF_HOME "
                f"(~/.cache/huggingface by default) is writable and has {self.megabytes} MB free",
            ) from error

    def tokenizer(self, max_tokens: int) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(self.fetch("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return tokenizer


def open_session(graph: str | bytes) -> Any:
    """Return a session for an ONNX model, given as a path or as its bytes."""
    _silence_libraries()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.intra_op_num_threads = _THREADS
    # A thread that spins while it waits starves the other on a busy server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _silence_libraries() -> None:
    for variable, value in _QUIET_ENVIRONMENT.items():
        os.environ.setdefault(variable, value)
