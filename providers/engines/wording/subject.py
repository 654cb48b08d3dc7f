"""Checks a subject. Most only name a topic, which an entailment model cannot judge."""

import re

from draftd.providers.engines.wording.promises import commitments
from draftd.providers.literals import unbacked
from draftd.providers.text import stems

_AN_OFFER = re.compile(
    r"(?i)\d+|[%$€£]|\b(?:free|discount\w*|off|guarantee\w*|now|new|supports?)\b"
)
_A_STATEMENT = re.compile(r"(?i)\b(?:we|I|is|are|was|were|has|have|can|will|does)\b(?!.*\?)")
_OF_ANY_SUBJECT = stems(
    "again answer checking details first follow following hello hi idea info information "
    "introduction next note option question quick re reply second steps thanks thought update"
)


def is_a_statement(subject: str, known: str) -> bool:
    """Tell whether a subject states a fact, as "Kettle runs payroll" does with a known name."""
    doer = re.match(r"(\w+) [a-z]+(?:s|ed) \w", subject)
    return bool(_A_STATEMENT.search(subject) or (doer and doer[1] in re.findall(r"\w+", known)))


def fault_in_subject(subject: str, body: str, said: str) -> str | None:
    """Return what a subject adds to the body and the questions. One new word is allowed."""
    offered = {word.lower() for word in _AN_OFFER.findall(body)}
    news = [word for word in _AN_OFFER.findall(subject) if word.lower() not in offered]
    news += [*unbacked(subject, body), *commitments(subject)]
    familiar = stems(f"{body} {said}") | _OF_ANY_SUBJECT
    strange = [word for word in re.findall(r"\w+", subject) if stems(word) - familiar]
    news = news or (strange if len(strange) > 1 else [])
    return f"the subject says what the body does not: {', '.join(news)}" if news else None
