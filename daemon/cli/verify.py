"""`draftd verify`."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from draftd.daemon.cli.common import (
    AsJson,
    as_caller,
    config_if_any,
    exit_unless,
    must_be_handed_over,
)
from draftd.daemon.cli.views import plain, usage
from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Meter
from draftd.daemon.evaluation.json_lines import BadLine, json_lines
from draftd.daemon.evaluation.verify_input import Format, own_words, read_input
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.daemon.verify.text import ClaimResult, SubmittedClaim, sources_of, verify_text
from draftd.daemon.wiring.context import open_docs
from draftd.daemon.wiring.engines import engine_maker, local_checker
from draftd.errors import DraftdError, MessageFault
from draftd.providers.decoding import decode
from draftd.providers.evidence.quotes import Quoted
from draftd.state.database import explaining_database_errors

_NO_DOCS = "There are no docs to look in; give its evidence, or a config with knowledge.docs."


def command(
    cli: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A text file, a saved draft (.eml) or claims (.jsonl). If none: standard input.",
            readable=False,
        ),
    ] = None,
    as_json: AsJson = False,
    format_: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="If draftd's guess is wrong."),
    ] = None,
) -> None:
    installation = as_caller(cli)
    data, guess = read_input(file, as_json=as_json)
    kind = format_ or guess
    if must_be_handed_over(installation):  # the service cannot see the caller's files
        flags = ["--json"] if as_json else []
        raise SystemExit(installation.run("verify", f"--format={kind}", *flags, given=data))
    config = config_if_any(cli, installation)
    with _verifier(config, installation.folder) as verifier:
        if kind is Format.CLAIMS:
            exit_unless(_show_claims(decode(data), verifier, as_json=as_json))
            return
        text = own_words(data, kind, config.owner if config else None)
        if verifier.docs is None:
            raise DraftdError(
                "There are no docs to check against",
                remedy="name a config that has knowledge.docs, with --config",
            )
        rulings = verify_text(text, verifier)
    if as_json:
        for ruling in rulings:
            print(json.dumps(_record(ruling.claim.text, ClaimResult([ruling]))))
    else:
        _show_table(rulings)


@contextmanager
def _verifier(config: Config | None, folder: Path) -> Iterator[Verifier]:
    if config is None:
        yield Verifier(local_checker(), docs=None)
        return
    make_engine = engine_maker(config, folder, meter := Meter())
    with explaining_database_errors(config.state.dir), open_docs(config) as docs:
        verifier = make_engine(docs).verifier(config.owner)
        yield (verifier if config.knowledge.docs else replace(verifier, docs=None))
    if spent := usage(meter.all_calls):
        print(f"{len(meter.all_calls)} model calls: {spent}", file=sys.stderr)


def _show_claims(text: str, verifier: Verifier, *, as_json: bool) -> bool:
    if not re.search(r"(?m)^\s*\{", text):
        raise DraftdError(
            "There are no claims",
            remedy='give one {"claim": "…"} to a line, or add --format text',
        )
    went_well, rulings = True, []
    for number, put in json_lines(text, SubmittedClaim.model_validate):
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


def _result(put: SubmittedClaim, verifier: Verifier) -> ClaimResult | BadLine:
    if put.evidence is None and verifier.docs is None:
        return BadLine(_NO_DOCS)
    try:
        return put.verified(verifier)
    except MessageFault as fault:
        return BadLine(str(fault))


def _record(claim: str | None, result: ClaimResult) -> dict[str, object]:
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
            Text(ClaimResult([ruling]).reason, "dim")
        ]
        table.add_row(plain(ruling.claim.text), Text("\n").join(shown))
    struck = sum(bool(ruling.objection) for ruling in rulings)
    Console().print(table, f"{struck} of {len(rulings)} struck.", highlight=False)


def _source(quote: Quoted) -> Text:
    return Text("\n").join([plain(quote.passage.where, "cyan"), plain(quote.text)])
