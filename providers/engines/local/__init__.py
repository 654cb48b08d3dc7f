"""The engine that needs no key. It composes nothing: it offers passages of the docs."""

from draftd.providers.engines.local.checker import LocalChecker
from draftd.providers.engines.local.writer import LocalWriter

__all__ = ["LocalChecker", "LocalWriter"]
