"""An office with a past: generated docs, leads, receipts, proposals and people who still wait."""

import random
from dataclasses import dataclass, replace
from datetime import timedelta

from draftd.daemon.upkeep.privacy import expire
from draftd.evidence import Passage, version_of
from draftd.providers.text import content_words
from draftd.state.drafts import DraftRecord, DraftStatus, SentReply
from draftd.state.handled import Message
from draftd.state.leads import Lead, Note
from draftd.state.learnt import Proposal, StyleGuide, Voice
from draftd.state.receipts import Action, Asked, Reason, Receipt, Said
from draftd.state.store import open_store
from draftd.usage import ModelCall
from tests.bench.search import word_source, write_pages
from tests.support.mails import SUPPORT, ago, from_owner, id_of, mail
from tests.support.scripted import PRICE, Scripted, holding, reply, sentence, triage

_DAYS = 180
_FATES = [*[DraftStatus.SENT] * 6, *[DraftStatus.SENT_EDITED] * 3, DraftStatus.DISCARDED]
_STATUSES = ["new", "contacted", "contacted", "won", "lost"]
_CALLS = tuple(
    ModelCall(task, "claude-sonnet-5-5", 2_400, 0, 3_000, 300, 0.013)
    for task in ("triage", "write", "check")
)


@dataclass(frozen=True)
class Size:
    pages: int
    leads: int
    receipts: int
    waiting: int
    proposals: int


LARGE = Size(pages=1_300, leads=5_000, receipts=20_000, waiting=200, proposals=200)
SMALL = Size(pages=13, leads=50, receipts=200, waiting=5, proposals=5)


def address(number):
    return f"person{number}@firm{number % 997}.example"


def office_of(size, rig, seed):
    """The past is written straight into the store. Those who wait come from a real pass."""
    office, past = rig.office(), _Past(size, seed)
    (docs := office.folder / "docs").mkdir()
    write_pages(docs, size.pages - 1, seed)
    office.set("knowledge", docs=["plans.md", "docs"])
    office.set("outreach", hours="00:00-24:00")
    times = [
        ago(days=_DAYS * n / size.receipts) for n in range(size.receipts - size.waiting, 0, -1)
    ]
    then = ago(days=2)
    with open_store(office.folder / "var") as store:
        with store.transaction():
            past.add_leads_and_proposals(store)
            for at in (each for each in times if each < then):
                past.add_mail(at, store)
        expire(store, ago(days=90))
        _leave_waiting(office, size.waiting, past)
        with store.transaction():
            for at in (each for each in times if each >= then):
                past.add_mail(at, store)
    for number in range(3):
        office.phone.receive(asked := mail(From=address(number), when=ago(days=9)))
        answer = "The Team plan covers up to 40 staff, and you can change plans on any day."
        office.phone.send(
            from_owner(answer, To=address(number), In_Reply_To=id_of(asked), when=ago(days=8))
        )
    return office


def held_follow_up(office):
    """Store a follow-up that `draftd release` can save, and return its receipt's id."""
    about = {"key": "lead 31", "lead_id": 31, "person": address(30), "subject": "The Team plan"}
    held = Receipt(at=ago(), action=Action.HELD, reason="past a limit", draft=PRICE, **about)
    with open_store(office.folder / "var") as store:
        return store.receipts.add(held).id


def _leave_waiting(office, count, past):
    """Every second person gets a whole draft, and the others one with an open question."""
    with office.phone.open("INBOX") as client:
        for number in range(count):
            headers = {"From": f"Noor <waits{number}@shop.example>", "Subject": past.words(4)}
            client.append("INBOX", mail(when=ago(days=2.5), **headers), (), ago(days=2.5))
    engine, parts = Scripted(), iter([1, 2] * count)
    engine.sorts_as = lambda _: triage(
        questions=["What does it cost?", past.question()][: next(parts)]
    )

    def write(brief):
        page = next(n for n, each in enumerate(brief.passages, 1) if "29 EUR" in each.text)
        if len(brief.triage.questions) == 1:
            return reply(sentence(passage=page))
        return reply(sentence(passage=page), holding(question=2), open_questions=[2])

    engine.replies = [write]
    office.engine, office.searches_its_docs, office.ahead = engine, True, timedelta(days=-2)
    receipts = office.run()
    assert [each.action for each in receipts] == [Action.DRAFTED] * count, receipts[0]
    office.engine, office.ahead = None, timedelta()


class _Past:
    def __init__(self, size, seed):
        self._size, self._random = size, random.Random(seed)
        self.words = word_source(seed + 1)
        self._texts = [f"{self.words(16).capitalize()}." for _ in range(2_000)]

    def question(self):
        return f"{self.words(9).capitalize()}?"

    def add_leads_and_proposals(self, store):
        """A third have a date. More are due than one round takes, even in a small state."""
        today = ago().date()
        for number in range(self._size.leads):
            is_due, is_planned = number < 20 or number % 50 == 0, number % 3 == 0
            day = today + timedelta(days=-1 if is_due else 2 + number % 60)
            lead = Lead(
                name=self.words(2).title(),
                email=address(number),
                company=self.words(2).title(),
                status="new" if is_due else self._random.choice(_STATUSES),
                follow_up=day if is_due or is_planned else None,
                notes=(Note(self._text(1), today), Note(self._text(2), today, is_theirs=True)),
            )
            store.leads.put(lead)
        for number in range(self._size.proposals):
            said = ago(days=number)
            store.proposals.put(
                Proposal(
                    question=self.question(), answer=self._text(2), last_said=said, proposed_at=said
                )
            )
        store.voice.put(Voice({"en": StyleGuide("Hi NAME,", "Best,", ("Short.",))}, ago()))

    def add_mail(self, at, store):
        """Of five mails, two are machine mail, one is skipped, and two get a draft."""
        key, kind = self._random.randbytes(16).hex(), self._random.randrange(5)
        person = None if kind < 2 else address(self._random.randrange(self._size.leads))
        names = {"key": key, "ref": f"old {key}", "message_id": f"<{key}@mail.example>"}
        names |= {"person": person, "subject": self._text(1)[:40]}
        message = Message(arrived=at - timedelta(seconds=40), sender="news@shop.example", **names)
        receipt = Receipt(at=at, reason_code=Reason.SCREENED, reason="a newsletter", **names)
        if person:
            message = replace(message, sender=person, alias=SUPPORT, text=self._text(5))
            receipt = replace(
                receipt,
                reason_code=Reason.NOISE,
                reason="it needs no reply",
                category="noise",
                category_reason=self._text(1),
                labels=("Skipped",),
                calls=_CALLS[:1],
            )
        store.handled.put(message, needs_owner=False)
        receipt = store.receipts.add(self._drafted(receipt) if kind > 2 else receipt)
        if kind > 2:
            fate = self._random.choice(_FATES)
            sent = None if fate is DraftStatus.DISCARDED else SentReply(f"sent {key}", at)
            draft = DraftRecord(f"<{key}@draftd.example>", person, at, key, (key,), fate)
            store.drafts.put(replace(draft, receipt=receipt.id, reply=sent))

    def _drafted(self, receipt):
        said = tuple(Said(self._text(1), (self._passage(),), "supported") for _ in range(3))
        question = self._text(1)
        return replace(
            receipt,
            action=Action.DRAFTED,
            reason_code=Reason.ANSWERED,
            reason="its question is answered from the docs",
            category="customer",
            labels=("Customer", "Drafted"),
            questions=(Asked(question, True, terms=tuple(content_words(question)[:3])),),
            sentences=said,
            draft=" ".join(each.text for each in said),
            calls=_CALLS,
        )

    def _passage(self):
        text = self._text(1)
        return Passage(
            text, f"docs/{self._random.randrange(self._size.pages)}.md", version_of(text)
        )

    def _text(self, sentences):
        return " ".join(self._random.choices(self._texts, k=sentences))
