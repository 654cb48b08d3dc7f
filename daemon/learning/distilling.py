"""Has a model turn replies into general answers, and keeps those that the replies bear out."""

from collections.abc import Sequence
from datetime import datetime

from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.learning.exchanges import Exchange, has_a_name_from
from draftd.daemon.verify.prices import prices_in
from draftd.evidence import Passage
from draftd.printable import one_line
from draftd.prompts.distil import Statement
from draftd.providers.engines.learner import Learner
from draftd.providers.evidence.quotes import locate
from draftd.providers.grammar.numbers import NUMBER, in_digits, plain, value_of
from draftd.providers.literals import LINK, unbacked
from draftd.providers.redaction import HIDDEN
from draftd.providers.text import language
from draftd.state.learnt import Proposal


def distil(exchanges: Sequence[Exchange], learner: Learner, now: datetime) -> list[Proposal]:
    numbered = dict(enumerate(exchanges, 1))
    statements = learner.distil([(each.asked, each.reply) for each in exchanges]).statements
    return [
        Proposal(
            question=one_line(each.question),
            answer=one_line(each.answer),
            last_said=exchange.at,
            proposed_at=now,
        )
        for each in statements
        if each.scope == "everyone" and (exchange := numbered.get(each.exchange))
        if _is_borne_out(each, exchange)
        and not _names_them(f"{each.question} {each.answer}", exchange)
    ]


def has_only_figures_of(answer: str, source: str) -> bool:
    """Tell whether a source has each of an answer's figures, links and codes."""
    known = _figures(source) | _figures(in_digits(source, language(source))) | {"1"}
    return not unbacked(answer, source) and _figures(answer) <= known


def _figures(text: str) -> set[str]:
    return {plain(value_of(each)) for each in NUMBER.finditer(text)}


def _is_borne_out(statement: Statement, exchange: Exchange) -> bool:
    is_quoted = locate(statement.quote, Passage(exchange.reply, "", ""))
    is_usable = (
        statement.question
        and 0 < len(statement.answer) <= MAX_NOTE_CHARS
        and HIDDEN not in statement.answer
    )
    # An error's code or a plan's name may stand in the question alone. A price may not.
    is_theirs = prices_in(statement.answer) and not has_only_figures_of(
        statement.answer, exchange.reply
    )
    has_sources = has_only_figures_of(
        statement.answer, f"{exchange.reply}\n{LINK.sub(' ', exchange.asked)}"
    )
    return bool(is_quoted and is_usable and has_sources and not is_theirs)


def _names_them(text: str, exchange: Exchange) -> bool:
    return exchange.person in text.lower() or has_a_name_from(exchange.name, text)
