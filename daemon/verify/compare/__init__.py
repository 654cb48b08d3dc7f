"""Compares a sentence with its quotes, for the small changes that models overlook."""

from draftd.daemon.verify.compare import conditions, figures, names, negation
from draftd.daemon.verify.compare.comparison import Comparison, Context

__all__ = ["Comparison", "Context", "difference"]


def difference(comparison: Comparison) -> str | None:
    """Say how the sentence departs from its quotes, if code can tell that it does."""
    checks = [figures.faults, names.faults, negation.faults, conditions.faults]
    if comparison.is_a_copy:
        checks = [names.faults]  # it may still have lost the heading that names its plan
    return next((fault for check in checks for fault in check(comparison)), None)
