"""Checks each thing that draftd depends on. One failure hides no other.

Nothing is changed, except that the results of a sign-in and of a model's exam are remembered.
"""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta

from draftd.daemon.config.connections import calendars_of
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config
from draftd.daemon.config.secrets import ENV_FILE, MODEL_KEY, optional_secret
from draftd.daemon.core.budget import Budget
from draftd.daemon.core.context import Meter, Skill, utc_now
from draftd.daemon.core.meetings import DAYS_AHEAD
from draftd.daemon.core.settings import with_resets
from draftd.daemon.core.waiting import age
from draftd.daemon.inbox.collect import position_of
from draftd.daemon.reading.company import matches
from draftd.daemon.service.installation import Installation
from draftd.daemon.setup.aliases import missing_aliases
from draftd.daemon.setup.sign_in import require_own
from draftd.daemon.setup.source_checks import checks
from draftd.daemon.wiring.context import open_mailbox, unsaved_docs
from draftd.daemon.wiring.engines import engine_maker, qualification
from draftd.errors import DraftdError, SetupError
from draftd.evidence import Passage
from draftd.findings import Finding, Severity
from draftd.printable import counted
from draftd.prompts.triage import Question
from draftd.providers.days import Span
from draftd.providers.disk import require_writable
from draftd.providers.engines.engine import Claim, Conversation, Review, Turn
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.microsoft import MICROSOFT_TOKEN_NAME
from draftd.state.status import DailyTask
from draftd.state.store import existing_store, open_store

_SAMPLE = Conversation("Noor", (Turn("Prices", "Hello, what does your smallest plan cost?"),))
_QUESTION = Question(text="What does it cost?", search_terms=[])
_PRICE = "It costs 9 EUR."
_CLAIM = Claim("The price is 9 EUR.", (Quoted(Passage(_PRICE, "sample", "1"), (_PRICE,)),))
_LONGEST_PASS = timedelta(minutes=30)


class Doctor:
    def __init__(self, installation: Installation, now: datetime) -> None:
        self._installation = installation
        self._now = now
        self.faults: list[DraftdError] = []

    def findings(self) -> Iterator[Finding]:
        try:
            config = load_config(self._installation.config)
        except SetupError as fault:
            yield self._failed("config", fault)
            return
        with suppress(DraftdError), existing_store(config.state.dir) as store:  # checked below
            config = with_resets(config, store)
        yield from self._config(config)
        yield from self._checking("mailbox", self._mailbox(config))
        yield from self._checking("engine", self._engine(config))
        for topic, check in checks(config, self._installation.folder, config.day_of(self._now)):
            yield from self._checking(topic, check)
        yield from self._checking("calendar", self._calendar(config))
        if not config.knowledge.docs:
            text = "There are none, so no question gets an answer; set knowledge.docs."
            yield Finding("docs", text, Severity.WARNING)
        yield from self._checking("last pass", self._last_pass(config))

    def _checking(self, topic: str, check: Iterator[Finding]) -> Iterator[Finding]:
        try:
            yield from check
        except DraftdError as fault:
            yield self._failed(topic, fault)

    def _failed(self, topic: str, fault: DraftdError) -> Finding:
        self.faults.append(fault)
        return Finding(topic, str(fault), Severity.FAILED)

    def _config(self, config: Config) -> Iterator[Finding]:
        until = f" until {config.drafts.start}" if config.drafts.enabled else ""
        mode = "" if config.is_drafting(self._now) else f"; triage only{until}"
        yield Finding("config", f"{self._installation.config}{mode}")
        tokens = (config.state.dir / name for name in (TOKEN_NAME, MICROSOFT_TOKEN_NAME))
        for file in (self._installation.folder / ENV_FILE, *tokens):
            if os.access(file, os.F_OK) and file.stat().st_mode & 0o044:
                text = f"Others on this machine can read {file}; run `chmod 600` on it."
                yield Finding("secrets", text, Severity.WARNING)

    def _mailbox(self, config: Config) -> Iterator[Finding]:
        with closing(open_mailbox(config, self._installation.folder)) as mailbox:
            yield from mailbox.examine()
            aliases = mailbox.aliases()
            if isinstance(mailbox, ImapMailbox):
                yield from _unlisted(missing_aliases(mailbox, config.owner.addresses), config)
        require_own(aliases, {config.user.lower(), *config.owner.addresses})
        allowed = [alias.address for alias in aliases]
        if aliases and (lacking := [a for a in config.owner.addresses if a not in allowed]):
            text = f"Drafts cannot come from {', '.join(lacking)}; add it under Send mail as."
            yield Finding("aliases", text, Severity.WARNING)
        if config.mailbox.kind == "gmail":
            token = Token.load(config.state.dir / TOKEN_NAME)
            yield from filter(None, [token.warning(self._now)])
            if config.schedule.report is not None and not token.can_place_reports:
                text = "This sign-in may not place it in your inbox; run `draftd auth`."
                yield Finding("report", text, Severity.WARNING)

    def _engine(self, config: Config) -> Iterator[Finding]:
        """Make a real call, since only that shows that the key, the credit and the model work."""
        if config.model.engine == "openai":
            yield self._exam(config)
        with unsaved_docs([]) as no_docs:
            engine = engine_maker(config, self._installation.folder, Meter())(no_docs)
            engine.writer.triage(_SAMPLE)
            name = "local" if config.model.engine == "local" else config.model.model_name
            yield Finding("engine", f"{name} sorted a sample mail")
            # This also fetches the models, which would else hold up the first mail.
            if engine.skill is not Skill.CAPABLE or config.model.checker:
                engine.checker.check(Review((_CLAIM,), questions=[_QUESTION]))
                yield Finding("checker", "it judged a sample sentence")

    def _calendar(self, config: Config) -> Iterator[Finding]:
        if calendars := calendars_of(config, self._installation.folder):
            busy = calendars.busy(Span(self._now, self._now + timedelta(days=DAYS_AHEAD)))
            events = counted(len(busy), "busy time")
            yield Finding("calendar", f"{events} in the next {DAYS_AHEAD} days")

    def _exam(self, config: Config) -> Finding:
        key = optional_secret(MODEL_KEY, self._installation.folder)
        result = qualification(config, key, utc_now).examine()
        if result.has_passed:
            return Finding("exam", f"the model checks its own drafts: {result.summary}")
        text = (
            f"The model failed: {result.summary}. So the local checker judges its drafts, which "
            "are plainer and in English. A stronger model or a larger context may pass."
        )
        return Finding("exam", text, Severity.WARNING)

    def _last_pass(self, config: Config) -> Iterator[Finding]:
        folder, start = config.state.dir, f"start it with `{self._installation.how_to_start}`"
        require_writable(folder, "state.dir")
        with open_store(folder, scratch=True) as store:
            position_of(config, store, self._now)
            status, waiting = store.status.get(), store.queue.all()
            budget = Budget(config, store.spending, lambda: self._now)
            report = store.daily_runs.on(DailyTask.REPORT, budget.today)
            faults = [status.fault, report and report.fault, budget.is_spent and str(budget.fault)]
        yield from (Finding("last fault", each, Severity.WARNING) for each in faults if each)
        if status.good_at is None:
            yield Finding("last pass", f"There has been none yet; {start}.", Severity.WARNING)
            return
        if self._installation.is_stopped():
            yield Finding("service", f"It is not running; {start}.", Severity.WARNING)
            return
        ago = f"{age(status.good_at, self._now)} ago"
        if self._now - status.good_at > _LONGEST_PASS + 2 * timedelta(
            seconds=config.schedule.poll_seconds
        ):
            raise DraftdError(
                f"The last good pass was {ago}",
                remedy=f"mend any fault above, and if draftd is not running, {start}",
            )
        yield Finding("last pass", f"{ago}; {len(waiting)} waiting")


def _unlisted(addresses: list[str], config: Config) -> Iterator[Finding]:
    others = (*config.owner.team, *config.mailbox.relays)
    for address in addresses:
        if not matches(address, others):
            text = (
                f"{address} seems to be yours, and drafts may copy it in; add it to "
                "owner.addresses, or to owner.team if it is someone else's."
            )
            yield Finding("aliases", text, Severity.WARNING)
