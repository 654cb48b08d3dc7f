"""`draftd init`, as the installed command: by flags, and answered in a terminal."""

import json
import tomllib
from datetime import timedelta

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.config.secrets import IMAP_PASSWORD, stored_secret
from tests.support.chat_api import completes, failing_the_exam
from tests.support.gmail.phone import GmailPhone
from tests.support.mails import OWNER, SUPPORT, ago, mail, plain_text
from tests.support.messages_api import KEY, says
from tests.support.office import DRAFTD, draftd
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
        {".env", "draftd.toml", "instructions.md"},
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


def test_claude_gets_the_starter_instructions_without_their_comments(init, home, api):
    (home / "key").write_text(f"{KEY}\r\n")
    api.script.append(says(triage()))
    assert init(engine="claude", key_file="key", model_url=api.url).returncode == 0
    (request,) = api.requests
    assert "as one person to another" in request["system"][0]["text"]
    assert "bigclient" not in json.dumps(request)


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
        ({"address": "robin@hotmail.com", "host": None}, "Microsoft"),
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
        ({"provider": "aol"}, "gmail or fastmail"),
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
        terminal.answer("Addresses to serve", f"{OWNER}, {SUPPORT}")
        terminal.answer("public docs", "'my docs'")
        terminal.answer("go to Anthropic.*only a demo.*Engine", "2")
        terminal.answer("last 30 days.*new questions", "perhaps")
        terminal.answer("y or n.*new questions", "Yes")
        terminal.answer("only quote.*Save its drafts", "y")
        terminal.answer("week of triage", "")
        terminal.answer("last pass.*latest 5 mails", "")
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
    with Terminal([DRAFTD, "init", *as_flags(flags), *switches], home) as terminal:
        terminal.answer("Sign in with", "api")
        terminal.answer("Paste that JSON", json.dumps(gmail.oauth.client_json()))
        terminal.consent(gmail)
        terminal.answer(r"Your name.*\[Robin Vale\]", "")
        terminal.answer(rf"Addresses to serve.*\[{OWNER}, {SUPPORT}\]", "")
        assert terminal.finish() == 0
    assert "still in Testing" in terminal.screen
    assert tomllib.loads((home / "draftd.toml").read_text())["mailbox"]["kind"] == "gmail"
    assert (home / "var" / "gmail-token.json").stat().st_mode & 0o777 == 0o600
    assert draftd("run", "--once", cwd=home).returncode == 0
    assert PRICE in plain_text(*phone.drafts())
