"""`make bench`: each figure beside its baseline, as a Markdown table. Arguments name parts."""

import os
import sys

from tests.bench import backlog, commands, footprint, mailbox, search
from tests.bench.rig import rig

PARTS = [
    mailbox.large_mailbox,
    mailbox.new_mail,
    mailbox.arrival_to_draft,
    backlog.backlog,
    search.search,
    commands.commands,
    footprint.memory,
    footprint.growth,
    footprint.model_use,
    footprint.start_up,
]

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DRAFTD_"))]:
    del os.environ[name]
print("| What | Measured | Baseline | Result | Target | |\n|---|--:|--:|--:|--:|---|")
with rig() as it:
    for part in (each for each in PARTS if each.__name__ in sys.argv or len(sys.argv) == 1):
        for row in part(it):
            cells = row.what, row.measured, row.baseline, row.result, row.target
            print(f"| {' | '.join(cells)} | {'' if row.holds else '**missed**'} |", flush=True)
