"""What an owner does in a mail app, on any kind of mailbox, and a model that reads the docs."""

import re
import textwrap
from html import unescape
from urllib.parse import parse_qs

from tests.support.mails import OWNER, ago, mail, parsed, plain_text
from tests.support.scripted import holding, reply, sentence


def set_docs(office, text):
    (office.folder / "plans.md").write_text(f"# Plans and prices\n\n{text}\n")


def set_price(office, euros):
    set_docs(office, f"The Team plan costs {euros} EUR a month.")


def quoting_the_docs(office, topic="costs"):
    """Have the scripted writer copy the sentence on a topic from the office's real docs.

    That answers the first question. It holds any other.
    """

    def write(brief):
        said = [
            sentence(found[0], found[0], number)
            for number, passage in enumerate(brief.passages, 1)
            if passage.kind == "public"
            and (found := re.search(rf"[A-Z][^.]*{topic}[^.]*\.", passage.text))
        ]
        questions = range(1, len(brief.triage.questions) + 1)
        return reply(*said[:1], *(holding(question=n) for n in questions[len(said[:1]) :]))

    office.searches_its_docs = True
    office.engine.replies = [write]


def retyped(draft, change=lambda text: text, *, keeps_thread=True):
    """As a phone leaves it: plain text, wrapped, with its own id and its own advert."""
    old = parsed(draft)
    words, mark, quote = change(plain_text(draft)).partition("\nNoor Haddad <")
    wrapped = "\n".join(textwrap.fill(line, 30) for line in words.splitlines())
    return mail(
        f"{wrapped}\n\nSent from my iPhone\n{mark}{quote}",
        when=ago(seconds=0),
        From=OWNER,
        To=old["To"].addresses[0].addr_spec.upper(),
        Subject=old["Subject"] if keeps_thread else "Hello again",
        In_Reply_To=old["In-Reply-To"] if keeps_thread else None,
        References=old["References"] if keeps_thread else None,
    )


def with_a_line(text):
    return text.replace("Best,", "Do ring me about the set-up.\n\nBest,")


def edit(phone, draft, change=with_a_line):
    phone.discard(draft)
    phone.write_draft(retyped(draft, change))


def send(phone, draft, change=lambda text: text, **options):
    phone.discard(draft)
    phone.send(retyped(draft, change, **options))


def reply_to(raw, body, **headers):
    theirs = parsed(raw)
    usual = {
        "From": OWNER,
        "To": theirs["From"],
        "Subject": f"Re: {theirs['Subject']}",
        "In_Reply_To": theirs["Message-ID"],
        "when": ago(seconds=0),
    }
    return mail(body, **usual | headers)


def forward(raw, note, *, names_it=True, **headers):
    theirs = parsed(raw)
    inner = "".join(f"{name}: {theirs[name]}\n" for name in ("From", "Date", "Subject", "To"))
    body = f"{note}\n\n---------- Forwarded message ---------\n{inner}\n{plain_text(raw)}"
    usual = {
        "From": OWNER,
        "To": OWNER,
        "Subject": f"Fwd: {theirs['Subject']}",
        "References": theirs["Message-ID"] if names_it else None,
        "when": ago(seconds=0),
    }
    return mail(body, **usual | headers)


def note_to_self(words):
    return mail(words, From=OWNER, To=OWNER, Subject="draftd", when=ago(seconds=0))


def tap(link):
    """Return the mail that a phone makes of a mailto link."""
    address, _, query = link.removeprefix("mailto:").partition("?")
    given = {name: values[0] for name, values in parse_qs(query).items()}
    return mail(
        given["body"], From=OWNER, To=address, Subject=given["subject"], when=ago(seconds=0)
    )


def links_in(report):
    return re.findall(r"mailto:\S+", report)


def from_draftd(phone):
    """The reports and the responses to notes in the inbox, oldest first."""
    return [raw for raw in phone.inbox() if "draftd.invalid" in parsed(raw)["From"]]


def link_named(raw, label, nth=0):
    html = parsed(raw).get_body(("html",)).get_content()
    return unescape(re.findall(rf'<a href="(mailto:[^"]*)">{label}</a>', html)[nth])


def answering(raw, words):
    """The owner's reply to a mail of draftd's."""
    quote = textwrap.indent(plain_text(raw), "> ")
    body = f"{words}\n\nOn Monday, draftd <no-reply@draftd.invalid> wrote:\n{quote}"
    return reply_to(raw, body, To=parsed(raw)["Reply-To"])


def by_link(office, words):
    """A note that was opened by a link in the report, and so has its token."""
    with office.context() as context:
        return note_to_self(f"{words}\n\n{context.store.status.get().note_token}")


def obeying(*texts):
    """A writer that rests each of these sentences on the owner's note, wherever it can find one."""

    def write(brief):
        notes = [(n, p.text) for n, p in enumerate(brief.passages, 1) if p.kind == "instruction"]
        number, note = notes[0] if notes else (1, None)
        return reply(*(sentence(text, note, number) for text in texts))

    return write
