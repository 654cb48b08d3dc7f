"""Verifiers that leave one of their parts out."""

from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.text import verify_text
from draftd.evidence import Passage
from draftd.providers.engines.entailment.checker import EntailmentChecker
from draftd.providers.engines.local.checker import LocalChecker
from draftd.providers.engines.wording.checker import WordingRules
from tests.support.scripted import Scripted


def without_a_model():
    """The local engine's, except that asking its model raises."""
    return Verifier(WordingRules(LocalChecker(EntailmentChecker(model=None))), None)


def wording_rules():
    """The local checker's rules, with a model that agrees to anything."""
    return WordingRules(Scripted())


def objection(claim, source, title="", checker=None):
    """What code and the rules on wording have against a claim."""
    passage = Passage(source, "docs.md", "1", title=title)
    rulings = verify_text(claim, Verifier(checker or wording_rules(), None, "Kettle"), passage)
    return next(filter(None, (ruling.objection for ruling in rulings)), None)
