"""What the two drafting tools share: keys, dry runs, and a refusal that says what to do."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.request import Request, Supplied
from draftd.daemon.service.supplied import supplied
from draftd.errors import DraftdError
from draftd.evidence import version_of
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Receipt


@dataclass(frozen=True)
class Call:
    target: tuple[object, ...]
    """The tool, and its arguments other than these."""
    body: str
    attachments: Sequence[str]
    key: str | None
    is_dry: bool

    @property
    def idempotency_key(self) -> IdempotencyKey | None:
        if not self.key or self.is_dry:
            return None
        arguments = json.dumps([self.target, self.body, list(self.attachments)])
        return IdempotencyKey(f"key {version_of(self.key)}", version_of(arguments))


def draft(
    call: Call, request_for: Callable[[Supplied], Request], applier: Applier
) -> dict[str, Any]:
    def build() -> Request:
        return request_for(supplied(call.body, call.attachments, applier.context))

    receipt, is_dry = applier.submit(build, call.idempotency_key), call.is_dry
    if receipt.action is not Action.DRAFTED:
        raise _refusal(receipt, is_dry=is_dry)
    return {
        "saved": not is_dry,
        "receipt_id": None if is_dry else receipt.id,
        "to": receipt.person,
        "text": receipt.draft,
        "attachments": receipt.attachments,
    }


def _refusal(receipt: Receipt, *, is_dry: bool) -> DraftdError:
    what = (
        f"It would be {receipt.action}"
        if is_dry
        else f"{receipt.action.title()}, as receipt {receipt.id}"
    )
    struck = "".join(f'\n- "{each.text}": {each.reason}' for each in receipt.struck)
    remedies = []
    if struck:
        remedies.append("mend or drop those sentences, and call again (any key must be a new one)")
    if receipt.action is Action.HELD and not is_dry:
        remedies.append(f"the owner can save it as it stands, with `draftd release {receipt.id}`")
    remedy = ", or ".join(remedies) or "no draft was saved"
    return DraftdError(f"{what}: {receipt.reason}{struck}", remedy=remedy)
