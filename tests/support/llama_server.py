"""A real SmolLM2 behind llama.cpp's server, on loopback.

To serve one for `make eval`:

    .venv/bin/python -m tests.support.llama_server HuggingFaceTB/SmolLM2-1.7B-Instruct 8080
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.servers import free_port

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CONTEXT = 8192
# The setters of a GGUF file, each with its key in the checkpoint's config.
_SHAPE = {
    "add_block_count": "num_hidden_layers",
    "add_context_length": "max_position_embeddings",
    "add_embedding_length": "hidden_size",
    "add_feed_forward_length": "intermediate_size",
    "add_head_count": "num_attention_heads",
    "add_head_count_kv": "num_key_value_heads",
    "add_layer_norm_rms_eps": "rms_norm_eps",
    "add_rope_freq_base": "rope_theta",
}


@contextmanager
def llama_server(model=SMALLEST):
    """Yield its address."""
    port = free_port()
    command = [sys.executable, "-m", __name__, model, str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("Serving")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _convert(checkpoint, target):
    """The model's makers publish safetensors, and llama.cpp reads GGUF."""
    import gguf
    import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16)
    from safetensors import safe_open

    config = json.loads((checkpoint / "config.json").read_text())
    file = gguf.GGUFWriter(target, "llama")
    for setter, key in _SHAPE.items():
        getattr(file, setter)(config[key])
    _describe_tokenizer(checkpoint, file)

    head_width = config["hidden_size"] // config["num_attention_heads"]
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(checkpoint / "model.safetensors", "numpy") as weights:
        for key in weights.offset_keys():
            tensor = weights.get_tensor(key).astype("float32")
            name = names.get_name(key.removesuffix(".weight"))
            if name.endswith(("attn_q", "attn_k")):
                tensor = tensor[_rotary_order(len(tensor), head_width)]
            kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim == 2 else "F32"]
            file.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


def _describe_tokenizer(checkpoint, file):
    import gguf
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    numbers, controls = range(tokenizer.get_vocab_size()), tokenizer.get_added_tokens_decoder()
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list([tokenizer.id_to_token(number) for number in numbers])
    file.add_token_types(
        [gguf.TokenType["CONTROL" if n in controls else "NORMAL"] for n in numbers]
    )
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(file, quiet=True)


def _rotary_order(rows, head_width):
    """The checkpoint rotates each row with one half a head on. llama.cpp rotates neighbours."""
    half = head_width // 2
    firsts = (row for row in range(rows) if row % head_width < half)
    return [row for first in firsts for row in (first, first + half)]


def _serve(model, port):
    # Threads that spin while they wait are many times slower when other tests run beside them.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    import xllamacpp
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "model.safetensors"]
    checkpoint = Path(snapshot_download(model, allow_patterns=wanted, token=False))
    settings = xllamacpp.CommonParams()
    settings.hostnames, settings.port = ["127.0.0.1"], port
    settings.n_ctx, settings.n_parallel, settings.verbosity = _CONTEXT, 1, 1
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = 2
    with TemporaryDirectory() as folder:
        settings.model.path = f"{folder}/model.gguf"
        _convert(checkpoint, settings.model.path)
        server = xllamacpp.Server(settings)
    print(f"Serving {model} at {server.listening_address}", flush=True)
    signal.pause()


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
