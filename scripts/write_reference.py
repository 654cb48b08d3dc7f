"""Writes what comes from the config's schema: the reference tables, and the commented example."""

from pathlib import Path

from draftd.daemon.config.describe import example, reference

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- `make docs` writes the rest of this page from daemon/config/schema.py. -->\n"


def pages() -> dict[Path, str]:
    page = DOCS / "configuration.md"
    prose = page.read_text("utf-8").partition(MARK)[0]
    return {page: f"{prose}{MARK}\n{reference()}", DOCS / "draftd.example.toml": example()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
