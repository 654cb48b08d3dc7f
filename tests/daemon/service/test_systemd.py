from pathlib import Path

import pytest

from draftd.daemon.service.installation import SystemdInstallation, find_installation
from draftd.daemon.service.systemd import drop_in_showing, one_off
from draftd.errors import SetupError

UNIT = (Path(__file__).parents[3] / "deploy" / "draftd@.service").read_text()


def test_a_command_gets_the_units_sandbox_and_drop_ins_but_is_no_daemon():
    drop_in = "# /etc/x.conf\n[Service]\nEnvironment=A=100%%i \\\n B=%i\n"
    command = one_off(UNIT + drop_in, "shop", ["draftd", "why", "$HOME"])
    settings = [word.removeprefix("--property=") for word in command]
    assert {"User=draftd", "StateDirectory=draftd/shop", "ProtectHome=tmpfs"} < set(settings)
    assert "Environment=A=100%i   B=shop" in settings
    assert not [each for each in settings if each.startswith(("Exec", "Restart", "Type", "Want"))]
    assert command[-4:] == ["--", "draftd", "why", "$$HOME"]


def test_only_paths_in_a_home_are_shown_and_they_stay_text():
    paths = ["/srv/docs", '/home/robin/50% "off"', "/home/robin/a\nUser=root", "/root/x/../docs"]
    assert drop_in_showing(map(Path, paths)).splitlines()[2:] == [
        r'BindReadOnlyPaths="-/home/robin/50%% \"off\""',
        'BindReadOnlyPaths="-/root/docs"',
    ]


@pytest.mark.parametrize("name", ["", "../etc", "a b", "-x", "a%i"])
def test_an_instances_name_is_only_a_name(name):
    with pytest.raises(SetupError, match="cannot name an instance"):
        SystemdInstallation(name)


def test_a_copy_that_the_installer_did_not_make_has_no_instances():
    assert not find_installation(Path("/etc/draftd/main/draftd.toml"), None).is_service
    with pytest.raises(SetupError, match=r"install\.sh"):
        find_installation(None, "main")
