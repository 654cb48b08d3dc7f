"""How receipts look on a terminal. Whatever came from a mail is shown as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from draftd.evidence import Passage
from draftd.printable import one_line, printable, shortened
from draftd.state.receipts import Action, Receipt, Said
from draftd.usage import ModelCall, cost_of

if TYPE_CHECKING:
    from draftd.daemon.leads.rounds import RoundSummary

_COLOURS = {
    Action.DRAFTED: "green",
    Action.SKIPPED: "dim",
    Action.HELD: "yellow",
    Action.FAILED: "red",
}
_EXCERPT_CHARACTERS = 300


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def show_receipts(receipts: Sequence[Receipt], zone: tzinfo | None) -> None:
    """Print a table of receipts. Without a `zone`, the times are left out."""
    table = Table("ID", "Mail", "What happened", box=box.HORIZONTALS, show_lines=True)
    for receipt in receipts:
        mail = plain(receipt.subject or "(no subject)", "bold")
        mail = Text("\n").join([mail, plain(receipt.person or "(nobody to answer)")])
        if zone:
            mail.append(f"\n{receipt.at.astimezone(zone):%Y-%m-%d %H:%M}", "dim")
        table.add_row(
            str(receipt.id), mail, Text("\n").join([_verdict(receipt), plain(receipt.reason)])
        )
    Console().print(table)


def show_receipt(receipt: Receipt, zone: tzinfo) -> None:
    console = Console()
    console.rule(f"Receipt {receipt.id}", align="left")
    for section in _sections(receipt, zone):
        console.print(section)
        console.print()


def facts(rows: Sequence[tuple[str, str | Text | None]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for name, value in rows:
        if value:
            grid.add_row(Text(name, "bold"), plain(value) if isinstance(value, str) else value)
    return grid


def _sections(receipt: Receipt, zone: tzinfo) -> Iterator[RenderableType]:
    yield facts(
        [
            ("When", f"{receipt.at.astimezone(zone):%Y-%m-%d %H:%M %Z}"),
            ("Person", receipt.person),
            ("Subject", receipt.subject),
            ("Outcome", _verdict(receipt)),
            ("Why", receipt.reason),
            ("Your note", receipt.instruction),
            (
                "Sorted",
                receipt.category_reason and f"{receipt.category}: {receipt.category_reason}",
            ),
            ("Earlier", "\n".join(receipt.earlier_with_ids)),
            ("Attached", ", ".join(receipt.attachments)),
            ("Not read", "\n".join(receipt.unread)),
            ("Searched again", "\n".join(receipt.searches)),
            ("Not consulted", "\n".join(receipt.not_consulted)),
            ("Model", _calls(receipt.calls)),
        ]
    )
    if receipt.draft:
        title = "Draft" if receipt.action is Action.DRAFTED else "Held, not saved"
        yield Panel(plain(receipt.draft), title=title, title_align="left")
    if receipt.sentences:
        table = Table(
            "Sentence", Column("Source", overflow="fold"), box=box.HORIZONTALS, show_lines=True
        )
        for said in receipt.sentences:
            sources = Text("\n").join(map(_source, said.sources))
            table.add_row(plain(said.text), sources or Text(without_a_source(said), "dim"))
        yield table
    for error in receipt.bot_errors:
        yield facts([("The chatbot said", error.said), ("But", _source(error.contradicted_by))])
    for look_up in receipt.look_ups:
        result = look_up.fault or (
            "a match" if look_up.has_match else f"{len(look_up.found)} found"
        )
        yield facts([("Looked up", f"{look_up.asked}, in {look_up.source}: {result}")])
        yield from (Padding(_source(each), (0, 0, 0, 6)) for each in look_up.found)
    for struck in receipt.struck:
        yield facts([("Struck", struck.text or "the whole"), ("Because", struck.reason)])
    for sides in receipt.disputes:
        yield facts([("Disagree", Text("\n").join(map(_source, sides)))])
    for question in receipt.questions:
        if not question.answered:
            yield facts([("Open", shortened(one_line(question.text), _EXCERPT_CHARACTERS))])
            yield from (Padding(_source(each), (0, 0, 0, 6)) for each in question.nearest)


def without_a_source(said: Said) -> str:
    """Say why a sentence needs no source."""
    reasons = {"common_knowledge": "common knowledge", "holding": "your promise to come back"}
    return reasons.get(said.finding or "", "states no fact")


def marks_of(receipt: Receipt) -> list[str]:
    """Return the labels that say more than the action does, and the star."""
    others = [label for label in receipt.labels if label.lower() != receipt.action]
    return [*others, "starred"] if receipt.starred else others


def _verdict(receipt: Receipt) -> Text:
    marks = " · ".join(["", *marks_of(receipt)])
    return Text.assemble((receipt.action, _COLOURS[receipt.action]), marks)


def _source(citation: Passage) -> Text:
    link = citation.url if citation.kind != "public" else None
    where = " ".join(filter(None, [citation.where, link]))
    return Text("\n").join(
        [plain(where, "cyan"), plain(shortened(one_line(citation.text), _EXCERPT_CHARACTERS))]
    )


def usage(calls: Sequence[ModelCall]) -> str | None:
    if not calls:
        return None
    read = sum(c.input_tokens + c.cache_write_tokens + c.cache_read_tokens for c in calls)
    cached = sum(call.cache_read_tokens for call in calls)
    written = sum(call.output_tokens for call in calls)
    cost = "price unknown" if (usd := cost_of(calls)) is None else f"${usd:.4f}"
    return f"{read:,} tokens in ({cached:,} from the cache), {written:,} out, {cost}"


def _calls(calls: Sequence[ModelCall]) -> str | None:
    tasks = ", ".join(call.task for call in calls)
    return f"{calls[-1].model} ({tasks}): {usage(calls)}" if calls else None


def show_round(summary: "RoundSummary", *, with_texts: bool) -> None:
    for lead, receipt in summary.receipts:
        who = lead.name or lead.email
        print(printable(f"Receipt {receipt.id}, {receipt.action} {who}: {receipt.reason}"))
        if with_texts and receipt.action is Action.DRAFTED:
            print(printable(f"\nSubject: {receipt.subject}\n\n{receipt.draft}\n"))
    counts = Counter(receipt.action for _, receipt in summary.receipts)
    totals = [f"{counts[action]} {action}" for action in Action if counts[action]]
    if summary.not_reached:
        totals.append(f"{summary.not_reached} more wait for another day")
    print(f"Follow-ups: {', '.join(totals) or 'none to draft'}.")
