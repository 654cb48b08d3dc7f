"""The engine that needs no key. It offers passages of the docs, and composes nothing."""

from draftd.providers.engines.local.checker import LocalChecker
from draftd.providers.engines.local.writer import LocalWriter

__all__ = ["LocalChecker", "LocalWriter"]
