"""The mailbox suite and `doctor --live` on Cyrus."""

import pytest

from tests.daemon.setup.test_live import live_grades
from tests.providers.mail.test_imap import IdleContract, ImapContract
from tests.support.cyrus import cyrus
from tests.support.phones import ImapPhone

pytestmark = pytest.mark.cyrus


@pytest.fixture(scope="session")
def server():
    with cyrus() as server:
        yield server


@pytest.fixture
def phone(server):
    return ImapPhone(server.account())


class TestCyrus(ImapContract, IdleContract):
    pass


def test_the_live_test_is_clean(office, api):
    assert set(live_grades(office, api).values()) == {"ok"}
