"""Verifies again a waiting draft that is not draftd's to rewrite. It is never touched."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from draftd.daemon.drafts.staleness import grounds_of, is_stale
from draftd.daemon.parts import Parts
from draftd.daemon.plan import CLASS_LABELS, Marks, Plan, bare_receipt
from draftd.daemon.research.given import booking
from draftd.daemon.steps.owner_mail import read_owner_mail
from draftd.daemon.steps.write import cite
from draftd.daemon.verify.rulings import Ruling
from draftd.daemon.verify.text import sentences_in, sources_of, verify_unquoted
from draftd.prompts.write import Derived
from draftd.providers.engines.engine import Claim, Turn
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import DraftRecord
from draftd.state.handled import Message
from draftd.state.receipts import Origin, Said, Struck


def recheck(draft: DraftRecord, message: Message, parts: Parts) -> Plan:
    grounds, owner = grounds_of(draft, parts), parts.config.owner
    stale = [said for said in grounds if is_stale(said, parts)]
    claims = [_as_written(text, stale) for text in _as_they_stand(stale, draft, parts)]
    verifier, mail = parts.engine.verifier(owner), Turn(message.subject, message.text).passage
    rulings = verify_unquoted(claims, verifier, [*booking(owner), mail]) if claims else []
    reason = "the waiting draft still holds"
    receipt = bare_receipt(message, f"draft {draft.message_id}", Origin.DOCS, reason, parts.now())
    plan = Plan(message, receipt, handles_message=False, rechecks=draft.message_id)
    last = parts.store.receipts.latest_for(message.key)
    had = frozenset(map(Label, last.labels if last else ()))
    if struck := tuple(Struck(each.claim.text, _why(each)) for each in rulings if each.objection):
        return _outdated(plan, struck, had, is_outreach=not draft.answers)
    holding = (*(said for said in grounds if said not in stale), *map(_said, rulings))
    marks = Marks(remove=frozenset({Label.OUTDATED}) - had)
    return replace(plan, receipt=replace(receipt, sentences=holding), marks=marks)


def _outdated(
    plan: Plan, struck: tuple[Struck, ...], had: frozenset[Label], *, is_outreach: bool
) -> Plan:
    """Its receipt cites nothing, so the draft is the owner's to mend from here on."""
    receipt = replace(plan.receipt, reason="the waiting draft is out of date", struck=struck)
    if is_outreach:  # so there is no mail to label
        return replace(plan, receipt=receipt)
    plan = replace(plan, receipt=replace(receipt, key=plan.message.key), handles_message=True)
    return plan.needing_owner(
        "it was left as it is", Label.OUTDATED, Label.DRAFTED, *had & CLASS_LABELS
    )


def _as_written(text: str, earlier: list[Said]) -> Claim:
    """Return a sentence with the workings that the writer gave, which are recomputed."""
    derived = (Derived(figure=k, working=v) for said in earlier for k, v in said.derived.items())
    is_command = any(said.is_command and text in said.text for said in earlier)
    return Claim(text, derived=tuple(derived), role="command" if is_command else "sentence")


def _said(ruling: Ruling) -> Said:
    claim, sources = ruling.claim, tuple(cite(q.passage, q.text) for q in sources_of(ruling))
    derived = {each.figure: each.working for each in claim.derived}
    return Said(claim.text, sources, ruling.finding, derived, is_command=claim.role == "command")


def _why(ruling: Ruling) -> str:
    now = sources_of(ruling)
    return f'{now[0].passage.where} now says "{now[0].text}"' if now else "no passage says so now"


def _as_they_stand(stale: list[Said], draft: DraftRecord, parts: Parts) -> list[str]:
    """The owner may have mended a sentence. One that cannot be found may have been reworded."""
    found = (each for each in parts.mailbox.drafts_to(draft.person) if each.ref == draft.ref)
    text = " ".join(read_owner_mail(each, parts.config.owner.addresses).text for each in found)
    now = sentences_in(text)
    nearest = [next(iter(get_close_matches(said.text, now, n=1)), said.text) for said in stale]
    lost = _figures(said.text for said in stale) - _figures(nearest)
    return list(dict.fromkeys([*nearest, *(each for each in now if lost & _figures([each]))]))


def _figures(texts: Iterable[str]) -> set[str]:
    return {figure for text in texts for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
