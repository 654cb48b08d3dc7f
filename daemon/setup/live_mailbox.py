"""Takes an invented mail through each thing that draftd does to a mailbox, and removes it again."""

import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import drafts_to, fingerprint, read_own_mail
from draftd.daemon.core.drafts import unedited_drafts
from draftd.daemon.core.effects import ChangeLabels, RemoveDrafts, RemovePlacedMail
from draftd.daemon.core.own_mail import own_mail
from draftd.daemon.core.request import Reply, Supplied, audience_again
from draftd.daemon.reading.own_mail import is_own_mail
from draftd.errors import DraftdError, to_user_error
from draftd.findings import Finding, Severity
from draftd.providers.mail.headers import headers_of
from draftd.providers.mail.mailbox import Label, RawMail
from draftd.state.drafts import DraftRecord
from draftd.state.handled import Message
from draftd.state.receipts import Action, Origin

_PERSON = "live-test@draftd.invalid"  # nothing can be delivered to it
SUBJECT = "A test by draftd, which will be removed"
QUESTION = "Hello, we run a small bakery and are looking at Kettle. What does the Team plan cost?"
ANSWER = "The Team plan costs 29 EUR a month."
_ID_PREFIX = "<live-"
_SECONDS_TO_APPEAR = 20
_LATEST = 20


def timed(topic: str, step: Callable[[], str | Finding]) -> Finding:
    started = time.monotonic()
    try:
        found = step()
    except Exception as error:
        return Finding(topic, str(to_user_error(error)), Severity.FAILED)
    found = found if isinstance(found, Finding) else Finding(topic, found)
    return replace(found, topic=topic, text=f"{found.text} ({time.monotonic() - started:.1f} s)")


def _require(is_so: object, problem: str) -> None:
    if not is_so:
        raise DraftdError(problem, remedy="please report this output")


class MailboxSteps:
    def __init__(self, applier: Applier) -> None:
        self._applier = applier
        self._context = applier.context
        self._mailbox = applier.context.mailbox
        self._message = Message(
            key="live",
            ref="",
            arrived=self._context.now(),
            message_id=f"{_ID_PREFIX}{uuid.uuid4().hex}@draftd.invalid>",
            person=_PERSON,
            name="Noor",
            readers=frozenset({_PERSON}),
            subject=SUBJECT,
            text=QUESTION,
        )

    def run(self) -> Iterator[Finding]:
        steps = {
            "place": self._place,
            "draft": self._draft,
            "read back": self._read_back,
            "thread": self._thread,
            "label": self._label,
            "replace": self._replace,
        }
        found = []
        try:
            for topic, step in steps.items():
                found.append(timed(topic, step))
                if found[-1].severity is Severity.FAILED:
                    break
        finally:
            found.append(timed("remove", self._remove))
        yield from found

    def _place(self) -> str:
        self._remove()  # whatever a run that was killed has left
        message_id = self._message.message_id or ""
        self._applier.perform(
            own_mail(message_id, SUBJECT, QUESTION, f"<p>{QUESTION}</p>", self._context)
        )
        deadline = time.monotonic() + _SECONDS_TO_APPEAR
        while not (placed := self._test_mails()) and time.monotonic() < deadline:
            time.sleep(1)
        _require(placed, "The test mail did not appear in the inbox")
        _require(
            self._mailbox.has_placed(message_id), "The test mail cannot be found by its Message-ID"
        )
        self._message = replace(self._message, ref=placed[0])
        return "a test mail is in the inbox"

    def _draft(self) -> str:
        receipt = self._applier.submit(self._request)
        _require(receipt.action is Action.DRAFTED, f"It got no draft, since {receipt.reason}")
        return "the engine sorted it, wrote a reply and checked that"

    def _read_back(self) -> str:
        _require(len(self._mailbox.drafts_to(_PERSON)) == 1, "The draft is not in Drafts just once")
        _require(
            unedited_drafts(_PERSON, self._context),
            "The server has changed the draft, so it counts as edited",
        )
        return "the draft is known again, and counts as unedited"

    def _thread(self) -> str | Finding:
        (stored,) = self._mailbox.drafts_to(_PERSON)
        draft = read_own_mail(stored, self._context.config)
        is_together = self._mailbox.link_to(draft.ref) == self._mailbox.link_to(self._message.ref)
        if is_together and self._message.message_id in draft.references:
            return "it is in the mail's thread"
        return Finding("", "the server does not keep it in the mail's thread", Severity.WARNING)

    def _label(self) -> str | Finding:
        seen: list[RawMail] = []
        for change in (
            ChangeLabels(self._message.ref, star=True),
            ChangeLabels(self._message.ref, unstar=True),
        ):
            self._applier.perform(change)
            seen += filter(None, [self._mailbox.fetch(self._message.ref)])
        _require(
            [each.is_starred for each in seen] == [True, False], "A star did not go on and off"
        )
        if Label.DRAFTED in seen[-1].labels:
            return "labels and stars stay"
        return Finding("", "stars stay, but labels do not, so use notes instead", Severity.WARNING)

    def _replace(self) -> str:
        again = replace(
            self._request(), origin=Origin.RELEASE, supplied=Supplied(f"Once more: {ANSWER}")
        )
        self._applier.submit(lambda: again)
        waiting = [each.text for each in drafts_to(_PERSON, self._context)]
        _require(len(waiting) == 1 and "Once more" in waiting[0], "The draft was not replaced")
        return "a second draft took its place"

    def _remove(self) -> str:
        now = self._context.now()
        for draft in self._mailbox.drafts_to(_PERSON):
            record = DraftRecord(draft.ref, _PERSON, now, fingerprint(draft.raw), ())
            self._applier.perform(RemoveDrafts({draft.ref: record}))
        for ref in self._test_mails():
            self._applier.perform(RemovePlacedMail(ref))
        _require(
            not self._mailbox.drafts_to(_PERSON) and not self._test_mails(),
            "The test mail or its draft is still there",
        )
        return "the draft and the test mail are gone"

    def _request(self) -> Reply:
        audience = audience_again(self._message, self._context.identity, self._context.aliases)
        return Reply(audience=audience, message=self._message)

    def _test_mails(self) -> list[str]:
        """Return this run's, and any that a killed run has left among the latest mail."""
        arrived = self._mailbox.changes(None, self._context.now() - timedelta(days=1)).arrived
        latest = {*arrived[-_LATEST:], self._message.ref} & {*arrived}
        own = (each for each in map(self._mailbox.fetch, latest) if each and is_own_mail(each.raw))
        return [each.ref for each in own if _ID_PREFIX in str(headers_of(each.raw)["Message-ID"])]
