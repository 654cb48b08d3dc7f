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
from draftd.daemon.cli.verify_input import own_words
from draftd.daemon.cli.views import plain, usage
from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config
from draftd.daemon.engines import engine_maker, local_checker
from draftd.daemon.parts import Meter
from draftd.daemon.records import BadLine, records
from draftd.daemon.verify.claims import PutClaim, Result
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.daemon.verify.text import sources_of, verify_text
from draftd.daemon.wiring import open_docs
from draftd.errors import DraftdError, MessageFault
from draftd.providers.decoding import decode
from draftd.providers.evidence.quotes import Quoted
from draftd.state.database import worded_faults

_NO_DOCS = "There are no docs to look in; give its evidence, or a config with knowledge.docs."


def show_verification(data: bytes, kind: Format, path: Path | None, *, as_json: bool) -> bool:
    """Tell whether all of it could be checked, whatever the verdicts."""
    config = load_config(path) if path else None
    with _verifier(config, path) as verifier:
        if kind is Format.CLAIMS:
            return _show_claims(decode(data), verifier, as_json=as_json)
        text = own_words(data, kind, config.owner if config else None)
        if verifier.docs is None:
            raise DraftdError(
                "There are no docs to check against",
                remedy="name a config that has knowledge.docs, with --config",
            )
        rulings = verify_text(text, verifier)
    if as_json:
        for ruling in rulings:
            print(json.dumps(_record(ruling.claim.text, Result([ruling]))))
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
            went_well = False
            _show_bad_line(number, claim, result, as_json=as_json)
        elif as_json:
            print(json.dumps(_record(claim, result)), flush=True)
        else:
            rulings += result.rulings
    if rulings:
        _show_table(rulings)
    return went_well


def _show_bad_line(number: int, claim: str | None, line: BadLine, *, as_json: bool) -> None:
    problem = f"Line {number}: {line.problem}"
    if as_json:
        failed = {"claim": claim, "supported": False, "reason": problem}
        print(json.dumps({**failed, "line": number, "error": line.problem}))
    else:
        print(problem, file=sys.stderr)


def _result(put: PutClaim, verifier: Verifier) -> Result | BadLine:
    if put.evidence is None and verifier.docs is None:
        return BadLine(_NO_DOCS)
    try:
        return put.verified(verifier)
    except MessageFault as fault:
        return BadLine(str(fault))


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
        shown = [*verdict, *map(_source, sources_of(ruling))] or [
            Text(Result([ruling]).reason, "dim")
        ]
        table.add_row(plain(ruling.claim.text), Text("\n").join(shown))
    struck = sum(bool(ruling.objection) for ruling in rulings)
    Console().print(table, f"{struck} of {len(rulings)} struck.", highlight=False)


def _source(quote: Quoted) -> Text:
    return Text("\n").join([plain(quote.passage.where, "cyan"), plain(quote.text)])
