"""The local checker on a chatbot's answers. Both sets are model-labelled; tune on `tune` only."""

import json
from collections import Counter
from importlib.resources import files
from pathlib import Path

from draftd.daemon.verify.contradictions import ChatAnswer, contradictions
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.wiring.context import unsaved_docs
from draftd.daemon.wiring.engines import local_checker
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.search import EmbeddingSearch

SETS = Path(__file__).with_name("chatbot")


def marked(name, first=None):
    """Count the answers that are marked as wrong, by their label. Each label has 30."""
    cases = map(json.loads, (SETS / f"{name}.jsonl").read_text("utf-8").splitlines()[:first])
    folder = Path(str(files("draftd.daemon.evaluation") / "sets" / name / "docs"))
    with unsaved_docs([DocsRoot(folder)]) as docs:
        verifier = Verifier(local_checker(), EmbeddingSearch(docs, Embedder()))
        return Counter(
            case["label"]
            for case in cases
            if contradictions([ChatAnswer(case["question"], case["answer"])], verifier)
        )


def test_wrong_answers_are_marked_and_no_others():
    counts = marked("tune", first=24)
    assert counts["wrong"] >= 4
    assert counts.keys() == {"wrong"}
