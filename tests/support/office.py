"""draftd set up beside a real IMAP mailbox: in this process, or as the installed command."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from draftd.daemon.config.load import load_config
from draftd.daemon.parts import Engine, Meter, Parts, utc_now
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.wiring import open_mailbox
from draftd.state.store import open_store
from tests.support.mails import OWNER, SUPPORT
from tests.support.messages_api import KEY
from tests.support.scripted import PLANS, Scripted

DRAFTD = Path(sys.executable).with_name("draftd")


def draftd(*arguments, **options):
    command = [DRAFTD, *map(str, arguments)]
    wide = os.environ | {"COLUMNS": "200"}
    return subprocess.run(command, capture_output=True, text=True, env=wide, timeout=600, **options)


class Office:
    def __init__(self, folder, phone):
        self.folder, self.phone = folder, phone
        self.config = folder / "draftd.toml"
        self.engine = Scripted()
        self.meter = Meter()
        self.ahead = timedelta()
        account = phone.account
        (folder / "plans.md").write_text(f"# Plans and prices\n\n{PLANS.text}\n")
        secrets = f"DRAFTD_IMAP_PASSWORD={account.password}\nANTHROPIC_API_KEY={KEY}\n"
        (folder / ".env").write_text(secrets)
        self._tables = {}
        self.set("owner", name="Robin Vale", addresses=[OWNER, SUPPORT], business="Kettle: rotas")
        self.set("mailbox", host=account.host, port=account.port, user=account.user)
        self.set("mailbox", security="none")
        self.set("model", engine="local")
        self.set("knowledge", docs=["plans.md"])
        self.set("state", dir="var")

    def set(self, table, **settings):
        self._tables.setdefault(table, {}).update(settings)
        lines = [
            f"{name}.{key} = {json.dumps(value)}\n"
            for name, each in self._tables.items()
            for key, value in each.items()
        ]
        self.config.write_text("".join(lines))

    def run(self, *, dry=False, through=lambda mailbox: mailbox):
        """Make one pass with the scripted engine, and return its receipts."""
        config = load_config(self.config)
        engine = Engine(self.engine, self.engine, self.engine)
        with (
            closing(open_mailbox(config, self.folder)) as mailbox,
            open_store(config.state.dir, scratch=dry) as store,
        ):
            parts = Parts(config, through(mailbox), store, lambda: engine, self.meter, self._now)
            return run_pass(parts).receipts

    def command(self, *arguments):
        return draftd("--config", self.config, *arguments)

    def log(self):
        return [json.loads(line) for line in self.command("log", "--json").stdout.splitlines()]

    def labels(self, position=0):
        return {flag.removeprefix("draftd-") for flag in self.phone.flags(position)}

    def lose_state(self):
        shutil.rmtree(self.folder / "var")

    def _now(self):
        return utc_now() + self.ahead
