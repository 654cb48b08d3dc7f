"""What draftd says to a note that asks something or could not be carried out."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from draftd.daemon.core.context import Context
from draftd.daemon.core.own_mail import Item, Response
from draftd.daemon.core.proposals import history_of, proposal_links
from draftd.daemon.core.saved_answers import saved_answers, words_of
from draftd.daemon.core.settings import WHEN_RESET, choices_in
from draftd.daemon.core.waiting import (
    WaitingEntry,
    age,
    entry_for,
    entry_links,
    summary,
    waiting_list,
)
from draftd.daemon.owner.orders import Order
from draftd.printable import as_sentence, shortened
from draftd.state.corrections import RuleKind
from draftd.state.handled import Message
from draftd.state.receipts import Action, Reason, Receipt

_MOST_LINES = 40  # of one kind; Gmail clips a mail at about 100 kB
_MOST_PROPOSALS = 20
_NAME_CHARACTERS = 30
_QUOTED_CHARACTERS = 200
_UNDONE_WITHIN = timedelta(days=7)
_UNDOABLE = (Reason.CLOSED, Reason.SNOOZED, Reason.RECLASSIFIED, Reason.LEAD_CHANGED)
_HELP = {
    "draftd": "write the draft again",
    "draftd: say that I have refunded it": "write the draft as you say; notes add up",
    "draftd done": "they are owed nothing more",
    "draftd snooze Monday": "take it off the report until that day",
    "draftd noise, urgent or prospect": "correct its class; mail like it will follow",
    "draftd ignore": "leave this sender's mail alone",
    "draftd lead, won or lost": "keep them as a lead, or end their follow-ups",
    "draftd release": "save a draft that was held",
    "draftd why": "explain what was done with it",
    "draftd undo": "take back your last change to it",
    "draftd remember: refunds take 5 days": "save an answer that every customer may be told",
    "draftd retract: refunds take": "remove the saved answer that begins so",
    "draftd proposals": "list the answers that were learnt, to approve, edit or reject",
    "draftd approve 3 5, or reject 4": "decide on those, by their numbers",
    "draftd status": "list who is waiting, and all that your notes have changed",
}


def help_response(context: Context) -> Response:
    how = (
        "Forward a mail to yourself, with one of these as the first line or the subject. Or reply "
        'to the report, and name the mail by its number, as in "done #12".'
    )
    lines = [Item(how), *(Item(meaning, title=words) for words, meaning in _HELP.items())]
    return Response("What you can tell draftd", lines, links={"Status": "status"})


def status_response(context: Context) -> Response:
    store, now, today = context.store, context.now(), context.today
    entries = waiting_list(store)
    awake = [each for each in entries if not each.snoozed_until(today)]
    reset = store.rules.of(RuleKind.RESET)
    sections = {
        "Waiting": [_entry_line(each, context, entry_links(each)) for each in awake],
        "Snoozed": [
            _entry_line(each, context, {"Wake": f"snooze #{each.receipt.id} today"})
            for each in entries
            if each not in awake
        ],
        "Your changes this week": list(_changes(context)),
        "Ignored senders": [
            Item(rule.target, links={"Undo": f"undo {rule.target}"})
            for rule in store.rules.of(RuleKind.IGNORE)
        ],
        "Settings": [
            *(
                Item(each.summary, links={"Undo": f"undo {each.name}"})
                for each in choices_in(context.config)
            ),
            *(
                Item(
                    f"By your note, {WHEN_RESET[rule.target]}",
                    links={"Undo": f"undo {rule.target}"},
                )
                for rule in reset
            ),
        ],
        "Saved answers": [
            Item(
                words,
                links={"Retract": f"retract: {_opening(words)}"},
            )
            for words in map(words_of, saved_answers(context.config)[::-1])
        ],
    }
    lines = [line for heading, own in sections.items() if own for line in _section(heading, own)]
    subject = summary(awake, len(store.drafts.open()), now)
    return Response(
        subject.capitalize(), lines, links={"Help": "help", "Proposed answers": "proposals"}
    )


def proposals_response(context: Context) -> Response:
    shown = (pending := context.store.proposals.pending())[:_MOST_PROPOSALS]
    lines = []
    for each in shown:
        lines.append(Item(each.answer, f"{each.id}. {each.question}", is_whole=True))
        if page := each.disagrees_with:
            lines.append(Item(f"But {page.where} says: {page.text}"))
        lines.append(Item(f"{history_of(each, context)}.", links=proposal_links(each)))
    if len(pending) > len(shown):
        lines.append(
            Item(f"{len(pending) - len(shown)} more follow once you have decided on these.")
        )
    plain_ones = " ".join(str(each.id) for each in shown if each.is_plain)
    how = "Every customer may be told these. The link leaves out any that your docs disagree with."
    lines += (
        [Item(how, links={"Approve all of these": f"approve {plain_ones}"})] if plain_ones else []
    )
    return Response(
        f"Proposed answers: {len(pending) or 'none'}", lines, {"Show the list again": "proposals"}
    )


def why_response(message: Message, context: Context) -> Response:
    receipts = context.store.receipts.for_key(message.key)
    last, entry = receipts[-1], entry_for(message, context.store)
    sorted_as = f"Sorted as {last.category}: {last.category_reason}" if last.category_reason else ""
    lines = [
        Item(as_sentence(last.reason), title=f"{last.action.capitalize()}: {message.subject}"),
        *map(Item, filter(None, [sorted_as, *map(as_sentence, last.earlier)])),
    ]
    sections = {
        "What the draft rests on": [
            Item(f'{source.where}: "{source.text}"', title=said.text)
            for said in last.sentences
            for source in said.sources
        ],
        "Not answered": [Item(each.text) for each in last.open_questions],
        "Not read": list(map(Item, last.unread)),
        "Struck": [Item(as_sentence(each.reason), title=each.text) for each in last.struck],
    }
    lines += (line for heading, own in sections.items() if own for line in _section(heading, own))
    links = entry_links(entry) if entry else {"Redraft": f"redraft #{last.id}"}
    return Response(f"Why: {message.subject}", lines, links, about=last.id)


def choice_response(order: Order, context: Context) -> Response:
    """Ask which entry an order is about, with a link that gives it for each."""
    lines = [
        _entry_line(
            each, context, {"This one": str(replace(order, numbers=(each.receipt.id or 0,)))}
        )
        for each in waiting_list(context.store)
    ]
    how = "Nothing was changed. Forward the mail that you mean, with your note above it."
    return Response(
        f"Which mail do you mean by “{order.verb}”?",
        [Item(how), *_section("Or choose one", lines)] if lines else [Item(how)],
    )


def confirmation_response(order: Order, receipt_id: int | None) -> Response:
    why = "A contact form could have sent it, so it does nothing until you confirm it."
    lines = [Item(why, title=f"draftd {order}", is_whole=True)]
    return Response("Did you write this note?", lines, {"Yes, I wrote it": f"confirm {receipt_id}"})


def refusal_response(order: Order, why: str, about: Receipt | None = None) -> Response:
    links = {"Help": "help"}
    if about and about.action is Action.HELD and about.draft:
        links = {"Save it anyway": f"release #{about.id}"}
    lines = [Item(as_sentence(why), title=f"draftd {order}")]
    return Response(
        f"Not done: {about.subject if about else order}", lines, links, about.id if about else None
    )


def _changes(context: Context) -> Iterator[Item]:
    receipts = context.store.receipts
    recent = receipts.after(receipts.last_id_before(context.now() - _UNDONE_WITHIN))
    for each in reversed({receipt.key: receipt for receipt in recent}.values()):
        if each.reason_code in _UNDOABLE and each.about:
            title = f"{each.person or 'Sender unclear'}: {each.subject}"
            yield Item(as_sentence(each.reason), title, {"Undo": f"undo #{each.id}"})


def _entry_line(entry: WaitingEntry, context: Context, links: dict[str, str]) -> Item:
    day = entry.snoozed_until(context.today)
    when = f"until {day.day} {day:%b}" if day else age(entry.since, context.now())
    who, subject = (
        shortened(entry.who, _NAME_CHARACTERS),
        shortened(entry.message.subject, 2 * _NAME_CHARACTERS),
    )
    title = f"{'★ ' if entry.is_pressing else ''}#{entry.receipt.id} {who}: {subject}"
    return Item(f"{entry.advice[0]} · {when}", title, links)


def _opening(words: str) -> str:
    return textwrap.shorten(words, _QUOTED_CHARACTERS, placeholder="")


def _section(heading: str, lines: list[Item]) -> list[Item]:
    more = [Item(f"And {len(lines) - _MOST_LINES} more.")] if len(lines) > _MOST_LINES else []
    return [Item(heading, is_heading=True), *lines[:_MOST_LINES], *more]
