from dataclasses import replace
from email import policy

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.config.schema import Config
from draftd.daemon.core.company_mail import fingerprint
from draftd.daemon.core.request import Audience
from draftd.daemon.pipeline.decide import guard
from draftd.daemon.pipeline.render import Envelope, render
from draftd.daemon.reading.read import read
from draftd.daemon.reading.subjects import topic
from draftd.daemon.reading.types import Party
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import verify
from draftd.prompts.write import Paragraph
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.mail.mailbox import Alias
from draftd.state.handled import Message
from tests.support.mails import CUSTOMER, OWNER, ago, parsed, plain_text
from tests.support.scripted import PLANS, PRICE, Scripted, reply, sentence, triage

CONFIG = Config.model_validate(
    {
        "owner": {"name": "Robin Vale", "addresses": OWNER, "business": "Kettle"},
        "mailbox": {"host": "imap.kettle.example"},
    }
)
AUDIENCE = Audience(Party(CUSTOMER, "Noor Haddad"), ("ada@bakery.example",), Alias(OWNER))
LINK = "https://kettle.example/docs?a=1&b=2"
LINE = st.text(st.characters(exclude_categories=["Cs", "Cc"]))


def rendered(*paragraphs, audience=AUDIENCE, language="en", **fields):
    usual = {"subject": "Team plan", "text": "How much?", "message_id": "<q@mail.example>"}
    message = Message(key="k", ref="r", arrived=ago(minutes=1), **usual | fields)
    brief = Brief(Conversation("Noor", ()), triage(), (replace(PLANS, url=LINK),))
    verified = verify(reply(sentence(), *paragraphs), brief, Verifier(Scripted(), None)).reply
    subject = f"Re: {topic(message.subject)}"
    envelope = Envelope(audience, subject, message, [message], in_english=language == "en")
    return render(verified, envelope, CONFIG.owner, ago(minutes=0))


def html_of(draft):
    return parsed(draft.raw).get_body(("html",)).get_content()


def test_a_command_stands_on_its_own_lines_and_the_steps_go_on_after_it():
    command = "cat <<END > rota\n  a: b\nEND"
    step, code = (
        Paragraph(style=s, sentences=[sentence(t)])
        for s, t in (("steps", "Go."), ("code", command))
    )
    draft = rendered(step, code, step, sentence("Or else:"), step)
    assert f"1. Go.\n\n{command}\n\n2. Go.\n\nOr else:\n\n1. Go." in draft.text
    page = BeautifulSoup(html_of(draft).replace("\r", ""), "lxml")
    assert (page.pre.text, "monospace" in page.pre["style"]) == (command, True)
    assert [each.get("start") for each in page.find_all("ol")] == [None, "2", None]


def test_a_sentence_that_ends_in_a_link_ends_its_line():
    said = [sentence(text, None) for text in (f"It is at {LINK}", "Enjoy.", "Do write.")]
    draft = rendered(Paragraph(style="prose", sentences=said))
    assert (f"{LINK}\nEnjoy. Do write." in draft.text, "</a><br>Enjoy." in html_of(draft)) == (
        True,
        True,
    )


def test_a_draft_reads_like_a_reply():
    steps = Paragraph(style="steps", sentences=[sentence("Open it.", None)] * 2)
    draft = rendered(steps, sentence(f"More is at {LINK}.", None))
    assert plain_text(draft.raw) == (
        f"Hi Noor,\n\n{PRICE}\n\n1. Open it.\n2. Open it.\n\nMore is at {LINK}.\n\n"
        f"Best,\nRobin Vale\n\nNoor Haddad <{CUSTOMER}> wrote:\n> How much?\n"
    )
    assert "<ol><li>Open it.</li><li>Open it.</li></ol>" in html_of(draft)
    assert '<a href="https://kettle.example/docs?a=1&amp;b=2">' in html_of(draft)


def test_draftd_reads_its_own_draft_without_the_quote():
    for language in ("en", "de"):
        draft = rendered(language=language)
        assert "How much" not in read(draft.raw, CONFIG.identity).text


def test_a_reply_in_another_language_has_no_english_around_it():
    assert "wrote" not in plain_text(rendered(language="de").raw)


def test_the_customers_text_stays_text():
    markup = html_of(rendered(text='<img src="x"> https://evil.example'))
    assert "&lt;img" in markup
    assert "<img" not in markup
    assert "<a " not in markup


@pytest.mark.parametrize("subject", ["Plans", "Re: Plans", "RE: AW: re[2]: Plans"])
def test_the_subject_has_one_prefix(subject):
    assert parsed(rendered(subject=subject).raw)["Subject"] == "Re: Plans"


def test_long_ids_reach_the_thread_headers_unchanged():
    first, parent = "<first@mail.example>", f"<{'x' * 200}@mail.example>"
    raw = rendered(references=(first,), message_id=parent).raw
    assert f"In-Reply-To: {parent}\r\nReferences: {first}\r\n {parent}\r\n".encode() in raw


@given(
    LINE | st.just("=?utf-8?q?=0D=0ABcc:_spy@evil.example?="),
    LINE | st.sampled_from(["Müller, Jörg " * 9, "spy@evil.example,", "é" * 39]),
    st.text(st.characters(exclude_categories=["Cs"])),
)
def test_no_subject_name_or_text_changes_the_recipients(subject, name, text):
    audience = replace(AUDIENCE, to=Party(CUSTOMER, name))
    draft = rendered(audience=audience, subject=subject, text=text)
    assert guard(draft, audience) is None
    assert draft.raw.isascii()


def test_the_guard_holds_a_draft_whose_headers_are_not_as_chosen():
    draft = rendered()
    for smuggled in (b"Bcc: spy@evil.example\r\n", b"To: spy@evil.example\r\n"):
        assert guard(replace(draft, raw=smuggled + draft.raw), AUDIENCE).action == "held"


def test_the_guard_holds_a_draft_that_runs_on():
    assert "words" in guard(rendered(sentence("So " * 500, None)), AUDIENCE).reason


def test_a_fingerprint_survives_storage():
    draft = rendered()
    assert fingerprint(b"X-Unsent: 1\n" + draft.raw.replace(b"\r\n", b"\n")) == draft.fingerprint


@pytest.mark.parametrize(
    "edit",
    [
        lambda m: m.replace_header("Subject", "Re: Prices"),
        lambda m: m.replace_header("Cc", "eve@bakery.example"),
        lambda m: m.add_header("Bcc", "crm@kettle.example"),
        lambda m: m.get_body(("plain",)).set_content("Edited."),
        lambda m: m.get_body(("html",)).set_content("<p>Edited.</p>", subtype="html"),
        lambda m: m.add_attachment(b"%PDF", "application", "pdf", filename="prices.pdf"),
    ],
)
def test_any_edit_changes_the_fingerprint(edit):
    draft = rendered()
    message = parsed(draft.raw)
    assert fingerprint(message.as_bytes(policy=policy.SMTP)) == draft.fingerprint
    edit(message)
    assert fingerprint(message.as_bytes(policy=policy.SMTP)) != draft.fingerprint


@pytest.mark.parametrize(
    ("signature", "ending"),
    [
        ("", "Best,\nRobin Vale"),
        ('<img src="https://kettle.example/logo.png">', "Best,\nRobin Vale"),
        ("<div>Robin</div><div><br></div><div>Best Teas Ltd</div>", "Best,\nRobin\nBest Teas Ltd"),
        ("Kind regards<br>Robin", "Kind regards\nRobin"),
        ("<p>Bis bald,</p><p>Robin</p>", "Bis bald,\nRobin"),
    ],
)
def test_a_draft_is_signed_once(signature, ending):
    draft = rendered(audience=replace(AUDIENCE, alias=Alias(OWNER, signature=signature)))
    assert draft.text.endswith(f"{PRICE}\n\n{ending}")


def test_a_long_legal_notice_in_the_signature_holds_no_draft():
    audience = replace(AUDIENCE, alias=Alias(OWNER, signature="Robin. " + "Legal words. " * 300))
    assert guard(rendered(audience=audience), audience) is None
