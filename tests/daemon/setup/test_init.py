"""`draftd init`, as the installed command: by flags, and answered in a terminal."""

import json
import tomllib
from datetime import timedelta

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.config.secrets import CALENDAR, IMAP_PASSWORD, stored_secret
from tests.support import calendars
from tests.support.chat_api import completes, failing_the_exam
from tests.support.gmail.phone import GmailPhone
from tests.support.mails import OWNER, SUPPORT, ago, mail, plain_text
from tests.support.messages_api import KEY, as_scripted, fails, says
from tests.support.office import DRAFTD, draftd
from tests.support.quirks import ZOHO_FREE_PLAN, Quirks
from tests.support.scripted import PLANS, PRICE, triage
from tests.support.servers import PASSWORD, free_port
from tests.support.terminal import Terminal


@pytest.fixture
def home(tmp_path):
    (tmp_path / "my docs").mkdir()
    (tmp_path / "my docs" / "plans.md").write_text(f"# Plans and prices\n\n{PLANS.text}\n")
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    return tmp_path


@pytest.fixture
def server(phone):
    account = phone.account
    return {"host": account.host, "port": account.port, "security": "none", "user": account.user}


def as_flags(values):
    return [f"--{key.replace('_', '-')}={value}" for key, value in values.items() if value]


@pytest.fixture
def init(home, server):
    def init(*switches, **flags):
        usual = {"address": OWNER, "name": "Robin Vale", "business": "Kettle", "docs": "my docs"}
        usual |= server | {"password_file": "password", "engine": "local"}
        return draftd("init", *as_flags(usual | flags), *switches, cwd=home, input="no answer\n")

    return init


def written(home):
    return {path.name for path in home.iterdir()} - {"my docs", "password"}


def test_flags_alone_lead_to_a_draft(init, home, phone):
    phone.receive(mail())
    result = init("--dry-run", "--local-drafts", business='The "best" rotas \\ 🫖')
    assert result.returncode == 0
    assert "1 page in" in result.stdout
    assert PRICE in result.stdout
    assert phone.drafts() == []
    assert (home / ".env").stat().st_mode & 0o777 == 0o600
    assert PASSWORD not in result.stdout + result.stderr + (home / "draftd.toml").read_text()
    assert load_config(home / "draftd.toml").owner.business == 'The "best" rotas \\ 🫖'
    assert draftd("run", "--once", cwd=home).returncode == 0
    assert PRICE in plain_text(*phone.drafts())


def test_a_script_gets_the_safe_defaults_and_no_dry_run(init, home, phone):
    phone.receive(mail())
    assert PRICE not in init().stdout
    config = load_config(home / "draftd.toml")
    assert (config.history.skip, config.drafts.start) == ("address", None)
    assert (config.mailbox.only_to, written(home)) == (
        (),
        {".env", "draftd.toml", "instructions.md", "var"},
    )


def test_local_only_sorts_and_a_writing_engine_after_it_drafts(init, home, api):
    init()
    assert not load_config(home / "draftd.toml").drafts.enabled
    (home / "key").write_text(KEY)
    api.script.append(says(triage()))
    init("--overwrite", engine="claude", key_file="key", model_url=api.url)
    assert load_config(home / "draftd.toml").drafts.enabled


def test_each_choice_reaches_the_config(init, home, phone):
    init(
        "--local-drafts",
        "--new-questions",
        "--triage-week",
        serve=f" {SUPPORT.upper()};",
        timezone="Etc/UTC",
    )
    config = load_config(home / "draftd.toml")
    assert (config.mailbox.only_to, config.owner.addresses) == ((SUPPORT,), (SUPPORT, OWNER))
    assert config.history.skip == "answered"
    now = ago(minutes=0)
    assert [config.is_drafting(now + timedelta(days)) for days in (0, 6, 7)] == [False, False, True]


def test_the_examples_in_the_starter_instructions_do_not_reach_claude(init, home, api):
    (home / "key").write_text(f"{KEY}\r\n")
    api.script.append(says(triage()))
    assert init(engine="claude", key_file="key", model_url=api.url).returncode == 0
    (request,) = api.requests
    assert "bigclient" in (home / "instructions.md").read_text()
    assert "bigclient" not in json.dumps(request)


@pytest.fixture
def claude(home, api):
    (home / "key").write_text(KEY)
    api.respond = as_scripted
    return {"engine": "claude", "key_file": "key", "model_url": api.url}


def test_a_script_reads_no_attachments_and_pays_for_no_learning_or_live_test(
    init, home, api, claude
):
    assert init(**claude).returncode == 0
    config = load_config(home / "draftd.toml")
    assert (config.model.attachments, config.owner.calendar, len(api.requests)) == (False, (), 1)


def test_a_person_is_asked_about_attachments_calls_learning_and_the_live_test(
    home, server, phone, site, claude
):
    calendar = f"{site.url}/private-secret.ics"
    site.pages["/private-secret.ics"] = calendars.calendar()
    flags = {"address": OWNER, "name": "Robin Vale", "business": "Kettle", "docs": "my docs"}
    flags |= server | claude | {"password_file": "password", "serve": OWNER}
    switches = ["--no-new-questions", "--no-triage-week", "--no-dry-run"]
    with Terminal([DRAFTD, "init", *as_flags(flags), *switches], home) as terminal:
        terminal.answer("cannot be redacted.*Read attachments", "")
        terminal.answer("iCal address", "my calendar")
        terminal.answer("no calendar's address.*iCal address", calendar)
        terminal.answer("booking link", "https://cal.example/robin")
        terminal.answer("Look at your sent mail", "n")
        terminal.answer("Prove your account.*a few cents", "")
        assert terminal.finish() == 0, terminal.screen
    assert "the test mail are gone" in terminal.screen.partition("To start it")[0]
    assert phone.inbox() == phone.drafts() == []
    config = load_config(home / "draftd.toml")
    assert config.model.attachments
    assert config.owner.booking_url == "https://cal.example/robin"
    assert stored_secret(CALENDAR, home) == calendar
    assert "private-secret" not in terminal.screen + (home / "draftd.toml").read_text()


def test_learning_is_run_when_a_flag_asks_for_it(init, claude):
    plain, learnt = init(**claude), init("--overwrite", "--learn", **claude)
    assert learnt.returncode == 0
    assert ["Proposed answers" in each.stdout for each in (plain, learnt)] == [False, True]


def test_a_failed_live_test_fails_init_and_keeps_the_config(init, home, api, claude):
    api.respond = lambda request: as_scripted(request) if len(api.requests) < 2 else fails(404)
    result = init("--live", **claude)
    assert (result.returncode, "draftd.toml" in written(home)) == (1, True)
    assert "doctor --live` repeats it" in result.stdout


def test_a_key_without_a_workspace_is_mended_by_a_flag(init, api, claude):
    api.workspace = "wrkspc_01"
    assert "model.workspace" in init(**claude).stdout
    assert init("--overwrite", workspace=api.workspace, **claude).returncode == 0


@pytest.mark.parametrize("aliases", [None, "none"])
def test_an_alias_in_the_inbox_is_taken_or_else_warned_of(init, home, phone, claude, aliases):
    phone.receive(mail(To=SUPPORT))
    result = init(aliases=aliases, **claude)
    addresses = load_config(home / "draftd.toml").owner.addresses
    assert addresses == ((OWNER,) if aliases else (OWNER, SUPPORT))
    assert (f"{SUPPORT} seems to be yours" in result.stdout) == bool(aliases)


def test_on_zohos_free_plan_no_other_password_is_asked_for(home, server, phone):
    with Quirks(phone.account, ZOHO_FREE_PLAN) as zoho:
        flags = server | {"address": OWNER, "provider": "zoho", "port": zoho.account.port}
        with Terminal([DRAFTD, "init", *as_flags(flags)], home) as terminal:
            terminal.answer("free plan has no IMAP.*Password", PASSWORD)
            assert terminal.finish() == 78
    assert "paid plan" in terminal.screen


def test_an_own_model_is_tried_and_so_is_its_checker(init, chat):
    chat.script += [*failing_the_exam(), completes(triage())]
    result = init(engine="openai", model_url=chat.url, model="qwen3:4b")
    assert "qwen3:4b sorted a sample mail" in result.stdout
    assert "it judged a sample sentence" in result.stdout


def test_a_change_of_engine_sends_no_key_to_the_former_server(init, home, chat):
    chat.script += [*failing_the_exam(), completes(triage())]
    init(engine="openai", model_url=chat.url, model="qwen3:4b")
    init("--overwrite")
    model = load_config(home / "draftd.toml").model
    assert (model.engine, model.name, model.base_url) == ("local", None, None)


def test_the_instructions_are_no_docs_even_in_the_docs_folder(init):
    assert "1 page in" in init(docs=".").stdout


def test_nothing_is_overwritten_unasked(init, home):
    mine = {"draftd.toml": "# mine", ".env": f"OTHER=1\n{IMAP_PASSWORD}=old\n"}
    (home / "instructions.md").write_text("Mine.")
    for name, text in mine.items():
        (home / name).write_text(text)
    for _ in mine:
        before = {name: (home / name).read_text() for name in written(home)}
        assert "--overwrite" in init().stderr
        assert {name: (home / name).read_text() for name in written(home)} == before
        (home / "draftd.toml").unlink(missing_ok=True)
    assert init("--overwrite").returncode == 0
    assert (stored_secret("OTHER", home), stored_secret(IMAP_PASSWORD, home)) == ("1", PASSWORD)
    assert (home / "instructions.md").read_text() == "Mine."


def test_over_an_earlier_config_its_other_settings_and_its_state_are_kept(
    init, home, office, phone
):
    office.set("mailbox", ignore=["*@bank.example"])
    office.set("state", dir="elsewhere")
    phone.receive(mail())
    office.run()
    before = office.config.read_text()
    assert init("--overwrite", docs=None).returncode == 0
    config = load_config(office.config)
    assert (config.mailbox.ignore, config.owner.addresses) == (
        ("*@bank.example",),
        (OWNER, SUPPORT),
    )
    assert (config.knowledge.docs[0].path.name, len(office.log())) == ("plans.md", 1)
    assert (home / "draftd.toml.bak").read_text() == before


def test_another_mailbox_does_not_take_over_a_set_up(init, office, pymap):
    office.run()
    before = office.config.read_text()
    assert "in another folder" in init("--overwrite", user=pymap.account().user).stderr
    assert office.config.read_text() == before


def test_a_virtualenv_called_dot_env_is_left_alone(init, home):
    (home / ".env").mkdir(0o755)
    assert "is a folder" in init().stderr
    assert (written(home), (home / ".env").stat().st_mode & 0o700) == ({".env"}, 0o700)


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ({"address": "Robin"}, "bare address"),
        ({"provider": "microsoft"}, "give --microsoft-app"),
        ({"microsoft_app": "draftd"}, "Application (client) ID"),
        ({"sign_in_url": "https://login.example"}, "tenant's id"),
        ({"workspace": "my workspace"}, "will not do"),
        ({"aliases": "support"}, "bare address"),
        ({"booking_url": "soon"}, "will not do"),
        ({"name": None}, "give --name"),
        ({"password_file": None}, "give --password-file"),
        ({"password_file": "my docs/plans.md"}, "line break"),
        ({"user": "nobody"}, "refused the password"),
        ({"port": free_port()}, "cannot be reached"),
        ({"port": 70000}, "65535"),
        ({"security": "ssl"}, "'starttls'"),
        ({"docs": "nowhere"}, "nothing at"),
        ({"docs": "password"}, "not a kind of file"),
        ({"engine": "gpt"}, "'claude', 'local' or 'openai'"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"provider": "pigeon"}, "gmail or fastmail"),
    ],
)
def test_a_wrong_flag_gets_one_sentence_and_nothing_is_written(init, home, flags, remedy):
    result = init(**flags)
    (sentence,) = result.stderr.splitlines()
    assert remedy in sentence
    assert result.returncode in (1, 78)
    assert written(home) == set()


def test_a_person_may_mistype_and_is_asked_again(home, server, phone):
    phone.receive(mail())
    with Terminal([DRAFTD, "init", *as_flags(server)], home) as terminal:
        terminal.answer("email address", "robin")
        terminal.answer("bare address.*email address", f" {OWNER.title()} ")
        terminal.answer("Password", "wrong")
        terminal.answer("refused that.*Sign in as", "")
        terminal.answer("Password", PASSWORD)
        terminal.answer("Your name", "Robin Vale")
        terminal.answer("What you sell", "Kettle")
        terminal.answer(rf"yours too.*\[{SUPPORT}\]", "")
        terminal.answer(rf"Addresses to serve.*\[{OWNER}, {SUPPORT}\]", "")
        terminal.answer("public docs", "'my docs'")
        terminal.answer("go to Anthropic.*only a demo.*Engine", "2")
        terminal.answer("last 30 days.*new questions", "perhaps")
        terminal.answer("y or n.*new questions", "Yes")
        terminal.answer("only quote.*Save its drafts", "y")
        terminal.answer("week of triage", "")
        terminal.answer("last pass.*latest 5 mails", "")
        terminal.answer("removes both.*Prove your account", "n")
        assert terminal.finish() == 0
    assert PRICE in terminal.screen
    assert PASSWORD not in terminal.screen
    assert load_config(home / "draftd.toml").history.skip == "answered"


def test_a_server_that_is_not_there_is_asked_for_again(home):
    with Terminal([DRAFTD, "init", f"--address={OWNER}"], home) as terminal:
        terminal.answer("IMAP server", f"127.0.0.1:{(port := free_port())}")
        terminal.answer("Password", PASSWORD)
        for _ in range(2):
            terminal.answer(rf"cannot be reached.*IMAP server \[127.0.0.1:{port}\]", "")
        assert terminal.finish() == 1
    assert written(home) == set()


def test_breaking_off_leaves_nothing_behind(home, server):
    flags = as_flags(server | {"address": OWNER, "password_file": "password"})
    with Terminal([DRAFTD, "init", *flags], home) as terminal:
        terminal.answer("Your name", "\x04")
        assert terminal.finish() == 130
    assert written(home) == set()


def test_the_gmail_api_is_set_up_by_pasting(home, gmail):
    gmail.account.send_as[0]["displayName"] = "Robin Vale"
    (phone := GmailPhone(gmail)).receive(mail())
    flags = {"address": OWNER, "provider": "gmail", "gmail_url": gmail.url, "business": "Kettle"}
    flags |= {"docs": "my docs", "engine": "local"}
    switches = ["--local-drafts", "--no-new-questions", "--no-triage-week", "--no-dry-run"]
    switches += ["--no-live"]
    with Terminal([DRAFTD, "init", *as_flags(flags), *switches], home) as terminal:
        terminal.answer("Sign in with", "api")
        terminal.answer(
            "home page, a privacy policy.*test user.*Paste that JSON",
            json.dumps(gmail.oauth.client_json()),
        )
        terminal.consent(gmail)
        terminal.answer(r"Your name.*\[Robin Vale\]", "")
        terminal.answer(rf"Addresses to serve.*\[{OWNER}, {SUPPORT}\]", "")
        assert terminal.finish() == 0
    assert "still in Testing" in terminal.screen
    assert tomllib.loads((home / "draftd.toml").read_text())["mailbox"]["kind"] == "gmail"
    assert (home / "var" / "gmail-token.json").stat().st_mode & 0o777 == 0o600
    assert draftd("run", "--once", cwd=home).returncode == 0
    assert PRICE in plain_text(*phone.drafts())
