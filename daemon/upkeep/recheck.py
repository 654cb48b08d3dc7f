"""Finds the sentences of a waiting draft whose sources have changed, and verifies them again."""

import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches

from draftd.daemon.core.company_mail import drafts_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import answered_by, plan_about
from draftd.daemon.core.effects import ChangeLabels, MarkHandled, MarkRechecked
from draftd.daemon.core.meetings import is_free, times_in
from draftd.daemon.core.plan import CLASS_LABELS, Outcome, Plan
from draftd.daemon.pipeline.research.sources import booking
from draftd.daemon.verify.rulings import Ruling
from draftd.daemon.verify.text import sentences_in, sources_of, verify_unquoted
from draftd.errors import Outage
from draftd.evidence import Passage, PassageKind, Strike
from draftd.prompts.write import Derived
from draftd.providers.engines.engine import Claim, Turn
from draftd.providers.evidence.code import CheckoutFault
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import DraftRecord
from draftd.state.handled import Message
from draftd.state.receipts import Origin, Reason, Said
from draftd.state.store import Store


def cited_sentences(draft: DraftRecord, store: Store) -> list[Said]:
    """Return the sentences of a draft that have a source, as they were last verified."""
    receipt = store.receipts.get(draft.checked or draft.receipt)
    return [said for said in receipt.sentences if said.sources] if receipt else []


def is_stale(said: Said, context: Context) -> bool:
    return any(_has_changed(source, context) for source in said.sources)


def _has_changed(source: Passage, context: Context) -> bool:
    """Tell whether a passage has changed or gone. One whose source is down has not."""
    if source.kind == PassageKind.PUBLIC:
        is_booking = any(each.version == source.version for each in booking(context.config.owner))
        return not is_booking and not context.engine.docs.has(source.version)
    with suppress(CheckoutFault, Outage):
        if times := times_in([source]):
            return not is_free(times.pop(), context)
        checkouts = context.checkouts if source.kind == PassageKind.CODE else ()
        return any(each.has_lost(source.where, source.text) for each in checkouts)
    return False


def recheck(draft: DraftRecord, context: Context) -> Plan:
    """Return the plan that says whether a draft still holds. The draft is never touched."""
    store, owner, grounds = (
        context.store,
        context.config.owner,
        cited_sentences(draft, context.store),
    )
    stale = [said for said in grounds if is_stale(said, context)]
    offers = [said for said in stale if times_in(said.sources)]
    facts = [said for said in stale if said not in offers]
    claims = [_as_written(text, facts) for text in _as_they_stand(facts, draft, context)]
    message = answered_by(draft, store)
    besides = [*booking(owner), *([Turn(message.subject, message.text).passage] if message else [])]
    rulings = verify_unquoted(claims, context.engine.verifier(owner), besides) if claims else []
    struck = tuple(Strike(each.claim.text, _why(each)) for each in rulings if each.objection)
    struck += tuple(Strike(said.text, "that time is taken or past") for said in offers)
    if struck:
        # Its receipt cites nothing, so the draft is the owner's to mend from here on.
        outcome = Outcome(Reason.OUTDATED, "the waiting draft is out of date")
    else:
        outcome = Outcome(Reason.STILL_TRUE, "the waiting draft still holds")
        holding = (*(said for said in grounds if said not in stale), *map(_said, rulings))
    plan = plan_about(draft, Origin.DOCS, outcome, context).adding(MarkRechecked(draft.message_id))
    plan = plan.with_receipt(struck=struck, sentences=() if struck else holding)
    return _with_labels(plan, message, store) if message else plan


def _with_labels(plan: Plan, message: Message, store: Store) -> Plan:
    last = store.receipts.latest_for(message.key)
    had = frozenset(map(Label, last.labels if last else ()))
    if plan.receipt.struck:
        plan = plan.with_receipt(key=message.key).adding(
            MarkHandled(message, is_answered=not store.obligations.get(message.key))
        )
        labels = Label.OUTDATED, Label.DRAFTED, *had & CLASS_LABELS
        return plan.needing_owner("it was left as it is", *labels)
    unmark = ChangeLabels(message.ref, remove=frozenset({Label.OUTDATED}) - had)
    return plan if message.is_chat else plan.adding(unmark)


def _as_written(text: str, earlier: list[Said]) -> Claim:
    """Return a sentence with the workings that the writer gave, which are recomputed."""
    derived = (Derived(figure=k, working=v) for said in earlier for k, v in said.derived.items())
    is_command = any(said.is_command and text in said.text for said in earlier)
    return Claim(text, derived=tuple(derived), role="command" if is_command else "sentence")


def _said(ruling: Ruling) -> Said:
    claim, sources = ruling.claim, tuple(q.passage.excerpt(q.text) for q in sources_of(ruling))
    derived = {each.figure: each.working for each in claim.derived}
    return Said(claim.text, sources, ruling.finding, derived, is_command=claim.role == "command")


def _why(ruling: Ruling) -> str:
    now = sources_of(ruling)
    return f'{now[0].passage.where} now says "{now[0].text}"' if now else "no passage says so now"


def _as_they_stand(stale: list[Said], draft: DraftRecord, context: Context) -> list[str]:
    """Return the stale sentences as the draft has them now, since the owner may have edited it."""
    text = " ".join(each.text for each in drafts_to(draft.person, context) if each.ref == draft.ref)
    now = sentences_in(text)
    nearest = [next(iter(get_close_matches(said.text, now, n=1)), said.text) for said in stale]
    lost = _figures(said.text for said in stale) - _figures(nearest)
    return list(dict.fromkeys([*nearest, *(each for each in now if lost & _figures([each]))]))


def _figures(texts: Iterable[str]) -> set[str]:
    return {figure for text in texts for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
