"""Fuzzes one of draftd's parsers: `make fuzz TARGET=mail SECONDS=60 SEEDS="folder ..."`.

A finding is an unexpected exception, or an input that takes seconds. The run goes on after one,
and saves the first input that fails at each line.
"""

import json
import random
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["draftd"]):
    from draftd.daemon.config.load import load_config, parse_config
    from draftd.daemon.core.request import audience_of
    from draftd.daemon.leads.tables import as_csv, csv_rows, leads_in
    from draftd.daemon.pipeline.decide import MAX_CC, guard
    from draftd.daemon.pipeline.render import Envelope, render
    from draftd.daemon.reading.bounces import undeliverable
    from draftd.daemon.reading.read import read
    from draftd.daemon.reading.subjects import topic
    from draftd.daemon.verify.verify import VerifiedReply
    from draftd.daemon.verify.vetoes import Vetoes
    from draftd.errors import DraftdError
    from draftd.evidence import Passage
    from draftd.printable import one_line
    from draftd.prompts.write import Derived
    from draftd.providers.engines.engine import Claim, Review
    from draftd.providers.engines.wording.checker import fault_in
    from draftd.providers.engines.wording.comparison import SentenceContext
    from draftd.providers.evidence.docs.split import split
    from draftd.providers.evidence.quotes import locate
    from draftd.providers.evidence.web.page import WebPage
    from draftd.providers.mail import attachments
    from draftd.providers.mcp.records import records
    from draftd.providers.mcp.tools import ToolResult
    from draftd.providers.redaction import redact
    from draftd.state.handled import Message

ROOT = Path(__file__).parent.parent
SEEDS = [ROOT / "daemon/sample", ROOT / "daemon/evaluation/sets"]
CONFIG_FILE = ROOT / "daemon/sample/draftd.toml"
CONFIG = load_config(CONFIG_FILE)
SLOW_SECONDS = 2
MAX_BYTES = 30_000
_QUOTED_FIELDS = ("message_id", "references", "subject", "text")


def mail(data):
    with suppress(DraftdError):
        found = read(data, CONFIG.identity)
        undeliverable(data, found)
        audience, now = audience_of(found, CONFIG.identity, []), datetime.now(UTC)
        if audience and len(audience.cc) <= MAX_CC:
            quoted = {name: getattr(found, name) for name in _QUOTED_FIELDS}
            message = Message(key=found.key, ref="ref", arrived=now, **quoted)
            envelope = Envelope(audience, f"Re: {topic(found.subject)}", message, [message])
            draft = render(VerifiedReply("Hi,", (), "Best"), envelope, CONFIG.owner, now)
            assert guard(draft, audience) is None


def large_mail(data):
    attachments.WHOLE_BYTES = 0
    attachments.text_only(data)


def docs(data):
    for media_type, before in [
        ("html", b""),
        ("plain", b""),
        ("markdown", b""),
        ("markdown", b"<Mdx >"),
    ]:
        with suppress(ValueError, RecursionError):  # the page is left out
            for passage in split(_page(media_type, before + data)):
                f"{passage.title}{passage.text}{passage.where}".encode()  # SQLite must take it


def listing(data):
    for page in (_page("html", data), _page("plain", data)):
        assert page.is_unlisted in (False, page.is_html)
        assert all(page.links())


def leads(data):
    with suppress(DraftdError):
        as_csv(leads_in(csv_rows(data), day_first=None).leads).encode()


def grammar(data):
    """The first line is the sentence, and the rest its passage."""
    sentence, _, source = data.decode(errors="replace").partition("\n")
    quote = locate(source, Passage(source, "docs/page.md", "1"))
    derived = Derived(figure=sentence, working=source[:200])
    claim = Claim(one_line(sentence), (quote,) if quote else (), derived=(derived,))
    Vetoes(Review((claim,), claim.passages)).against(claim)
    fault_in(claim, SentenceContext())


def tool_result(data):
    text = data.decode(errors="replace")
    assert redact(text).count("\n") == text.count("\n")
    for record in records(ToolResult(text)):
        f"{record.text}{record.url}".encode()


def config(data):
    with suppress(DraftdError):
        parse_config(data.decode(errors="replace"), CONFIG_FILE)


TARGETS = {
    "mail": (mail, ".eml"),
    "attachments": (large_mail, ".eml"),
    "docs": (docs, ".md", ".mdx", ".html"),
    "listing": (listing, ".md", ".html", ".xml"),
    "leads": (leads, ".csv"),
    "grammar": (grammar, "claims.jsonl"),
    "mcp": (tool_result, ".md", ".json"),
    "config": (config, ".toml"),
}


def _page(media_type, body):
    address = "https://kettle.example/docs/page"
    return WebPage(address, address, f"text/{media_type}", None, body)


def _seeds(folders, endings):
    for file in (file for folder in folders for file in Path(folder).rglob("*")):
        if file.name.endswith(endings) and file.suffix == ".jsonl":
            for case in map(json.loads, file.read_text().splitlines()):
                yield f"{case['claim']}\n{case.get('evidence', '')}".encode()
        elif file.name.endswith(endings):
            yield file.read_bytes()[: MAX_BYTES // 10]  # short ones run more often


def _mutate(data, max_size, seed):
    """Quadratic time shows only on long repetitions, which libFuzzer does not make."""
    chance = random.Random(seed)
    if not data or chance.random() > 0.005:
        return atheris.Mutate(data, min(max_size, len(data) + 100))
    at = chance.randrange(len(data))
    unit = data[at : at + chance.randint(1, 8)]
    return data[:at] + unit * ((max_size - len(data)) // len(unit)) + data[at:]


class TooSlow(BaseException):
    """No parser catches it."""


def _stop(*_):
    raise TooSlow


def main(name, seconds, *folders):
    target, *endings = TARGETS[name]
    output = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
    (corpus := output / "corpus").mkdir()
    for number, seed in enumerate(_seeds([*SEEDS, *folders], tuple(endings))):
        (corpus / str(number)).write_bytes(seed)

    def attempt(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            target(data)
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [each for each in frames if "/draftd/" in each.filename] or frames
            place = f"{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
            if not (saved := output / f"{type(error).__name__}-{place}").exists():
                saved.write_bytes(data)
                print(f"Finding: {saved} {str(error)[:200]!a}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, _stop)
    flags = [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", f"-artifact_prefix={output}/"]
    flags += ["-len_control=0", "-timeout=30", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], attempt, custom_mutator=_mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"Usage: fuzz.py {'|'.join(TARGETS)} SECONDS [SEED FOLDER]...")
    main(*sys.argv[1:])
