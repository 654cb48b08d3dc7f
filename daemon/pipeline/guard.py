"""The limits that every verified draft must keep. One that breaks any is held, not saved."""

from email import message_from_bytes, policy

from draftd.daemon.core.plan import Outcome, held
from draftd.daemon.core.request import Audience
from draftd.daemon.pipeline.render import HEADERS, Rendered
from draftd.state.receipts import Reason

MAX_CC = 10
MAX_WORDS = 500


def guard(draft: Rendered, audience: Audience, *, is_released: bool = False) -> Outcome | None:
    """Return the hold for a broken limit, if any. A release lifts all but the recipient check."""
    if len(audience.cc) > MAX_CC and not is_released:
        rule = f"a reply may copy at most {MAX_CC} people, and this would copy {len(audience.cc)}"
    elif draft.words > MAX_WORDS and not is_released:
        rule = f"a reply may have at most {MAX_WORDS} words"
    elif not _reaches_exactly(draft.raw, audience):
        rule = "a reply must read back with exactly the recipients that were chosen"
    else:
        return None
    return held(Reason.LIMIT, rule)


def _reaches_exactly(raw: bytes, audience: Audience) -> bool:
    """Parse the draft again: how text from outside survives encoding varies between releases."""
    message = message_from_bytes(raw, policy=policy.default)

    def addresses(name: str) -> list[str]:
        return [each.addr_spec for line in message.get_all(name, []) for each in line.addresses]

    return (
        HEADERS.issuperset(message.keys())
        and message.is_multipart()
        and addresses("From") == [audience.alias.address]
        and addresses("To") == [audience.to.address]
        and addresses("Cc") == list(audience.cc)
    )
