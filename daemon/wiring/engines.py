"""Puts together the engine that the config names. Each imports its libraries only when built."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from draftd.daemon.config.load import read_text
from draftd.daemon.config.schema import Config, Model
from draftd.daemon.config.secrets import API_KEY, MODEL_KEY, optional_secret, secret
from draftd.daemon.core.budget import Budget, Budgeted
from draftd.daemon.core.context import Engine, Meter, Skill, utc_now
from draftd.providers.engines.engine import Checker
from draftd.providers.evidence.docs.library import Docs
from draftd.providers.evidence.docs.search import EmbeddingSearch, KeywordSearch
from draftd.usage import ModelCall

if TYPE_CHECKING:
    from draftd.daemon.wiring.qualification import Qualification
    from draftd.providers.engines.prompted import ChatModel, Founder

_OUTLINE_CHARACTERS = 14_000
_TITLES_CHARACTERS = 2_000


def engine_maker(
    config: Config,
    folder: Path,
    meter: Meter,
    budget: Budget | None = None,
    now: Callable[[], datetime] = utc_now,
) -> Callable[[Docs], Engine]:
    """Read the key and the instructions now, and leave the loading for later."""
    path = config.owner.instructions
    instructions = read_text(path, remedy="check owner.instructions") if path else ""
    rules = re.sub(r"(?s)<!--.*?-->", "", instructions)
    build: Callable[[Founder, Docs], Engine]
    match config.model.engine:
        case "claude":
            build = partial(_claude, config.model, secret(API_KEY, folder), meter, budget)
        case "openai":
            build = partial(_openai, config, optional_secret(MODEL_KEY, folder), meter, now)
        case "local":
            build = _local

    def make(docs: Docs) -> Engine:
        from draftd.providers.engines.prompted import Founder

        return build(Founder(config.owner.name, config.owner.business, rules.strip()), docs)

    return make


def local_checker() -> Checker:
    from draftd.providers.engines.encoders.cross import Entailment
    from draftd.providers.engines.entailment.checker import EntailmentChecker
    from draftd.providers.engines.wording.checker import WordingRules

    return WordingRules(EntailmentChecker(Entailment()))


def qualification(config: Config, key: str | None, now: Callable[[], datetime]) -> "Qualification":
    """Return the standing of the `openai` engine's model. Its exam is charged to no mail."""
    from draftd.daemon.wiring.qualification import Qualification
    from draftd.providers.engines.openai import ChatCompletions

    chat = ChatCompletions(config.model.model_name, key, config.model.url, lambda usage: None)
    return Qualification(config.model, chat, config.state.dir, now)


def _claude(
    model: Model, key: str, meter: Meter, budget: Budget | None, founder: "Founder", docs: Docs
) -> Engine:
    from draftd.providers.engines.claude import Claude

    def on_usage(usage: ModelCall) -> None:
        meter.add(usage)
        if budget:
            budget.charge(usage)

    chat = Claude(model.model_name, key, model.url, on_usage, model.workspace)
    return _capable(Budgeted(chat, budget) if budget else chat, model, founder, docs)


def _openai(
    config: Config,
    key: str | None,
    meter: Meter,
    now: Callable[[], datetime],
    founder: "Founder",
    docs: Docs,
) -> Engine:
    from draftd.daemon.wiring.qualification import QualifiedChecker
    from draftd.providers.engines.openai import ChatCompletions

    model, standing = config.model, qualification(config, key, now)
    is_capable = standing.result().has_passed
    chat = ChatCompletions(model.model_name, key, model.url, meter.add, is_small=not is_capable)
    if not is_capable:
        return _small(chat, founder, docs)
    engine = _capable(chat, model, founder, docs)
    return replace(engine, checker=QualifiedChecker(engine.checker, chat, standing))


def _capable(chat: "ChatModel", model: Model, founder: "Founder", docs: Docs) -> Engine:
    from draftd.providers.engines.learner import PromptedLearner
    from draftd.providers.engines.prompted import PromptedEngine
    from draftd.providers.engines.second_opinion import SecondOpinion

    search = KeywordSearch(docs)

    def outline() -> str:
        # Of docs that the writer gets whole, no section needs naming.
        with_headings = not search.is_shown_whole()
        return docs.outline().as_text(_OUTLINE_CHARACTERS, with_headings=with_headings)

    prompted = PromptedEngine(chat, founder, outline, has_local_checker=bool(model.checker))
    checker = SecondOpinion(prompted, local_checker()) if model.checker else prompted
    learner = PromptedLearner(chat, founder)
    return Engine(prompted, checker, search, grader=prompted, file_reader=prompted, learner=learner)


def _small(chat: "ChatModel", founder: "Founder", docs: Docs) -> Engine:
    from draftd.providers.engines.encoders.cross import Answering, Entailment
    from draftd.providers.engines.encoders.embedder import Embedder
    from draftd.providers.engines.entailment.checker import EntailmentChecker
    from draftd.providers.engines.entailment.judge import RelevanceJudge
    from draftd.providers.engines.prompted import SmallEngine
    from draftd.providers.engines.wording.checker import WordingRules

    def titles() -> str:
        return docs.outline().as_text(_TITLES_CHARACTERS, with_headings=False)

    embedder = Embedder()
    judge = RelevanceJudge(Answering(), embedder, founder.business)
    writer = SmallEngine(chat, founder, titles, has_local_checker=True)
    # A small model's search terms are too poor to search by keyword alone.
    search = EmbeddingSearch(docs, embedder)
    return Engine(writer, WordingRules(EntailmentChecker(Entailment(), judge)), search, Skill.SMALL)


def _local(founder: "Founder", docs: Docs) -> Engine:
    from draftd.providers.engines.encoders.cross import Entailment
    from draftd.providers.engines.encoders.embedder import Embedder
    from draftd.providers.engines.entailment.checker import EntailmentChecker
    from draftd.providers.engines.local.checker import LocalChecker
    from draftd.providers.engines.local.writer import LocalWriter
    from draftd.providers.engines.wording.checker import WordingRules

    embedder = Embedder()
    search = EmbeddingSearch(docs, embedder)
    checker = WordingRules(LocalChecker(EntailmentChecker(Entailment())))
    return Engine(LocalWriter(embedder, search, founder.business), checker, search, Skill.QUOTES)
