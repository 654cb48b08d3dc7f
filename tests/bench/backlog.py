"""How much sooner a backlog is done when several people's mail is worked on at once."""

import time

from tests.bench.rig import Row, deliver, seconds_of
from tests.support.messages_api import MessagesApi, as_scripted

_MAILS = 40


def backlog(rig):
    def after_a_second(request):
        time.sleep(1)
        return as_scripted(request)

    def seconds_with(parallel):
        deliver(office := rig.office(), _MAILS)
        office.set("model", base_url=model.url, parallel=parallel)
        seconds = seconds_of(lambda: office.command("run", "--once", check=True))
        assert len(office.phone.drafts()) == _MAILS
        return seconds

    with MessagesApi() as model:
        model.respond = after_a_second
        together, serial = seconds_with(4), seconds_with(1)
    yield Row(
        f"{_MAILS} mails at 1 s a call, four at once to one at a time",
        f"{together:.1f} s",
        f"{serial:.1f} s",
        f"{together / serial:.2f} ×",
        "≤ 0.33 ×",
        together <= serial / 3,
    )
