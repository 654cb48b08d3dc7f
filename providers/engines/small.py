"""The writer for a chat model that has failed the exam."""

from dataclasses import replace

from draftd.prompts import examples
from draftd.prompts.lead import LeadReview
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply
from draftd.providers.engines.engine import Brief, Conversation, LeadFile
from draftd.providers.engines.prompted import PromptedEngine, Task
from draftd.providers.engines.wording import leads, mail
from draftd.providers.evidence.source import Passage, PassageKind
from draftd.providers.text import statements_of, stems


class SmallEngine(PromptedEngine):
    """A writer that is shown examples, which a small model follows better than rules.

    It picks its quotes from a list. Rules on wording find stop requests and sort a lead's notes.
    """

    def triage(self, conversation: Conversation) -> Triage:
        return mail.with_flags_by_wording(super().triage(conversation), conversation)

    def review_lead(self, lead: LeadFile) -> LeadReview:
        return leads.review_by_wording(lead)

    def write(self, brief: Brief) -> Reply:
        quotable = tuple(_quotable(passage, brief) for passage in brief.passages)
        task = replace(self._writing_task(brief, best_last=True), quotable=quotable)
        return self.model.ask(task, Reply)

    def _task(self, name: str, given: object, *sections: str) -> Task:
        return replace(super()._task(name, given, *sections), examples=examples(name))


def _quotable(passage: Passage, brief: Brief) -> tuple[str, ...]:
    """Return the sentences of a passage that the model may quote."""
    # Given the choice, a small model copies the mail back, or the docs in place of a note.
    note = brief.instruction
    is_off_the_note = note and passage.text != note and stems(note).isdisjoint(stems(passage.text))
    is_their_mail = passage.kind is PassageKind.CUSTOMER and not brief.follow_up
    return () if is_off_the_note or is_their_mail else tuple(statements_of(passage.text))
