"""Proves a real account and a real model on an invented mail, and leaves nothing behind."""

import platform
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from importlib.resources import as_file, files
from pathlib import Path

from draftd.daemon.config.schema import Config, DocsEntry, DraftSettings, Knowledge
from draftd.daemon.config.servers import DeskSettings
from draftd.daemon.core.context import Context
from draftd.daemon.pipeline.triage import without_sorting
from draftd.daemon.setup.live_mailbox import ANSWER, QUESTION, SUBJECT, MailboxSteps, timed
from draftd.daemon.wiring.context import open_trial
from draftd.errors import DraftdError
from draftd.findings import Finding, Severity
from draftd.printable import counted
from draftd.providers.engines.engine import LeadFile, NoteFile, SentReplyFile, Turn
from draftd.providers.engines.learner import DatedAnswer
from draftd.providers.engines.media import picture_of
from draftd.providers.overlap import map_together
from draftd.providers.redaction import HIDDEN, redact
from draftd.usage import cost_of


def live_findings(config: Config, folder: Path) -> Iterator[Finding]:
    """Yield a finding for each step. None has anything of the owner's, so all can be shared."""
    model = config.model
    versions = f"{version('draftd')} on Python {platform.python_version()}"
    engine = model.engine if model.engine != "claude" else f"claude ({model.model_name})"
    yield Finding("draftd", f"{versions}; {config.mailbox.kind}; {engine}")
    for finding in _all_steps(config, folder):
        yield replace(finding, text=_anonymous(finding.text, config, folder))


def _all_steps(config: Config, folder: Path) -> Iterator[Finding]:
    try:
        with (
            as_file(files("draftd.daemon") / "sample" / "docs") as docs,
            open_trial(_trial_config(config, docs), folder) as applier,
        ):
            if config.mailbox.kind != "files":
                yield from MailboxSteps(applier).run()
            yield from _model_steps(applier.context)
    except DraftdError as fault:
        yield Finding("set-up", str(fault), Severity.FAILED)


def _trial_config(config: Config, docs: Path) -> Config:
    """Return the config with the sample docs, and nothing that would hold a draft back."""
    owner = {
        "business": "Kettle: shift planning",
        "instructions": None,
        "calendar": (),
        "booking_url": None,
    }
    changes = {
        "owner": config.owner.model_copy(update=owner),
        "mailbox": config.mailbox.model_copy(update={"archive": (), "folders": ("INBOX",)}),
        "knowledge": Knowledge(docs=(DocsEntry(path=docs),)),
        "drafts": DraftSettings(),
        "desk": DeskSettings(),
    }
    return config.model_copy(update=changes)


def _model_steps(context: Context) -> Iterator[Finding]:
    """Make each kind of call that a draft has not made, since each has a schema of its own."""
    found: dict[int, Finding] = {}
    calls = _other_calls(context)

    def answered(call: Callable[[], object]) -> str:
        call()
        return "the model answered"

    map_together(
        lambda topic: timed(topic, partial(answered, calls[topic])),
        calls,
        context.config.model.lanes,
        found,
    )
    yield from (found[number] for number in sorted(found))
    if (usd := cost_of(context.meter.all_calls)) is not None and context.meter.all_calls:
        yield Finding("cost", f"${usd:.2f} for {counted(len(context.meter.all_calls), 'call')}")


def _other_calls(context: Context) -> dict[str, Callable[[], object]]:
    engine, today = context.engine, context.today
    asked, answer = Turn(SUBJECT, QUESTION), Turn(SUBJECT, ANSWER, by_owner=True)
    if not (engine.learner and engine.grader and engine.file_reader):
        return {}
    writer, learner = engine.writer, engine.learner
    calls: dict[str, Callable[[], object]] = {
        "repeat": partial(writer.already_answers, [answer], without_sorting("", [QUESTION])),
        "lead": partial(writer.review_lead, LeadFile("Noor", (asked,), ())),
        "promise": partial(writer.read_promise, SentReplyFile(ANSWER, today, (), "")),
        "note": partial(writer.read_note, NoteFile("this is spam", today, SUBJECT, {})),
        "distil": partial(learner.distil, [(QUESTION, ANSWER)]),
        "merge": partial(learner.merge, [DatedAnswer(QUESTION, ANSWER, today, is_known=False)], []),
        "voice": partial(learner.describe_voice, [ANSWER, ANSWER], [], {}),
        "manner": partial(learner.only_manner, ["Short and friendly."]),
        "grade": partial(engine.grader.grade, asked, ANSWER, [], ANSWER),
    }
    if context.config.model.attachments:
        calls["attachment"] = partial(
            engine.file_reader.read_file, picture_of(ANSWER), "price.jpg", QUESTION
        )
    return calls


def _anonymous(text: str, config: Config, folder: Path) -> str:
    """Take the owner's addresses, servers and folders out of a message."""
    owner, hosts = config.owner, (config.mailbox.host, config.model.base_url)
    own = filter(
        None,
        (*hosts, *owner.addresses, config.user, owner.name, str(config.state.dir), str(folder)),
    )
    return redact(
        re.sub(
            "|".join(map(re.escape, sorted(own, key=len, reverse=True))),
            HIDDEN,
            text,
            flags=re.IGNORECASE,
        )
    )
