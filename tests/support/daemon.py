"""`draftd run` as a real process, whose events go to the file `log`."""

import subprocess
from contextlib import contextmanager

from tests.support.office import DRAFTD


@contextmanager
def daemon(office):
    with (office.folder / "log").open("w") as log:
        process = subprocess.Popen([DRAFTD, "--config", office.config, "run"], stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
