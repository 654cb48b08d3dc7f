"""What the manual names exists: its settings, commands, options, targets and links."""

import re
import shlex
import tomllib

import pytest
import typer

from draftd.daemon.cli.main import COMMANDS, build_app
from draftd.daemon.config.load import parse_config
from draftd.daemon.config.schema import Config
from draftd.daemon.owner.orders import Verb
from scripts.write_reference import pages
from tests.support import manual
from tests.support.manual import ROOT

EXAMPLE = ROOT / "docs" / "draftd.example.toml"

each_page = pytest.mark.parametrize("page", manual.PAGES, ids=manual.name_of)


def test_what_comes_from_the_schema_is_not_stale():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_the_example_loads_as_it_is_and_with_every_setting_in_force():
    text = EXAMPLE.read_text("utf-8")
    assert parse_config(text, EXAMPLE).mailbox.security == "tls"
    config = parse_config(re.sub(r"(?m)^# (\w+ = )(?!.*\} \w)", r"\1", text), EXAMPLE)
    for name in config.model_fields_set:
        table = getattr(config, name)
        assert table.model_fields_set == type(table).model_fields.keys() - {"mcp"}
    assert Config.model_fields.keys() - config.model_fields_set == {"desk", "report", "attachments"}


def test_every_config_example_loads():
    texts = (page.read_text("utf-8") for page in manual.PAGES)
    examples = [block for text in texts for block in manual.blocks(text, "toml")]
    needed = tomllib.loads(EXAMPLE.read_text("utf-8"))
    for example in examples:
        Config.model_validate(
            {
                t: needed.get(t, {}) | v if t == "owner" else v
                for t, v in (needed | tomllib.loads(example)).items()
            },
            context={"folder": ROOT},
        )
    assert len(examples) > 5


def with_subcommands(command):
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from with_subcommands(each)


@pytest.fixture(scope="module")
def cli():
    """The real command line, with nothing behind its commands."""
    root = typer.main.get_command(build_app(COMMANDS))
    for command in with_subcommands(root):
        command.callback = None
    return root


def fault_in(arguments, cli):
    """Prose may name a command without the argument or the subcommand that it needs."""
    filled = re.sub(r"\b(ID|N)\b", "1", re.sub(r"[\[\]…]", "", arguments))
    try:
        cli.main(shlex.split(filled), "draftd", standalone_mode=False)
    except Exception as error:  # typer does not export the class of its usage errors
        if type(error).__name__ not in ("MissingParameter", "NoArgsIsHelpError"):
            return repr(error)
    return None


def code_on(page):
    text = page.read_text("utf-8")
    typed = [command for command, _ in manual.transcripts(text)]
    return [*manual.shell_lines(text), *typed, *manual.inline_code(text)]


def commands_on(page, cli):
    """Their arguments. Tables leave out the program's name, and `draftd remember:` is mail."""
    for code in code_on(page):
        if " " in code and code.split()[0] in cli.commands and " = " not in code:
            yield code
        for part in re.split(r" (?:&&|\|\|?|--) ", code):
            if found := re.match(r"(?:ssh -T \S+ )?(?:\S*/)?draftd (?!\w+:)([^<>]+)", part):
                is_a_note = page.name in ("phone.md", "README.md") and found[1].split()[0] in set(
                    Verb
                )
                yield from [] if is_a_note else [found[1]]


@each_page
def test_the_command_line_takes_every_command(page, cli):
    faults = {each: fault_in(each, cli) for each in commands_on(page, cli)}
    assert {each: fault for each, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("wrong", ["send", "run --twice", "leads drop", "why --al", "log 1"])
def test_a_wrong_command_would_be_noticed(wrong, cli):
    assert fault_in(wrong, cli)


def test_every_command_is_in_the_list_of_commands(cli):
    listed = manual.inline_code(manual.section("docs/server.md", "Commands"))
    assert cli.commands.keys() - {code.split()[0] for code in listed} == set()


@each_page
def test_options_that_stand_alone_exist(page, cli):
    options = [option for command in with_subcommands(cli) for option in command.params]
    known = {name for option in options for name in (*option.opts, *option.secondary_opts)}
    named = {code.split()[0] for code in code_on(page) if code.startswith("--")}
    assert named - known - {"--help"} == set()


@each_page
def test_make_targets_exist(page):
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"))
    named = {name for code in code_on(page) for name in re.findall(r"\bmake ([\w-]+)", code)}
    assert named - set(targets) == set()


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", manual.prose(page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', manual.prose(page.read_text("utf-8")))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_lists_every_page():
    listed = manual.section("README.md", "Manual")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in listed] == []
