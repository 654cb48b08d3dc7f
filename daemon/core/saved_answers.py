"""Reads the answers that the owner has saved, in a Markdown file that counts as docs."""

import re
from pathlib import Path

from draftd.daemon.config.load import MAX_CONFIG_BYTES, read_text
from draftd.daemon.config.schema import Config
from draftd.errors import DraftdError
from draftd.printable import one_line

MAX_NOTE_CHARS = 1_000
"""The length of a note to draftd, and so of an answer that one can save."""
# A heading may be shown to any customer, so it never has the words of the one who asked.
_HEADING = "Good to know"
_MARKUP_GROWTH = 1.2
_MARKUP = re.compile(r"[\\`*_<>\[\]{}#|&~]|^[-+:!]|(?<=\d)[.)](?= )")


def answers_file(config: Config) -> Path:
    """Return the file's path. The state folder is the only one that the service can write to."""
    return config.state.dir / "answers.md"


def with_answer(sections: list[str], words: str, question: str) -> list[str]:
    """Return the sections with one for these words, unless they have it already."""
    if _words_in(words) in map(_words_in, sections):
        return sections
    first, *_ = words.split()
    text = words[:1].upper() + words[1:] if first.isalpha() and first.islower() else words
    text += "" if text.endswith((".", "!", "?")) else "."
    heading, body = (_MARKUP.sub(r"\\\g<0>", each) for each in (question or _HEADING, text))
    return [*sections, f"# {heading}\n\n{body}"]


def require_room_for(size: int, config: Config) -> None:
    """Refuse to save this many more bytes if the file would then be too large to be read."""
    if (
        sum(len(each.encode()) + 2 for each in saved_answers(config)) + size * _MARKUP_GROWTH
        > MAX_CONFIG_BYTES
    ):
        raise DraftdError(f"{answers_file(config)} is full", remedy="move some of it to your docs")


def answers_beginning(words: str, config: Config) -> list[str]:
    wanted, sections = _words_in(words), saved_answers(config)
    exact = [each for each in sections if _words_in(each) == wanted]
    return exact or [
        each for each in sections if wanted and _words_in(each)[: len(wanted)] == wanted
    ]


def answers_matching(pattern: re.Pattern[str], config: Config) -> list[str]:
    return [each for each in saved_answers(config) if pattern.search(each.replace("\\", ""))]


def words_of(section: str) -> str:
    """Return the text of a section as the owner typed it, without its heading."""
    return one_line(re.sub(r"\\(.)", r"\1", re.sub(r"\A#+ .*\n", "", section)))


def _words_in(section: str) -> list[str]:
    """Return the words of a section, without its heading, letter case and punctuation."""
    return re.findall(r"[^\W_]+|[%$€£]", words_of(section).lower())


def saved_answers(config: Config) -> list[str]:
    path = answers_file(config)
    text = read_text(path, remedy="move some of it to your docs") if path.exists() else ""
    return [each.strip() for each in re.split(r"(?m)^(?=#+ )", text) if each.strip()]
