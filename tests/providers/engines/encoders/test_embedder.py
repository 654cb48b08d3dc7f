import os
import subprocess
import sys

import numpy as np
import pytest

from draftd.providers.engines.encoders.embedder import Embedder

SCRIPT = """
from draftd.errors import Outage
from draftd.providers.engines.encoders.embedder import Embedder
try:
    print(Embedder().embed(["Hello"]).shape)
except Outage as error:
    print(error)
"""


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


def embed_in_a_new_process(hub, **variables):
    variables |= hub.variables
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = ["A hot kiln", "clay " * 1000, "A cold lake", "", "broken \ud800 text"]
    together = embedder.embed(texts)
    assert np.allclose(together, [embedder.embed([text])[0] for text in texts], atol=1e-4)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)


def test_a_cached_model_is_used_silently_and_without_the_network(embedder, hub):
    embedder.embed(["Fetch it"])
    ran = embed_in_a_new_process(hub)
    assert (ran.stdout, ran.stderr, hub.requests) == ("(1, 384)\n", "", [])


def test_a_failed_fetch_is_an_outage_with_a_remedy(hub, tmp_path):
    ran = embed_in_a_new_process(hub, HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
    assert "check that huggingface.co can be reached" in ran.stdout
    assert ran.stderr == ""
