"""`draftd verify`."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from draftd.daemon.cli.checks import Format
from draftd.daemon.cli.views import plain, usage
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config
from draftd.daemon.engines import engine_maker, local_checker
from draftd.daemon.parts import Meter
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.daemon.records import BadLine, decoded, read_bytes, records
from draftd.daemon.verify.claims import MAX_CHARACTERS, PutClaim, Result
from draftd.daemon.verify.quotes import Quoted
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.daemon.verify.text import sources_of, verify_text
from draftd.daemon.wiring import open_docs
from draftd.errors import DraftdError, MessageFault
from draftd.state.database import worded_faults

_NO_DOCS = "There are no docs to look in; give its evidence, or a config with knowledge.docs."
_A_CLAIM = re.compile(r'(?im)^\s*\{.*"claim"\s*:')
_MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}\r?\n")


def read_input(file: Path | None, *, as_json: bool) -> tuple[bytes, Format]:
    """Return it, and what it seems to be."""
    is_named = file is not None and str(file) != "-"
    if not is_named and sys.stdin.isatty():
        print("Type or paste the text, then press Ctrl-D.", file=sys.stderr)
    data = read_bytes(file if file and is_named else sys.stdin.buffer)
    text, suffix = decoded(data), file.suffix.lower() if file else ""
    headers = _MAIL_HEADERS.match(text)
    if suffix == ".eml" or (headers and re.search(r"(?im)^(?:from|to):.*@", headers[0])):
        return data, Format.MAIL
    is_claims = suffix in (".json", ".jsonl", ".ndjson") or _A_CLAIM.search(text)
    return data, Format.CLAIMS if is_claims or (as_json and not is_named) else Format.TEXT


def show_verification(data: bytes, kind: Format, path: Path | None, *, as_json: bool) -> bool:
    """Tell whether all of it could be checked, whatever the verdicts."""
    config = load_config(path) if path else None
    with _verifier(config, path) as verifier:
        if kind is Format.CLAIMS:
            return _show_claims(decoded(data), verifier, as_json=as_json)
        text, sender = _draft(data) if kind is Format.MAIL else (decoded(data), "")
        rulings = verify_text(_unsigned(_checkable(text, verifier), sender, config), verifier)
    if as_json:
        for ruling in rulings:
            print(json.dumps(_record(ruling.line.text, Result([ruling]))))
    else:
        _show_table(rulings)
    return True


@contextmanager
def _verifier(config: Config | None, path: Path | None) -> Iterator[Verifier]:
    if config is None or path is None:
        yield Verifier(local_checker(), docs=None)
        return
    make_engine = engine_maker(config, path.absolute().parent, meter := Meter())
    with worded_faults(config.state.dir), open_docs(config) as docs:
        verifier = make_engine(docs).verifier(config.owner)
        yield (verifier if config.knowledge.docs else replace(verifier, docs=None))
    if spent := usage(meter.ever):
        print(f"{len(meter.ever)} model calls: {spent}", file=sys.stderr)


def _show_claims(text: str, verifier: Verifier, *, as_json: bool) -> bool:
    if not re.search(r"(?m)^\s*\{", text):
        raise DraftdError(
            "There are no claims",
            remedy='give one {"claim": "…"} to a line, or add --format text',
        )
    went_well, rulings = True, []
    for number, put in records(text, PutClaim.model_validate):
        result = put if isinstance(put, BadLine) else _result(put, verifier)
        claim = None if isinstance(put, BadLine) else put.claim
        if isinstance(result, BadLine):
            went_well, problem = False, f"Line {number}: {result.problem}"
            failed = {"claim": claim, "supported": False, "reason": problem}
            shown = json.dumps({**failed, "line": number, "error": result.problem})
            print(shown if as_json else problem, file=sys.stdout if as_json else sys.stderr)
        elif as_json:
            print(json.dumps(_record(claim, result)), flush=True)
        else:
            rulings += result.rulings
    if rulings:
        _show_table(rulings)
    return went_well


def _result(put: PutClaim, verifier: Verifier) -> Result | BadLine:
    if put.evidence is None and verifier.docs is None:
        return BadLine(_NO_DOCS)
    try:
        return put.verified(verifier)
    except MessageFault as fault:
        return BadLine(str(fault))


def _draft(data: bytes) -> tuple[str, str]:
    """Return its own words, without the mail that it quotes, and its sender's name."""
    mail = read(data, Identity())
    return mail.text, mail.sender.name if mail.sender else ""


def _unsigned(text: str, sender: str, config: Config | None) -> str:
    """Only what is known to be the signature is left out: a postscript can hold a claim."""
    names = [sender, config.owner.name if config else ""]
    signature = (config and config.owner.signature) or ""
    own = {*names, *(name.partition(" ")[0] for name in names), *signature.splitlines()}
    signing = {line.strip() for line in own}
    return "\n".join("" if line.strip() in signing else line for line in text.splitlines())


def _checkable(text: str, verifier: Verifier) -> str:
    if "\0" in text:
        raise DraftdError("That is not text", remedy="save it as plain text or as .eml")
    if not text.strip():
        raise DraftdError("There is no text to check", remedy="name a file that has some")
    if len(text) > MAX_CHARACTERS:
        raise DraftdError(
            f"The text has more than {MAX_CHARACTERS:,} characters", remedy="split it"
        )
    if verifier.docs is None:
        raise DraftdError(
            "There are no docs to check against",
            remedy="name a config that has knowledge.docs, with --config",
        )
    return text


def _record(claim: str | None, result: Result) -> dict[str, object]:
    sources = [
        {"where": quote.passage.where, "text": quote.text}
        for ruling in result.rulings
        for quote in sources_of(ruling)
    ]
    return {
        "claim": claim,
        "supported": result.supported,
        "reason": result.reason,
        "sources": sources,
    }


def _show_table(rulings: list[Ruling]) -> None:
    columns = (
        Column(name, overflow="fold") for name in ("Sentence", "Source, or why it is struck")
    )
    table = Table(*columns, box=box.HORIZONTALS, show_lines=True)
    for ruling in rulings:
        verdict = [plain(f"Struck: {ruling.objection}", "red")] if ruling.objection else []
        shown = [*verdict, *map(_source, sources_of(ruling))] or [Text("states no fact", "dim")]
        table.add_row(plain(ruling.line.text), Text("\n").join(shown))
    struck = sum(bool(ruling.objection) for ruling in rulings)
    Console().print(table, f"{struck} of {len(rulings)} struck.", highlight=False)


def _source(quote: Quoted) -> Text:
    return Text("\n").join([plain(quote.passage.where, "cyan"), plain(quote.text)])
