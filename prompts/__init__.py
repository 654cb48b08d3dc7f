"""What is asked of a model: one Markdown prompt and one typed answer for each task."""

from importlib.resources import files


def prompt(task: str) -> str:
    return (files(__name__) / f"{task}.md").read_text(encoding="utf-8")
