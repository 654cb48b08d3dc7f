"""The cron and launchd examples, run as they would be: without a profile, from another folder."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.mails import mail
from tests.support.office import Office

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture
def home(tmp_path, phone):
    (folder := tmp_path / "draftd").mkdir()
    (folder / ".venv").symlink_to(sys.prefix)
    Office(folder, phone)
    phone.receive(mail())
    return tmp_path


def run_bare(command, home):
    models = os.environ.get("HF_HOME", Path.home() / ".cache/huggingface")
    network = {k: v for k, v in os.environ.items() if k.startswith(("HF_HUB_", "SSL_CERT_"))}
    bare = {"HOME": home, "PATH": os.defpath, "HF_HOME": models, **network}
    return subprocess.run(command, env=bare, cwd="/", capture_output=True, text=True, timeout=600)


def test_cron_drafts_in_silence_and_speaks_of_a_failure(home, phone):
    command = ["/bin/sh", "-c", (DEPLOY / "crontab").read_text().splitlines()[-1].split(None, 5)[5]]
    result = run_bare(command, home)
    assert (result.stdout + result.stderr, len(phone.drafts())) == ("", 1)
    (home / "draftd" / ".env").write_text("DRAFTD_IMAP_PASSWORD=wrong")
    assert "refused the password" in run_bare(command, home).stdout


def test_launchds_command_drafts(home, phone):
    agent = plistlib.loads((DEPLOY / "draftd.plist").read_bytes())
    run_bare([word.replace("/Users/robin", str(home)) for word in agent["ProgramArguments"]], home)
    assert len(phone.drafts()) == 1
