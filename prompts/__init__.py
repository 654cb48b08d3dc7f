"""What is asked of a model: one Markdown prompt and one typed answer for each task."""

import json
from importlib.resources import files
from typing import Any


def prompt(task: str) -> str:
    return (files(__name__) / f"{task}.md").read_text(encoding="utf-8")


def examples(task: str) -> list[dict[str, Any]]:
    """Return worked examples, each with its `material` and its `answer`. A task may have none."""
    file = files(__name__) / f"{task}.examples.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.is_file() else []
