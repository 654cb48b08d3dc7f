"""The manual stays true to the code."""

import re
from pathlib import Path

import pytest

from draftd.daemon.config.load import parse_config
from draftd.daemon.config.schema import Config
from scripts.write_reference import pages

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "docs" / "draftd.example.toml"


def test_what_comes_from_the_schema_is_not_stale():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_the_example_loads_as_it_is_and_with_every_setting_in_force():
    text = EXAMPLE.read_text("utf-8")
    assert parse_config(text, EXAMPLE).mailbox.security == "tls"
    config = parse_config(re.sub(r"(?m)^# (\w+ = )", r"\1", text), EXAMPLE)
    for name, field in Config.model_fields.items():
        assert getattr(config, name).model_fields_set == field.annotation.model_fields.keys()


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=str)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
