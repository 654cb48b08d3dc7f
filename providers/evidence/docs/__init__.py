"""The owner's docs as evidence: files are split into passages, indexed and searched."""

from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.library import Docs
from draftd.providers.evidence.docs.search import EmbeddingSearch, KeywordSearch

__all__ = ["Docs", "DocsRoot", "EmbeddingSearch", "KeywordSearch"]
