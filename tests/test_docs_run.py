"""The manual's shell blocks run as they are written, for the sample company."""

import mailbox
import os
import re
import shutil
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from tests.support import manual
from tests.support.office import DRAFTD

CANNOT_RUN = {
    r"^draftd init\b": "signs in to a mail account",
    r"\bsudo": "needs root and systemd; the backup's steps run below without",
    r"^git ": "needs the clone, and belongs to an upgrade that needs root",
    r"^claude ": "needs Claude Code, and a server to reach by SSH",
    r"^make test$": "is what runs this test",
    r"^make install\b": "would change the environment that the tests run in",
    r"^draftd (learn|proposals review)": "need a capable model, or a terminal",
}
DAEMON = "draftd run"
BACKUP = "docs/server.md"
# `make demo` is `make install`, and then this.
IN_ITS_PLACE = {"make demo": "draftd demo"}

TEXTS = {manual.name_of(page): page.read_text("utf-8") for page in manual.PAGES}
LINES = {name: manual.shell_lines(text) for name, text in TEXTS.items()}


def can_run(line):
    return line != DAEMON and not any(re.search(pattern, line) for pattern in CANNOT_RUN)


class Home:
    """A home folder with the sample company in it, and the files that the manual's reader has."""

    def __init__(self, path):
        self.path = path
        self.folder = path / "draftd"
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith("DRAFTD_")},
            "HOME": str(path),
            "TMPDIR": str(path),
            "HF_HOME": HF_HOME,
            "PATH": f"{DRAFTD.parent}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, line, *, status=0):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=self.environment,
            input="",
            capture_output=True,
            text=True,
            timeout=600,  # the first run downloads the models
        )
        assert done.returncode == status, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def holdings(self):
        return self.run("draftd log --json"), self.run("draftd leads export")

    def drafts(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("drafts/*.eml")}


@pytest.fixture(scope="module")
def after_a_pass(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    shutil.copytree(manual.ROOT / "daemon" / "sample", home.folder)
    shutil.copytree(home.folder / "docs", home.path / "my-docs")
    with closing(mailbox.mbox(home.path / "export.mbox")) as export:
        export.add((home.folder / "mail" / "01-price.eml").read_bytes())
    (home.folder / ".venv" / "bin").mkdir(parents=True)
    (home.folder / ".venv" / "bin" / "draftd").symlink_to(DRAFTD)
    (home.folder / "reply.txt").write_text("The Corner plan costs 99 EUR a month.\n")
    home.run("draftd run --once", status=1)  # one sample mail is there to fail
    return home.path


@pytest.fixture
def home(after_a_pass, tmp_path):
    return Home(shutil.copytree(after_a_pass, tmp_path / "home", symlinks=True))


def test_each_reason_not_to_run_is_still_needed():
    lines = [line for each in LINES.values() for line in each]
    assert [each for each in CANNOT_RUN if not any(re.search(each, x) for x in lines)] == []


@pytest.mark.parametrize(
    "page", [name for name, lines in LINES.items() if name != BACKUP and any(map(can_run, lines))]
)
def test_a_pages_commands_run(page, home):
    for line in filter(can_run, LINES[page]):
        is_asking = line.startswith("draftd forget")  # and there is no terminal to answer at
        home.run(IN_ITS_PLACE.get(line, line) + " --yes" * is_asking)


def test_transcripts_show_what_is_printed(home):
    for command, shown in (each for text in TEXTS.values() for each in manual.transcripts(text)):
        assert re.fullmatch(re.escape(shown).replace("…", ".*"), home.run(command).strip())


def test_the_daemon_watches_until_it_is_stopped(home):
    assert DAEMON in LINES["docs/setup.md"]
    with subprocess.Popen(
        DAEMON.split(), cwd=home.folder, env=home.environment, stderr=subprocess.PIPE, text=True
    ) as daemon:
        try:
            assert any("Watching the mailbox" in line for line in daemon.stderr)
            daemon.send_signal(signal.SIGTERM)
            assert daemon.wait(30) == 0
        finally:
            daemon.kill()


def steps(heading):
    return [manual.lines_of(each) for each in manual.blocks(manual.section(BACKUP, heading), "sh")]


def test_a_backup_without_the_installer_restores_and_nothing_is_drafted_twice(home):
    back_up, restore = steps("Without the installer")
    before, earlier_drafts = home.holdings(), home.drafts()
    home.run(" && ".join(back_up))
    price = (home.folder / "mail" / "01-price.eml").read_text("utf-8")
    anew = re.sub(r"(?im)^(Message-ID: <)", r"\1later.", price).replace("noor@", "tam@")
    (home.folder / "mail" / "13-later.eml").write_text(anew, "utf-8")
    home.run("draftd run --once && draftd forget jonas@roastery.example --yes")
    drafts = home.drafts()
    assert len(drafts) == len(earlier_drafts) + 1
    (home.folder / "draftd.toml").unlink()

    home.run(" && ".join(restore))

    assert home.holdings() == before
    home.run("draftd run --once")
    assert home.drafts() == drafts
    assert (home.path / "draftd.tgz").stat().st_mode & 0o077 == 0


def as_if_on_a_server(lines, root):
    """With `root` in the place of /, and with neither sudo nor systemd."""
    kept = [line.replace("sudo ", "") for line in lines if not line.startswith("sudo systemctl")]
    return " && ".join(line.replace(" /", f" {root}/") for line in kept)


@pytest.mark.parametrize("onto", ["old", "new"], ids=["in place", "on another server"])
def test_a_servers_backup_restores(onto, home, tmp_path):
    (back_up,), (restore,) = steps("Back up"), steps("Restore")
    settings, state = Path("etc/draftd/main"), Path("var/lib/draftd/main")
    old, root, before = tmp_path / "old", tmp_path / onto, home.holdings()
    shutil.copytree(home.folder / "var", old / state)
    (old / state / "answers.md").write_text("# Good to know\n\nWe answer on Sundays.\n")
    (old / settings).mkdir(parents=True)
    config = (home.folder / "draftd.toml").read_text("utf-8")
    (old / settings / "draftd.toml").write_text(config.replace('"var"', f'"../../../{state}"'))
    (old / settings / ".env").write_text("DRAFTD_IMAP_PASSWORD=invented\n")
    (old / settings / ".env").chmod(0o600)
    home.run(as_if_on_a_server(back_up, old))
    (old / state / "draftd.db").write_text("damaged")
    (old / state / "answers.md").unlink()
    if onto == "new":
        root.mkdir()
        restore = [line for line in restore if not line.startswith("sudo mv")]
    home.environment["DRAFTD_CONFIG"] = str(root / settings / "draftd.toml")

    home.run(as_if_on_a_server(restore, root))

    assert home.holdings() == before
    assert "Sundays" in (root / state / "answers.md").read_text()
    for private in (root / settings / ".env", home.path / "draftd-main.tgz"):
        assert private.stat().st_mode & 0o077 == 0
