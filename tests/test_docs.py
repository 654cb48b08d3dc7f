"""The manual stays true to the code."""

import re
from pathlib import Path

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Config

ROOT = Path(__file__).parents[1]


def test_the_readmes_config_loads(tmp_path):
    example = re.search(r"(?s)```toml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[1]
    (tmp_path / "draftd.toml").write_text(example, "utf-8")
    assert load_config(tmp_path / "draftd.toml").mailbox.security == "tls"


def test_the_reference_names_every_setting_and_no_other():
    page = (ROOT / "docs" / "configuration.md").read_text("utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\|([^|]*)", page))
    tables = Config.model_fields.items()
    settings = {f"{name}.{key}" for name, table in tables for key in table.annotation.model_fields}
    assert set(re.findall(r"`(\S+)`", first_cells)) == settings


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=str)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
