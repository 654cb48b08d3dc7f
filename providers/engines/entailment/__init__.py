"""The checker that runs on this machine, without a chat model."""

from draftd.providers.engines.entailment.checker import EntailmentChecker
from draftd.providers.engines.entailment.judge import Judge

__all__ = ["EntailmentChecker", "Judge"]
