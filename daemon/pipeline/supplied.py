"""Verifies a body that a caller supplies, in place of writing one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from draftd.daemon.core.context import Skill
from draftd.daemon.core.request import Supplied
from draftd.daemon.pipeline.case import Case
from draftd.daemon.pipeline.signature import sign_off, signature_lines
from draftd.daemon.pipeline.write import Written
from draftd.daemon.verify.layout import parse_body
from draftd.daemon.verify.rulings import Ruling
from draftd.daemon.verify.text import verify_unquoted
from draftd.daemon.verify.verify import verify_whole
from draftd.evidence import Passage
from draftd.providers.engines.engine import Claim
from draftd.providers.engines.wording.promises import commitments
from draftd.providers.text import stems

_POINTS_TO_AN_ATTACHMENT = re.compile(
    r"(?:(?:I(?:['’]ve| have)?|Please find) attached|Attached (?:is|are)|Here(?: is|['’]s)) "
    r"(?P<what>[\w '’-]{1,40})\.|(?P<thing>[\w '’-]{1,40}) (?:is|are) attached\."
)
_OF_ANY_FILE = stems(
    "attached copy current file latest list pdf reference requested resume cv price"
)
_AS_ANOTHER_WOULD_SAY = {
    r"\bI(?:['’]m| am)\b": "{} is",
    r"\bI(?:['’]ve| have)\b": "{} has",
    r"\b[Mm]y\b": "{}'s",
    r"\bI\b(?!['’])": "{}",
}


def verify_supplied(supplied: Supplied, passages: Sequence[Passage], case: Case) -> Written:
    request, owner = case.request, case.context.config.owner
    signed = sign_off("", owner, request.audience.alias).text.splitlines()
    reply = parse_body(supplied.body, {*map(str.strip, signed), *signature_lines(owner)})
    if case.is_released:
        return Written(verify_whole(reply, lambda texts: list(map(_as_it_stands, texts))).reply)
    said = " ".join(question.text for question in case.triage.questions)
    rule = partial(verify_unquoted, verifier=case.verifier, besides=passages, said=said)
    subjects = [Claim(case.new_subject, role="subject")] if case.new_subject else []

    def judge(texts: list[str]) -> list[Ruling]:
        claims = [Claim(text) for text in texts if not _only_names_a_file(text, supplied)]
        rulings = rule([*claims, *subjects]) if claims or subjects else []
        if case.context.engine.skill is not Skill.CAPABLE:
            rulings = [_as_a_third_person_would(each, rule, owner.name) for each in rulings]
        return [*rulings, *map(_as_it_stands, set(texts) - {each.text for each in claims})]

    result = verify_whole(reply, judge)
    if result.strikes:
        return Written(None, struck=result.strikes, refusal="every sentence must pass verification")
    return Written(result.reply)


def _as_a_third_person_would(
    ruling: Ruling, rule: Callable[[Sequence[Claim]], list[Ruling]], owner: str
) -> Ruling:
    """Try a struck sentence again with the owner's name, since the local checker knows no "I"."""
    text = ruling.claim.text
    named = _in_the_third_person(text, owner)
    if ruling.objection and named != text and not commitments(text):
        (again,) = rule([Claim(named)])
        if again.finding == "supported":
            return replace(again, claim=replace(again.claim, text=text))
    return ruling


def _in_the_third_person(text: str, name: str) -> str:
    for pattern, wording in _AS_ANOTHER_WOULD_SAY.items():
        text = wording.format(name).join(re.split(pattern, text))
    return text


def _as_it_stands(text: str) -> Ruling:
    return Ruling(Claim(text), objection=None, verdict=None)


def _only_names_a_file(text: str, supplied: Supplied) -> bool:
    """Tell whether a sentence says only that a file is attached, which code can see for itself."""
    names = stems(" ".join(f"{each.name} {each.filename}" for each in supplied.attachments))
    return bool(
        names and _POINTS_TO_AN_ATTACHMENT.fullmatch(text) and stems(text) <= names | _OF_ANY_FILE
    )
