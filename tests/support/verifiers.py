"""Verifiers that leave one of their two parts out."""

from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.text import verify_text
from draftd.providers.engines.entailment import EntailmentChecker
from draftd.providers.engines.local import LocalChecker
from draftd.providers.evidence.source import Passage
from tests.support.scripted import Scripted


def without_a_model():
    """The local engine's, except that asking its model raises."""
    return Verifier(LocalChecker(EntailmentChecker(model=None)), None)


def objection(claim, source, title=""):
    """What code alone has against a claim. The checker agrees to anything."""
    passage = Passage(source, "docs.md", "1", title=title)
    rulings = verify_text(claim, Verifier(Scripted(), None, "Kettle"), passage)
    return next(filter(None, (ruling.objection for ruling in rulings)), None)
