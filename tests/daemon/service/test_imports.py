"""The resident process loads nothing that only a pass needs."""

import subprocess
import sys

RESIDENT = "daemon.cli.run", "daemon.service.resident", "providers.mail.gmail.mailbox"
HEAVY = {"anthropic", "bs4", "cryptography", "dateutil", "googleapiclient", "greenlet", "httpx2"}
HEAVY |= {"lxml", "msal", "numpy", "PIL", "pypdf", "snowballstemmer"}


def test_the_resident_process_loads_no_heavy_library():
    code = f"import sys, {', '.join(f'draftd.{each}' for each in RESIDENT)}; print(*sys.modules)"
    assert not HEAVY & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
