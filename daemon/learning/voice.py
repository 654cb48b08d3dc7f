"""Has a model describe how the owner writes, and keeps of that only what is manner alone."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from itertools import chain, zip_longest

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import SaveVoice
from draftd.daemon.core.plan import Outcome, Plan, owners_plan
from draftd.daemon.learning.answers import learner_of
from draftd.daemon.learning.exchanges import Exchange, exchange_at, has_a_name_from
from draftd.printable import one_line
from draftd.prompts.voice import StyleAnswer
from draftd.providers.literals import literals_in
from draftd.providers.text import language
from draftd.state.drafts import DraftRecord, DraftStatus
from draftd.state.jobs import Job, JobKind
from draftd.state.learnt import StyleGuide, Voice
from draftd.state.receipts import Reason

MIN_REPLIES = 5
SAMPLED_DAYS = 365
MAX_SAMPLED = 60
_MIN_EDITS = 3
_MAX_EDITS = 12
_EDITS_WITHIN = timedelta(days=60)
_BETWEEN_REFRESHES = timedelta(days=1)
_REPLY_CHARACTERS = 1_200
_LINE_CHARACTERS = 240
_PHRASE_WORDS = 8
_RUN_WORDS = 5


def voice_plan(exchanges: Sequence[Exchange], context: Context) -> Plan:
    """Return the plan that renews the voice from these replies, and from the edits to drafts."""
    old, edits = context.store.voice.get(), list(_edits(context))
    sample = _across_languages(exchanges)
    current = {code: asdict(guide) for code, guide in old.guides.items()}
    pairs = [(draft[:_REPLY_CHARACTERS], each.reply[:_REPLY_CHARACTERS]) for draft, each in edits]
    styles = learner_of(context).describe_voice(
        [each.reply[:_REPLY_CHARACTERS] for each in sample], pairs, current
    )
    check = _MannerCheck([*exchanges, *(each for _, each in edits)], old, context)
    guides = {each.language[:2].lower(): check.guide_from(each) for each in styles.guides}
    voice = Voice(
        guides | {code: it for code, it in old.guides.items() if code not in guides}, context.now()
    )
    outcome = Outcome(Reason.LEARNT, "the guide to your voice was renewed")
    return owners_plan("Your voice", outcome, context.now()).adding(SaveVoice(voice))


def queue_if_drafts_were_edited(context: Context) -> None:
    """Have the voice renewed once enough drafts were changed before sending, at most daily."""
    store, now = context.store, context.now()
    made_at = store.voice.get().made_at
    is_due = made_at is None or now - made_at >= _BETWEEN_REFRESHES
    if is_due and len(_changed_drafts(context)) >= _MIN_EDITS:
        store.queue.add(Job(JobKind.VOICE, "", readable=True), now)


def renew_voice(job: Job, applier: Applier) -> None:
    context = applier.context
    applier.run_job(
        job,
        lambda: (
            voice_plan((), context)
            if context.engine.learner
            else _unchanged("it takes a capable model", context)
        ),
    )


def voice_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    return _unchanged(outcome.reason, context)


def _unchanged(why: str, context: Context) -> Plan:
    """Return the plan that keeps the guide, and counts the edits so far as seen."""
    outcome = Outcome(Reason.LEARNT, f"the guide to your voice stays as it is: {why}")
    voice = Voice(context.store.voice.get().guides, context.now())
    return owners_plan("Your voice", outcome, context.now()).adding(SaveVoice(voice))


def _changed_drafts(context: Context) -> list[DraftRecord]:
    """Return the drafts that were edited or answered otherwise since the last guide."""
    since = context.store.voice.get().made_at
    drafts = context.store.drafts.made_since(context.now() - _EDITS_WITHIN)
    answered = (each for each in drafts if each.status is not DraftStatus.SENT)
    return [each for each in answered if each.reply and (since is None or each.reply.at > since)]


def _edits(context: Context) -> Iterator[tuple[str, Exchange]]:
    for draft in _changed_drafts(context)[-_MAX_EDITS:]:
        receipt = context.store.receipts.get(draft.receipt)
        if (
            receipt
            and receipt.draft
            and draft.reply
            and (sent := exchange_at(draft.reply.ref, context))
        ):
            yield receipt.draft, sent


def _across_languages(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Return the latest replies, so chosen that a seldom used language has some."""
    by_language: dict[str, list[Exchange]] = defaultdict(list)
    for each in reversed(exchanges):
        by_language[language(each.reply)].append(each)
    return list(filter(None, chain(*zip_longest(*by_language.values()))))[:MAX_SAMPLED]


@dataclass(frozen=True)
class _MannerCheck:
    """Takes out of a guide each line that could carry a fact, a name or a figure."""

    exchanges: Sequence[Exchange]
    old: Voice
    context: Context

    def guide_from(self, style: StyleAnswer) -> StyleGuide:
        described = map(one_line, (style.length, style.formality, *style.habits))
        manner = [each for each in described if not self._retells_a_reply(each)]
        greeting, closing, *phrases = map(one_line, (style.greeting, style.closing, *style.phrases))
        said = filter(self._is_habitual, (greeting, closing, *phrases))
        passed = learner_of(self.context).only_manner(list(filter(self._is_bare, (*said, *manner))))
        return StyleGuide(
            greeting=greeting if greeting in passed else "",
            closing=closing if closing in passed and _words(closing).strip() else "",
            manner=tuple(each for each in manner if each in passed),
            phrases=tuple(each for each in phrases if each in passed),
        )

    def _is_bare(self, line: str) -> bool:
        """Tell whether a line has no figure, link or name."""
        owner = self.context.config.owner
        named = " ".join(
            [
                owner.name,
                owner.business.partition(":")[0].split()[0],
                *(each.name for each in self.exchanges),
            ]
        )
        has_a_name = has_a_name_from(named, line)
        has_a_figure = any(
            each.isdigit() or each == "%" or unicodedata.category(each) == "Sc" for each in line
        )
        return 0 < len(line) <= _LINE_CHARACTERS and not (
            has_a_name or has_a_figure or literals_in(line).all
        )

    def _is_habitual(self, phrase: str) -> bool:
        """Tell whether a phrase was written to more than one person, or has passed before."""
        known = (
            line
            for it in self.old.guides.values()
            for line in (it.greeting, it.closing, *it.phrases)
        )
        pieces = [
            each for each in map(_words, re.split(r"\b(?:SUR)?NAME\b", phrase)) if each.strip()
        ]
        return phrase in known or (
            len(phrase.split()) <= _PHRASE_WORDS
            and all(len(self._told(each)) > 1 for each in pieces)
        )

    def _retells_a_reply(self, line: str) -> bool:
        words = _words(line).split()
        runs = (
            " ".join(["", *words[at : at + _RUN_WORDS], ""])
            for at in range(len(words) - _RUN_WORDS + 1)
        )
        return any(len(self._told(run)) == 1 for run in runs)

    def _told(self, words: str) -> set[str]:
        """Return the people who were written these words."""
        return {each.person for each in self.exchanges if words in _words(each.reply)}


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])
