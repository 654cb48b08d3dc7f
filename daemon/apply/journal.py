"""A plan as the journal stores it. Its preconditions are left out, since they have been met."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from draftd.daemon.core.effects import Effect
from draftd.daemon.core.plan import Plan
from draftd.state.receipts import RECEIPT_JSON

_EFFECTS = {kind.__name__: kind for kind in get_args(Effect)}
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(plan: Plan) -> str:
    effects = [(type(each).__name__, _as_json(each)) for each in plan.effects]
    return json.dumps({"receipt": _as_json(plan.receipt), "effects": effects})


def load(text: str) -> Plan:
    stored = json.loads(text)
    effects = (_adapter(_EFFECTS[name]).validate_python(each) for name, each in stored["effects"])
    return Plan(RECEIPT_JSON.validate_python(stored["receipt"]), tuple(effects))


def _as_json(value: object) -> object:
    return _adapter(type(value)).dump_python(value, mode="json")
