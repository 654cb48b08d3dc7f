"""draftd set up beside a real IMAP mailbox: in this process, or as the installed command."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path

import tomlkit

from draftd.daemon.apply.applier import Applier
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import Engine, Meter, Skill, utc_now
from draftd.daemon.core.waiting import waiting_list
from draftd.daemon.report.contents import gather
from draftd.daemon.report.render import as_text
from draftd.daemon.report.stats import stats_of
from draftd.daemon.service.one_pass import run_pass
from draftd.daemon.wiring.context import open_applier, open_docs
from draftd.providers.evidence.docs.search import KeywordSearch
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
        self.checker = None
        self.skill = Skill.CAPABLE
        self.searches_its_docs = False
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
        self.set("schedule", report="off", follow_ups="off")
        self.set("model", engine="local")
        self.set("knowledge", docs=["plans.md"])
        self.set("state", dir="var")

    def set(self, table, **settings):
        values = self._tables.get(table, {}) | settings
        self._tables[table] = {key: value for key, value in values.items() if value is not None}
        self.config.write_text(tomlkit.dumps(self._tables))

    def run(self, *, dry=False, through=lambda mailbox: mailbox):
        """Make one pass with the scripted engine, and return its receipts."""
        with self.applier(dry=dry, through=through) as applier:
            return run_pass(applier).receipts_in(applier.context.store)

    @contextmanager
    def context(self, *, dry=False):
        with self.applier(dry=dry) as applier:
            yield applier.context

    @contextmanager
    def applier(self, *, dry=False, through=lambda mailbox: mailbox):
        """With `engine` set to None, the config's own engine is used."""
        config = load_config(self.config)
        with (
            open_applier(config, self.folder, dry_run=dry, now=self.now) as applier,
            ExitStack() as stack,
        ):

            @cache
            def load():
                docs = self.engine
                if self.searches_its_docs:
                    docs = KeywordSearch(stack.enter_context(open_docs(config, self.now)))
                capable = self.engine if self.skill is Skill.CAPABLE else None
                checker = self.checker or self.engine
                return Engine(self.engine, checker, docs, self.skill, None, capable, capable)

            context = replace(applier.context, mailbox=through(applier.context.mailbox))
            if self.engine:
                context = replace(context, load_engine=load, meter=self.meter)
            outside = applier.outside and replace(applier.outside, mailbox=context.mailbox)
            yield Applier(context, outside)

    def report(self):
        with self.context(dry=True) as context:
            return as_text(gather(context, self.folder), context)

    def waiting(self):
        """The waiting list, as `draftd waiting --json` has it."""
        with self.context(dry=True) as context:
            return [each.as_record(context.today) for each in waiting_list(context.store)]

    def people_waiting(self):
        return [each["person"] for each in self.waiting()]

    def stats(self):
        with self.context(dry=True) as context:
            return stats_of(context.store, self.now())

    def command(self, *arguments, **options):
        return draftd("--config", self.config, *arguments, **options)

    def log(self):
        return [json.loads(line) for line in self.command("log", "--json").stdout.splitlines()]

    def labels(self, position=0):
        return {flag.removeprefix("draftd-") for flag in self.phone.flags(position)}

    def lose_state(self):
        shutil.rmtree(self.folder / "var")

    def now(self):
        return utc_now() + self.ahead
