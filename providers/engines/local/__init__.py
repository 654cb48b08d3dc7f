"""The engine that needs no key. It composes nothing: it offers passages of the docs."""

from draftd.providers.engines.local.checker import VerbatimChecker
from draftd.providers.engines.local.embedder import Embedder
from draftd.providers.engines.local.writer import LocalWriter

__all__ = ["Embedder", "LocalWriter", "VerbatimChecker"]
