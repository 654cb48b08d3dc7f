"""Checks the form of a follow-up. The signature is the owner's own, and does not count."""

import re

from draftd.daemon.verify.verify import QUESTION_MARKS, VerifiedReply
from draftd.providers.engines.engine import FollowUp
from draftd.providers.literals import has_a_link
from draftd.providers.text import stems, topic_stems

WORD_LIMIT = 120
_CLICHE = re.compile(
    r"\b(?:(?:checking|to check|quick check)[ -]in|touch(?:ing)? base|circl(?:e|ing) back"
    r"|bump(?:ing)? this|just (?:following|wanted to follow) up"
    r"|top of your inbox|gentle (?:reminder|nudge))\b",
    re.IGNORECASE,
)
_HEADING = re.compile(r"“[^“”]*”")  # that of a page of questions and answers asks nothing
_GENERIC_WORDS = stems(
    "asked wants wanted mentioned said interested call called talk met mail email follow week "
    "next list time needs part docs plan"
)
_REPEAT_SHARE = 0.75


def follow_up_fault(reply: VerifiedReply, follow_up: FollowUp, known: str) -> str | None:
    """Say which rule a follow-up breaks, if any. The names in `known` make no mail specific."""
    body = " ".join(line.text for line in reply.lines)
    whole = f"{reply.greeting} {body} {reply.closing}"
    if len(whole.split()) >= WORD_LIMIT:
        return f"a follow-up must have under {WORD_LIMIT} words"
    if has_a_link(whole):
        return "a follow-up may have no link"
    asks = sum(map(_HEADING.sub("", whole).count, QUESTION_MARKS))
    if asks != 1 or not body.endswith(QUESTION_MARKS):
        return "a follow-up must ask one question, at its end"
    if _CLICHE.search(whole):
        return 'a follow-up may not be "just checking in"'
    words = topic_stems(body) - _GENERIC_WORDS - stems(known)
    if words.isdisjoint(topic_stems(" ".join([*follow_up.topics, follow_up.shareable]))):
        return "a follow-up must mention something specific from the notes"
    if any(
        len(words & topic_stems(each)) >= _REPEAT_SHARE * len(words) for each in follow_up.earlier
    ):
        return "a follow-up may not repeat an earlier one"
    return None
