"""Works out the effect of "remember" and "retract", unless that would wrong a customer."""

import re

from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import RemoveAnswers, SaveAnswer
from draftd.daemon.core.proposals import page_that_denies
from draftd.daemon.core.saved_answers import answers_beginning, require_room_for
from draftd.daemon.reading import addresses
from draftd.errors import DraftdError
from draftd.state.handled import Message

# Where a capitalised word is a person, and not a product or the verb in "Mark it as paid".
_SOMEONE = re.compile(
    r"\b(?:for|give|offer|tell|told) (?P<after>[A-Z]\w+)\b"
    r"|\b(?P<before>[A-Z]\w+)(?: [A-Z]\w+)?(?:['’]s| (?:gets?|has|can|may|pays?|keeps|is))\b"
)
_ONE_PERSON = re.compile(r"\b(?:he|she|him|her|his)\b", re.IGNORECASE)


def remember(words: str, forwarded: Message, context: Context) -> SaveAnswer:
    if _names_a_customer(words, forwarded, context):
        raise DraftdError(
            "it names one customer, and every customer may be told a saved answer",
            remedy='say it of all, or write "draftd: …" for that one draft',
        )
    if page := page_that_denies(words, context):
        raise DraftdError(f"it disagrees with {page.where}", remedy="change or retract that first")
    require_room_for(len(words.encode()), context.config)
    return SaveAnswer(words)


def retract(words: str, config: Config) -> RemoveAnswers:
    if len(found := answers_beginning(words, config)) != 1:
        raise DraftdError(
            f"{len(found)} saved answers begin with those words", remedy="quote one as it was saved"
        )
    return RemoveAnswers(tuple(found))


def _names_a_customer(words: str, forwarded: Message, context: Context) -> bool:
    store = context.store
    named = (one.address for one in addresses.in_text(words) if one)
    if any(each == forwarded.person or store.handled.written_by(each) for each in named):
        return True
    names = {forwarded.name, *store.handled.names(), *(lead.name for lead in store.leads.all())}
    first_names = {name.split()[0] for name in names if name} - set(
        re.findall(r"\w+", context.config.owner.business)
    )
    meant = {
        found["after"] or found["before"]
        for found in _SOMEONE.finditer(words[:1].upper() + words[1:])
    }
    return bool(meant & first_names or _ONE_PERSON.search(words))
