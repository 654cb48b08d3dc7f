"""Docs in a folder, with an index beside them."""

from contextlib import ExitStack, closing
from pathlib import Path

from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.library import Docs
from draftd.state.database import open_database
from draftd.state.index import DocsIndex


class Shelf(ExitStack):
    def __init__(self, home: Path) -> None:
        super().__init__()
        self.folder = home / "docs"
        self.folder.mkdir(exist_ok=True)
        self.worked_on: list[object] = []

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def open(self, *roots: DocsRoot, progress=None) -> Docs:
        """Open the docs as a new process would."""
        db = self.enter_context(closing(open_database(self.folder.parent / "index.db", "index")))
        self.worked_on = []
        return Docs(roots or [DocsRoot(self.folder)], DocsIndex(db), progress or self._note)

    def _note(self, items, description):
        self.worked_on += items
        return items
