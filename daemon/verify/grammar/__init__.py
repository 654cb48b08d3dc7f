"""Takes a sentence apart, far enough for code to compare its figures and conditions."""

from draftd.daemon.verify.grammar.amounts import Amount
from draftd.daemon.verify.grammar.clauses import Clause
from draftd.daemon.verify.grammar.parse import Parsed, Statement, parse
from draftd.daemon.verify.grammar.vocabulary import LANGUAGES, language_of

__all__ = ["LANGUAGES", "Amount", "Clause", "Parsed", "Statement", "language_of", "parse"]
