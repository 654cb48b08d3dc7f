"""Matches brands and error codes exactly, because a small model cannot tell them apart."""

import calendar
import re

from draftd.prompts.triage import Question
from draftd.providers.text import sentences, singulars

_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b[a-z]*[A-Z]+[A-Z\d]\w*|\b[a-z]+[A-Z]\w*")
_ERROR_CODE = re.compile(r"\b(?:error|code) #?([a-z_-]*\d[\w-]*)", re.I)
_CALENDAR = " ".join([*calendar.day_name, *calendar.month_name])


def lacks_a_name(answer: str, question: Question, business: str) -> bool:
    """Tell whether the question names something, other than the business, that the answer lacks."""
    asked = " ".join(sentence for sentence in sentences(question.text) if "?" in sentence)
    codes = _ERROR_CODE.findall(" ".join([*question.search_terms, question.text]))
    names = singulars(" ".join(_NAME.findall(asked) + codes))
    return bool(names - singulars(f"{answer} {business} {_CALENDAR}"))
