"""A scripted engine, for tests of the path's rules. It says nothing about a model's quality."""

from draftd.evidence import Passage
from draftd.prompts.attachment import AttachmentReading
from draftd.prompts.check import Verdict, Verdicts
from draftd.prompts.distil import Statement, Statements
from draftd.prompts.merge import Groups
from draftd.prompts.note import AS_AN_INSTRUCTION
from draftd.prompts.triage import Question, Triage
from draftd.prompts.voice import StyleAnswer, Styles
from draftd.prompts.write import Argument, Derived, LookUp, Paragraph, Quote, Sentence, WriterAnswer
from draftd.providers.engines.wording.leads import review_by_wording
from draftd.providers.engines.wording.mail import with_flags_by_wording
from draftd.providers.engines.wording.promises import promise_by_wording
from draftd.providers.overlap import in_background

PRICE = "The Team plan costs 29 EUR a month."
PLANS = Passage(f"{PRICE} It covers up to 40 staff.", "plans.md", "v1")


def triage(category="prospect", questions=("What does it cost?",), **fields):
    usual = {"reason": "scripted", "language": "en"}
    flags = dict.fromkeys(
        ["pressing", "reports_a_bug", "needs_owner", "asks_to_stop", "turns_on_attachment"], False
    )
    asked = [Question(text=text, search_terms=["price"]) for text in questions]
    return Triage(category=category, questions=asked, **usual | flags | fields)


def sentence(text=PRICE, quote=PRICE, passage=1, question=1, derived=None):
    """`derived` has the working for each figure."""
    quotes = [Quote(passage=passage, text=quote)] if quote else []
    figures = [Derived(figure=k, working=v) for k, v in (derived or {}).items()]
    return Sentence(text=text, quotes=quotes, question=question if quote else None, derived=figures)


def holding(text="I'll check on that and get back to you.", question=1):
    return Sentence(text=text, quotes=[], question=question)


def reply(*paragraphs, greeting="Hi Noor,", closing="Best,", open_questions=(), **more):
    """Each paragraph may be given as its only sentence."""
    whole = [
        each if isinstance(each, Paragraph) else Paragraph(style="prose", sentences=[each])
        for each in paragraphs
    ]
    frame = {"greeting": greeting, "closing": closing, "look_ups": []}
    return WriterAnswer(paragraphs=whole, open_questions=list(open_questions), **frame | more)


def statement(answer, quote=None, question="How does it work?", scope="everyone"):
    return {"quote": quote or answer, "scope": scope, "question": question, "answer": answer}


def style(**fields):
    usual = {
        "language": "en",
        "greeting": "Hey NAME,",
        "closing": "Cheers",
        "habits": [],
        "phrases": [],
    }
    return StyleAnswer(**usual | {"length": "Very short.", "formality": "Casual."} | fields)


def verdict(number, finding, leans_on=None, answers=(1,), contradicted_by=None):
    said = {"leans_on": leans_on, "answers": list(answers), "contradicted_by": contradicted_by}
    return Verdict(sentence=number, finding=finding, reason="scripted", **said)


def verdicts(*findings):
    return Verdicts(verdicts=[verdict(number, each) for number, each in enumerate(findings, 1)])


def asks_for(*look_ups, matching=()):
    """A writer's answer that is no reply. Each look-up is a tool's name with its arguments."""
    chosen = [
        LookUp(tool=tool, arguments=[Argument(name=k, value=v) for k, v in arguments.items()])
        for tool, arguments in look_ups
    ]
    return reply(look_ups=chosen, matching_reports=list(matching))


class Scripted:
    """A writer, a credulous checker and a source in one. Tests set what it will say."""

    def __init__(self):
        self.sorts_as = triage()
        self.replies = [reply(sentence())]
        self.repeats = False
        self.waits = lambda: None
        """Stands for the time that a call takes, during which other mail may be worked on."""
        self.while_writing = lambda brief: None
        self.rounds = []
        """What it answers before it replies."""
        self.reviews_as = None
        self.reads_notes_as = AS_AN_INSTRUCTION
        self.sent_files, self.note_files, self.media, self.distilled, self.voice_samples = (
            [],
            [],
            [],
            [],
            [],
        )
        self.sees = AttachmentReading(
            is_decoration=False, is_legible=True, text="", shows="A screen."
        )
        self.distils = lambda asked, reply: []
        """The statements in one exchange, each without its number."""
        self.merges = lambda answers, passages: []
        self.styles = []
        self.conversations, self.briefs, self.lead_files = [], [], []

    def triage(self, conversation):
        self.conversations.append(conversation)
        in_background(self.waits)
        sorting = self.sorts_as(conversation) if callable(self.sorts_as) else self.sorts_as
        is_given = sorting.asks_to_stop or sorting.not_theirs
        return sorting if is_given else with_flags_by_wording(sorting, conversation)

    def review_lead(self, lead):
        self.lead_files.append(lead)
        return self.reviews_as or review_by_wording(lead)

    def read_promise(self, sent):
        self.sent_files.append(sent)
        return promise_by_wording(sent)

    def read_note(self, note):
        self.note_files.append(note)
        return self.reads_notes_as

    def read_file(self, media, name, mail):
        self.media.append(media)
        return self.sees(name) if callable(self.sees) else self.sees

    def distil(self, exchanges):
        self.distilled += exchanges
        numbered = enumerate(exchanges, 1)
        return Statements(
            statements=[
                Statement(exchange=n, **s) for n, each in numbered for s in self.distils(*each)
            ]
        )

    def merge(self, answers, passages):
        return Groups(groups=self.merges(answers, passages))

    def only_manner(self, lines):
        return {each for each in lines if "free" not in each}

    def describe_voice(self, replies, edits, current):
        self.voice_samples.append((replies, edits, current))
        return Styles(guides=self.styles)

    def already_answers(self, earlier, triage):
        return self.repeats

    def write(self, brief):
        self.briefs.append(brief)
        in_background(self.waits)
        self.while_writing(brief)
        if self.rounds and brief.tools:
            return self.rounds.pop(0)
        written = self.replies[-1 if brief.rejected else 0]
        return written(brief) if callable(written) else written

    def check(self, review):
        def finding(claim):
            if "get back to you" in claim.text:
                return "holding"
            return "supported" if claim.passages else "no_fact"

        judged = enumerate(review.claims, 1)
        return Verdicts(
            verdicts=[verdict(n, finding(c), answers=[c.question or 0]) for n, c in judged]
        )

    def search(self, query):
        return [PLANS]

    def is_shown_whole(self):
        return False

    def section_of(self, passage):
        return [passage]

    def named(self, name):
        return []

    def refetch_and_check(self, cited):
        return True

    def refresh(self):
        """Its one passage never changes."""

    def has(self, version):
        return True

    def outages(self):
        return []
