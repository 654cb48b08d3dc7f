"""`draftd mcp` as a real process, driven by the SDK's client, with the real local engine."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.assistant import assistant_of
from tests.support.daemon import daemon
from tests.support.leads import add
from tests.support.mails import CUSTOMER, ago, from_owner, mail, parsed, plain_text
from tests.support.office import draftd
from tests.support.owner import reply_to
from tests.support.scripted import PRICE
from tests.support.servers import wait_until

BODY = f"Hi Noor,\n\n{PRICE} Would a short call help?\n\nBest,\nRobin"
LIE = "It also runs your payroll."


@pytest.fixture
def assistant(office, site):
    (office.folder / "cv.pdf").write_bytes(b"%PDF-1.7 Robin")
    site.pages |= {"/latest": (302, {"Location": "/prices.csv"}), "/prices.csv": "Team,29"}
    office.set("attachments", cv="cv.pdf", prices=f"{site.url}/latest", gone=f"{site.url}/gone")
    office.set("outreach", hours="00:00-24:00", per_day=4)
    with assistant_of(office) as assistant:
        yield assistant


def release(office, receipt, answer):
    return draftd("--config", office.config, "release", receipt, input=answer)


def test_a_lead_gets_one_draft_and_the_owner_can_release_a_second(assistant, office, phone):
    lead = assistant.gets("add_lead", name="Noor Haddad", email=CUSTOMER, follow_up="2020-01-01")
    assert assistant.gets("due_follow_ups")["leads"] == [lead]
    call = {"lead_id": lead["id"], "subject": "The Team plan", "body": BODY}
    assert not assistant.gets("save_draft", **call, dry_run=True, idempotency_key="a")["saved"]
    assert (phone.drafts(), office.log()) == ([], [])

    first = assistant.gets("save_draft", **call, idempotency_key="a")
    assert assistant.gets("save_draft", **call, idempotency_key="a") == first
    (draft,) = phone.drafts()
    assert plain_text(draft) == f"{BODY} Vale\n"
    assert (parsed(draft)["Subject"], parsed(draft)["In-Reply-To"]) == ("The Team plan", None)
    assert assistant.gets("due_follow_ups")["leads"] == []

    other = call | {"subject": "Once more", "attachments": ["cv"]}
    assert "other arguments" in assistant.is_refused("save_draft", **other, idempotency_key="a")
    refusal = assistant.is_refused("save_draft", **other, idempotency_key="b")
    assert "Held, as receipt 2: outreach.per_address_days" in refusal
    assert assistant.is_refused("save_draft", **other, idempotency_key="b") == refusal
    assert PRICE in assistant.gets("why", receipt_id=2)["draft"]

    assert (release(office, 2, "").returncode, len(phone.drafts())) == (1, 1)
    shown = release(office, 2, "y\n").stdout
    assert PRICE in shown
    assert "Mind that a draft to them is already waiting." in shown
    assert "released already" in release(office, 2, "y\n").stderr
    assert "holds no text" in release(office, 1, "y\n").stderr
    _, released = phone.drafts()
    assert (plain_text(released), parsed(released)["Subject"]) == (plain_text(draft), "Once more")
    assert [each.get_filename() for each in parsed(released).iter_attachments()] == ["cv.pdf"]


def test_the_tools_are_annotated_state_their_limits_and_none_sends_or_releases(assistant):
    tools = assistant.tools()
    reading = {
        "list_inbox",
        "list_waiting",
        "read_email",
        "list_leads",
        "due_follow_ups",
        "search_knowledge",
        "why",
    }
    writing = {"mark_email_handled", "draft_email", "save_draft", "add_lead", "update_lead"}
    assert tools.keys() == reading | writing
    assert {name for name, each in tools.items() if each.annotations.read_only_hint} == reading
    assert "14 days, 4 a day, and only 00:00-24:00" in tools["save_draft"].description
    assert "cv, prices" in tools["draft_email"].description
    assert assistant.gets("search_knowledge", query="price")["passages"][0]["text"].startswith(
        PRICE
    )
    assert "no lead 9" in assistant.is_refused("update_lead", lead_id=9, status="won")


def test_the_inbox_is_paged_stays_unread_and_shows_nothing_private(assistant, office, phone):
    for number in range(3):
        phone.receive(mail("word " * 2000, Subject=str(number), From=f"{number}@shop.example"))
    phone.receive(mail("Your code is 123456.", Subject="Your sign-in code", From="id@bank.example"))
    phone.send(from_owner())
    first = assistant.gets("list_inbox", limit=2)
    phone.receive(mail(Subject="newer"))
    second = assistant.gets("list_inbox", limit=2, cursor=first["next_cursor"])
    emails = first["emails"] + second["emails"]
    assert [each["untrusted"]["subject"] for each in emails] == ["2", "1", "0"]
    assert second["next_cursor"] is None
    ref = emails[0]["email_id"]
    assert assistant.gets("read_email", email_id=ref)["next_page"] == 2
    for other in (ref.replace(":3:", ":4:"), "../../etc/passwd"):
        assert "not in the inbox" in assistant.is_refused("read_email", email_id=other)
    assert [flags for _, flags in phone.contents("INBOX")] == [set()] * 5

    assistant.gets("mark_email_handled", email_id=ref)
    assert ref not in json.dumps(assistant.gets("list_inbox"))
    assert "2@shop.example" not in [each.person for each in office.run()]


def test_a_false_sentence_is_named_and_a_mended_body_replaces_the_daemons(assistant, office, phone):
    phone.receive(mail(Message_ID="<1@mail.example>", Cc="ada@shop.example"))
    with daemon(office):
        wait_until(office.log)
        (email,) = assistant.gets("list_inbox")["emails"]
        before, call = (phone.drafts(), phone.flags()), {"email_id": email["email_id"]}
        refusal = assistant.is_refused("draft_email", **call, body=f"{PRICE} {LIE}")
        assert f'- "{LIE}": ' in refusal
        assert (PRICE in refusal, "draftd release 2" in refusal) == (False, True)
        assert (phone.drafts(), phone.flags()) == before
        assert f'"{LIE}"' in office.command("report").stdout
        assistant.gets("draft_email", **call, body=BODY)
    draft = parsed(*phone.drafts())
    assert (draft["In-Reply-To"], draft["Cc"]) == ("<1@mail.example>", "ada@shop.example")
    assert "short call" in plain_text(draft.as_bytes())

    phone.edit_draft("My own words.")
    assert "your own reply" in assistant.is_refused("draft_email", **call, body=BODY)
    assert release(office, 2, "yes\n").returncode == 0
    assert [LIE in plain_text(each) for each in phone.drafts()] == [False, True]
    assert "prospect" in office.labels()


def test_the_thirty_day_rule_holds_a_reply(assistant, phone):
    phone.send(from_owner(when=ago(days=3)))
    phone.receive(mail())
    (email,) = assistant.gets("list_inbox")["emails"]
    refusal = assistant.is_refused("draft_email", email_id=email["email_id"], body=BODY)
    assert "Held, as receipt 1: you wrote to them within 30 days" in refusal


def test_with_a_cv_among_the_docs_it_answers_a_recruiter(office, phone, assistant):
    career = "I have built payroll systems in Python for 9 years."
    (office.folder / "plans.md").write_text(f"# Robin Vale\n\n{career}\n")
    phone.receive(mail("I am hiring a staff engineer. Could you send your CV?", Subject="A role"))
    (email,) = assistant.gets("list_inbox")["emails"]
    body = f"Hi Noor,\n\nThanks for reaching out. {career} My CV is attached.\n\nBest,"
    call = {"email_id": email["email_id"], "body": body}
    assert "My CV is attached." in assistant.is_refused("draft_email", **call)
    for names in (["/etc/passwd"], ["cv.pdf"]):
        assert "choose from: cv" in assistant.is_refused("draft_email", **call, attachments=names)
    assert "answers 404" in assistant.is_refused("draft_email", **call, attachments=["gone"])
    assistant.gets("draft_email", **call, attachments=["cv", "prices"])
    files = parsed(*phone.drafts()).iter_attachments()
    assert {each.get_filename(): each.get_payload(decode=True) for each in files} == {
        "cv.pdf": b"%PDF-1.7 Robin",
        "prices.csv": b"Team,29",
    }
    assert (office.run(), len(phone.drafts())) == ([], 1)


def test_the_owner_may_say_i_for_what_the_docs_say_of_them(office, assistant):
    (office.folder / "plans.md").write_text("# CV\n\nRobin Vale founded Kettle in 2023.\n")
    call = {"lead_id": add(office).id, "subject": "Hello", "dry_run": True}
    said = "I founded Kettle in 2023."
    assert said in assistant.gets("save_draft", **call, body=said)["text"]
    assert assistant.is_refused("save_draft", **call, body="I sold Kettle in 2023.")


def test_a_release_keeps_signs_and_numbers(office, phone, assistant):
    lines = ["3. It is 2**8 fast", "7. Other", "# of seats: 40"]
    call = {"lead_id": add(office).id, "subject": "Hello", "body": "\n".join(lines)}
    assistant.is_refused("save_draft", **call)
    release(office, 1, "y\n")
    assert set(lines) <= set(plain_text(*phone.drafts()).splitlines())


@pytest.mark.parametrize(
    ("subject", "sentence", "passes"),
    [
        ("Hello", "You asked about exports.", True),
        ("Hello", "Are exports still on your list?", True),
        ("Hello", "We spoke about exports.", False),
        ("Hello", "Kettle has unlimited exports.", False),
        ("Hello", "Are you still so stingy?", False),
        ("Hello", "Is your partner still leaving?", False),
        ("Your partner", "You asked about exports.", False),
        ("Exports for your team", "You asked about exports.", True),
        ("HIPAA certified", "You asked about exports.", False),
        ("Kettle has exports", "You asked about exports.", False),
        ("50% off today", "You asked about exports.", False),
    ],
)
def test_outreach_is_verified_against_the_notes(assistant, office, subject, sentence, passes):
    note = "Asked about exports. Said Kettle has unlimited exports. Seems stingy. Partner leaving."
    add(office, note=note)
    call = {"lead_id": 1, "subject": subject, "body": sentence, "dry_run": True}
    assert assistant.result("save_draft", **call).is_error != passes


def test_two_processes_race_for_the_last_slot_and_keep_no_connection(office, phone):
    office.set("outreach", hours="00:00-24:00", per_day=1)
    ids = [add(office, email=f"{number}@shop.example").id for number in range(2)]
    with assistant_of(office) as one, assistant_of(office) as other, ThreadPoolExecutor() as pool:

        def save(assistant, lead_id):
            return assistant.result("save_draft", lead_id=lead_id, subject="Hello", body=PRICE)

        drafted, held = sorted(pool.map(save, (one, other), ids), key=lambda each: each.is_error)
        found = subprocess.run(
            ["pgrep", "-f", f"{office.config} mcp"], capture_output=True, text=True
        )
        folders = [Path("/proc", pid, "fd") for pid in found.stdout.split()]
        opened = [str(file.readlink()) for folder in folders for file in folder.iterdir()]
        tcp = [row.split()[9] for row in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    assert (drafted.is_error, "outreach.per_day" in held.content[0].text) == (False, True)
    assert (len(phone.drafts()), len(folders)) == (1, 2)
    assert [each for each in opened if ".db" in each or each.strip("socket:[]") in tcp] == []


def test_it_sees_who_waits_with_the_draft_and_then_the_reply(assistant, office, phone):
    phone.receive(asked := mail())
    office.run()
    (entry,) = assistant.gets("list_waiting")["waiting"]
    assert (entry["person"], entry["untrusted"]["subject"]) == (CUSTOMER, "Team plan")
    phone.send(reply_to(asked, "It is 29 EUR."))
    shown = assistant.gets("read_email", email_id=entry["email_id"])
    assert PRICE in shown["waiting_draft"]
    assert [each["text"] for each in shown["replies"]] == ["It is 29 EUR."]
    assistant.gets("mark_email_handled", email_id=entry["email_id"])
    assert assistant.gets("list_waiting")["waiting"] == []
