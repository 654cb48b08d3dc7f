"""The checker that runs on this machine. No chat model has a say in it."""

from draftd.providers.engines.entailment.checker import EntailmentChecker
from draftd.providers.engines.entailment.judge import Judge

__all__ = ["EntailmentChecker", "Judge"]
