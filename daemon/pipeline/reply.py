"""The rules for answering a mail or a chat."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from draftd.daemon.core.company_mail import read_own_mail
from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.effects import (
    Effect,
    MailUnchanged,
    OptOut,
    Precondition,
    QueueJob,
    RemoveDrafts,
    TimesUnoffered,
    UpdateLeadFromMail,
)
from draftd.daemon.core.meetings import offered_times, times_in
from draftd.daemon.core.plan import CLASS_LABELS, Outcome, Plan, StalePlan, left_to_owner, plan_for
from draftd.daemon.core.request import Reply
from draftd.daemon.core.waiting import open_questions
from draftd.daemon.pipeline import skip_rules
from draftd.daemon.pipeline.attached import AttachmentReader
from draftd.daemon.pipeline.case import Case, Work
from draftd.daemon.pipeline.chatbot import check_chatbot
from draftd.daemon.pipeline.history import ReplyHistory, cite_mail, load_reply_history
from draftd.daemon.pipeline.render import Envelope
from draftd.daemon.pipeline.research.calendar import passages_for
from draftd.daemon.pipeline.research.research import NEAREST, Research
from draftd.daemon.pipeline.research.sources import CodeSource, TrackerSource
from draftd.daemon.pipeline.triage import as_corrected, sort, without_sorting
from draftd.daemon.pipeline.write import Written, asked
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.quotes import without_added_text
from draftd.daemon.reading.subjects import topic
from draftd.daemon.reading.types import FAILS_DMARC, TOO_LONG
from draftd.daemon.verify.verify import VerifiedReply
from draftd.errors import MessageFault, Outage
from draftd.evidence import Passage, PassageKind, plain_passage
from draftd.prompts.triage import Question, Triage
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.engines.wording.instruction import expand_shorthand
from draftd.providers.evidence.source import Query
from draftd.providers.mail.mailbox import Label
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.obligations import Owed
from draftd.state.receipts import Action, BotError, Origin, Reason, Receipt

_FOR_THE_OWNER = "only you can settle it"
_DISAGREEMENT = "your docs disagree with each other"
_PARENTS_TRIED = 3


class ReplyCase(Case):
    request: Reply
    history: ReplyHistory

    def __init__(self, request: Reply, context: Context) -> None:
        if request.redraft or request.origin is Origin.DOCS:
            request = replace(
                request, promise=context.store.obligations.get(request.message.key, Owed.PROMISE)
            )
        self.request, self.context = request, context
        self.history = load_reply_history(request, context)
        if request.instead_of and not self.history.replaceable:
            raise StalePlan  # the owner has just edited, sent or deleted it
        self._attachments, self._calendar_fault = AttachmentReader(context), list[str]()
        whole = self._with_files_and_day(self.history.conversation)
        self.triage, self._is_corrected = self._sort(whole)
        self.conversation = self._without_added_text(whole)
        self._bot = check_chatbot(self.history, self.triage, context)

    @property
    def brief(self) -> Brief:
        promise, current = self.request.promise, self.request.current_draft
        brief = Brief(self.conversation, self.triage, (), self._bot.corrections)
        return replace(brief, promised=promise.promise if promise else "", current_draft=current)

    def reason_to_skip(self) -> Outcome | None:
        if self.is_released:
            return None
        skip = self._skip_by_rule()
        if not skip and (skip := self._drafts_off()):
            # A chat has no label to show that it waits, and would be archived.
            skip = replace(skip, needs_owner=self.request.message.is_chat)
        return self._held_if_supplied(skip)

    def start_research(self) -> Research:
        engine, note = self.context.engine, self.request.instruction
        # What a caller's text rests on has been looked up by the caller.
        is_a_bug = self.triage.reports_a_bug and not self.request.supplied
        trackers = map(TrackerSource, self.context.trackers if is_a_bug else ())
        # The note comes first, which a small model is shown next to the question.
        words = note if engine.skill is Skill.CAPABLE else note and expand_shorthand(note)
        first = [plain_passage(words, "your note", PassageKind.INSTRUCTION)] if note else []
        research = self._research(
            self._queries, [*trackers, CodeSource(self.context.checkouts)], first
        )
        research.add(engine.docs.search(Query(note))[:NEAREST] if note else ())
        research.add([*self._bot.passages, *self._free_times()])
        if current := self.request.current_draft:  # its words are verified, or the owner's own
            research.add([plain_passage(current, "your draft", PassageKind.OWNER)])
        if is_a_bug:
            research.search_for_the_error()
        research.add(turn.passage for turn in self.conversation.turns if not turn.by_owner)
        return research

    def envelope(self, reply: VerifiedReply) -> Envelope:
        request, in_english = self.request, self.triage.in_english
        opening = "Re:"
        if request.message.is_chat:
            opening = "Your chat with us:" if in_english else ""
        about = topic(request.message.subject, [turn.subject for turn in self.conversation.earlier])
        return Envelope(
            request.audience,
            f"{opening} {about}",
            request.message,
            self._to_quote(),
            request.supplied.attachments if request.supplied else (),
            in_english,
        )

    def hold_for_its_kind(self, written: Written) -> Outcome | None:
        is_unasked = self.request.promise and self.request.origin is Origin.DOCS
        if is_unasked and not any(question.answered for question in written.questions):
            return Outcome(Reason.NO_ANSWER, "the docs still do not answer what you promised")
        return None

    def without_a_draft(self, written: Written) -> Outcome:
        if self.request.instruction:
            reason = "no reply that keeps to your note passed verification"
        elif written.disputes:
            reason = _DISAGREEMENT
        elif self.triage.needs_owner:
            reason = _FOR_THE_OWNER
        else:
            reason = "no verified answer was found in the docs"
        return left_to_owner(Reason.NO_ANSWER, reason)

    def with_a_draft(self, written: Written) -> Outcome:
        if self.request.supplied:
            outcome = super().with_a_draft(written)
        elif gaps := self._gaps(written):
            reason = f"drafted, but {' and '.join(gaps)}"
            outcome = Outcome(Reason.PARTLY_ANSWERED, reason, Action.DRAFTED, needs_owner=True)
        else:
            outcome = Outcome(Reason.ANSWERED, "every question is answered", Action.DRAFTED)
        replaced = [d for d in self.history.superseded if d.ref in self.history.replaceable]
        return replace(outcome, earlier=cite_mail("replaces the draft of", replaced))

    def plan(self, outcome: Outcome, work: Work) -> Plan:
        request, history = self.request, self.history
        plan = self._labelled(self._with_warnings(outcome, work.research))
        plan = replace(plan, receipt=self._with_work(self._with_findings(plan.receipt, work), work))
        if work.draft and outcome.action is Action.DRAFTED:
            keys = tuple(each.key for each in history.unanswered)
            save = self._save(
                work.draft, request.message, answers=keys, is_steered=bool(request.instruction)
            )
            plan = replace(
                plan.adding(save), preconditions=tuple(self._preconditions(plan.receipt))
            )
            plan = plan.adding(RemoveDrafts(history.replaceable)) if history.replaceable else plan
        elif request.supplied or (request.promise and request.origin is Origin.DOCS):
            # The mail stays as it is, and may still be handled.
            plan = Plan(replace(plan.receipt, labels=(), starred=False))
        elif outcome.code is Reason.ALREADY_ANSWERED and self.triage.category != "noise":
            own = (m for m in history.answers_to(request.message) if not m.is_from_a_teammate)
            plan = plan.adding(*(QueueJob(Job(JobKind.PROMISE, mail.ref)) for mail in own))
        return plan.adding(*self._lead_effects())

    def _with_files_and_day(self, conversation: Conversation) -> Conversation:
        if self.request.supplied:
            return conversation
        pairs = list(zip(conversation.unanswered, self.history.unanswered, strict=True))
        turns = [
            self._attachments.with_files(*pair) for pair in reversed(pairs)
        ]  # the newest first
        context, day = self.context, self.context.config.day_of(self.request.message.arrived)
        can_arrange = context.calendars and context.engine.skill is Skill.CAPABLE
        return replace(
            conversation, unanswered=tuple(turns[::-1]), written_on=day if can_arrange else None
        )

    def _free_times(self) -> list[Passage]:
        if not self.triage.call or not self.conversation.written_on:
            return []
        taken = offered_times(self.request.audience.to.address, self._replaced, self.context)
        try:
            return passages_for(self.triage.call, self.triage.language_code, taken, self.context)
        except Outage as outage:
            self._calendar_fault.append(outage.problem)
            return []

    @property
    def _replaced(self) -> frozenset[str]:
        return frozenset(each.message_id for each in self.history.replaceable.values())

    def _sort(self, conversation: Conversation) -> tuple[Triage, bool]:
        """Return the triage, and whether one of the owner's corrections has overruled it."""
        request = self.request
        if self.is_released:
            return without_sorting(request.supplied.body if request.supplied else ""), False
        triage = sort(conversation, self.context.engine.writer)
        if request.promise and request.promise.is_about_questions:
            promised = open_questions(
                request.message.key, self.context.store, request.promise.since
            )
            questions = [
                Question(text=each.text, search_terms=list(each.terms)) for each in promised
            ]
            triage = triage.model_copy(update={"questions": questions or triage.questions})
        is_new = request.origin is not Origin.DOCS
        corrected = as_corrected(
            triage, request.message, self.context.store.corrections, is_new=is_new
        )
        return corrected or triage, corrected is not None

    def _skip_by_rule(self) -> Outcome | None:
        request, message, history = self.request, self.request.message, self.history
        if skip := skip_rules.if_answered(history):
            return skip
        if message.fails_dmarc and not (request.redraft or request.supplied):
            return left_to_owner(Reason.FOR_THE_OWNER, FAILS_DMARC)
        # With words to go by, or a wrong answer to put right, there is something to say anyway.
        has_a_point = request.supplied or request.instruction or self._bot.corrections
        if not has_a_point and (
            skip := skip_rules.by_triage(
                self.triage, self.conversation, is_corrected=self._is_corrected
            )
        ):
            return skip
        if message.is_with_staff:
            return left_to_owner(Reason.FOR_THE_OWNER, "they wrote again after your team did")
        if not request.audience.to.address:
            return left_to_owner(Reason.NO_RECIPIENT, "the visitor left no address")
        settings, writer = self.context.config.history, self.context.engine.writer
        return skip_rules.by_thirty_day_rule(history, self.triage, settings, writer)

    @property
    def _is_answered(self) -> bool:
        message, owner = self.request.message, self.context.config.owner
        return message.marked_answered or any(m.answers(message, owner) for m in self.history.sent)

    @property
    def _queries(self) -> list[Query]:
        return self._limited(map(self.conversation.query, self.triage.questions))

    def _own_words(self, text: str) -> str:
        return without_added_text(text, self.triage.not_theirs)

    def _without_added_text(self, whole: Conversation) -> Conversation:
        reads_quotes = self.context.engine.skill is Skill.CAPABLE
        unanswered = (
            replace(
                turn,
                text=self._own_words(turn.text) or turn.text,
                quoted=turn.quoted if reads_quotes else "",
            )
            for turn in whole.unanswered
        )
        return replace(whole, unanswered=tuple(unanswered))

    def _to_quote(self) -> list[Message]:
        """Return the mail that the draft answers, each with only the text that is surely theirs."""
        answered = self.history.unanswered
        said = " ".join(word for each in answered for word in f"{each.text} {each.quoted}".split())
        is_placed = all(" ".join(each.split()) in said for each in self.triage.not_theirs)
        if self.is_released or not is_placed:  # it is not known what others added
            return []
        return [replace(m, text=self._own_words(m.text)) for m in answered if m.is_quotable]

    def _gaps(self, written: Written) -> list[str]:
        """Name what a draft leaves to the owner."""
        note, cited = self.request.instruction, written.reply.passages if written.reply else ()
        count = sum(not question.answered for question in written.questions)
        still_open = "one question is" if count == 1 else f"{count} questions are"
        gaps = {
            f"{still_open} not answered": count,
            _DISAGREEMENT: written.disputes,
            _FOR_THE_OWNER: self.triage.needs_owner and not note,
            "it may lack part of your note": note and written.has_lost_a_line,
            "it leaves out mail that the replaced draft answered": self.history.drops_an_answer,
            "it rests on code, which may be unreleased": any(
                passage.kind is PassageKind.CODE for passage in cited
            ),
            "it does not put the chatbot right": any(
                each.passage not in cited for each in self._bot.corrections
            ),
        }
        return [gap for gap, applies in gaps.items() if applies]

    def _with_warnings(self, outcome: Outcome, research: Research | None) -> Outcome:
        """Add what needs the owner whatever else became of the request."""
        history = self.history
        mails = [] if history.is_answered(self.request.message) else history.unanswered
        # In a reply, a quote without a question is most likely earlier mail.
        has_own_quote = any(
            m.quoted and (not m.references or {*m.quoted} & {*"?？"}) for m in mails
        )
        warnings = {
            "the chatbot's answer is likely wrong, needs a same-day reply": self._bot.corrections,
            "a matching error was found": research and any(e.has_match for e in research.look_ups),
            TOO_LONG: any(each.is_cut for each in mails),
            "it may have a question inside a quote, which this engine does not read": (
                has_own_quote and self.context.engine.skill is not Skill.CAPABLE
            ),
        }
        if not (found := [warning for warning, applies in warnings.items() if applies]):
            return outcome
        if outcome.code is Reason.ANSWERED:
            reason = "the draft answers the questions that were found"
            outcome = replace(outcome, code=Reason.PARTLY_ANSWERED, reason=reason)
        return replace(outcome, reason="; ".join([*found, outcome.reason]), needs_owner=True)

    def _labelled(self, outcome: Outcome) -> Plan:
        is_bot_wrong = bool(self._bot.corrections)
        is_outdated = outcome.action is not Action.DRAFTED and self.history.outdates_a_draft
        return plan_for(
            self.request.message,
            replace(outcome, outdated=is_outdated),
            self.context.now(),
            # A release sorts nothing, so the mail keeps its class.
            had=self.request.labels - CLASS_LABELS if self.is_released else self.request.labels,
            category="urgent" if is_bot_wrong else self.triage.category,
            pressing=self.triage.pressing or is_bot_wrong,
            is_answered=self._is_answered,
            archived_classes=self.context.config.mailbox.archive,
        )

    def _with_findings(self, receipt: Receipt, work: Work) -> Receipt:
        docs_down = self.context.engine.docs.outages() if self.request.message.bot_answers else []
        found = zip(self._queries, work.research.nearest if work.research else (), strict=False)
        return replace(
            receipt,
            instruction=self.request.instruction,
            questions=tuple(asked(query, nearest, answered=None) for query, nearest in found),
            bot_errors=tuple(
                BotError(c.said, c.passage.excerpt(c.text)) for c in self._bot.corrections
            ),
            unread=tuple(self._attachments.unread),
            not_consulted=(*docs_down, *self._bot.not_consulted, *self._calendar_fault),
        )

    def _preconditions(self, receipt: Receipt) -> Iterator[Precondition]:
        request, message = self.request, self.request.message
        if not message.is_chat:
            # A mail that is taken up again may well have left the inbox.
            is_again = request.origin in (Origin.DOCS, Origin.OWNER)
            has_redraft = Label.REDRAFT in request.labels and not is_again
            yield MailUnchanged(message.ref, message.marked_answered, has_redraft, is_again)
        yield self.history.seen
        if times := times_in(receipt.citations):
            yield TimesUnoffered(frozenset(times), request.audience.to.address, self._replaced)

    def _lead_effects(self) -> Iterator[Effect]:
        author, message = self.request.audience.to, self.request.message
        if not author.address:
            return
        is_automatic = message.may_be_automatic and self.triage.category == "noise"
        if not message.fails_dmarc and not is_automatic:
            words = self._own_words(message.text) or message.subject
            is_prospect = self.triage.category == "prospect" and not self._bot.corrections
            is_thanks = self.triage.category == "noise" and bool(self.history.sent)
            yield UpdateLeadFromMail(
                author, message.arrived, words, is_prospect, message.key, is_thanks
            )
        if self.triage.asks_to_stop:
            yield from map(OptOut, [author.address, *_answered_for(message, self.context)])


def _answered_for(message: Message, context: Context) -> set[str]:
    """Return the address that the owner wrote to, if the reply comes from another."""
    if message.sender and context.store.leads.at(message.sender):  # with another in Reply-To
        return {message.sender}
    with suppress(MessageFault):  # some servers cannot search by header
        found = map(context.mailbox.find_sent, message.references[::-1][:_PARENTS_TRIED])
        if parent := next(filter(None, found), None):
            readers = read_own_mail(parent, context.config).readers
            outside = set(filter(Company(context.identity).is_outsider, readers))
            # Whoever answers a mail to several speaks only for themselves.
            return outside if len(outside) == 1 else set()
    return set()
