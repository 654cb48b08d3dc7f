"""Parses a sentence far enough for code to compare its figures and conditions."""

from draftd.providers.grammar.amounts import Amount
from draftd.providers.grammar.clauses import Clause
from draftd.providers.grammar.parse import Parsed, Statement, parse
from draftd.providers.grammar.tokens import LANGUAGES, language_of

__all__ = ["LANGUAGES", "Amount", "Clause", "Parsed", "Statement", "language_of", "parse"]
