from dataclasses import replace

import pytest

from tests.support import roundcube, servers
from tests.support.office import Office
from tests.support.phones import ImapPhone

JUNK_AND_TRASH = """
namespace inbox {
  mailbox Junk {
    special_use = \\Junk
    auto = subscribe
  }
  mailbox Trash {
    special_use = \\Trash
    auto = subscribe
  }
}
"""


@pytest.fixture(scope="module")
def phone():
    with servers.dovecot(extra=JUNK_AND_TRASH) as server:
        yield ImapPhone(replace(server.account(), user="robin"))


@pytest.fixture(scope="module")
def office(tmp_path_factory, phone):
    return Office(tmp_path_factory.mktemp("office"), phone)


@pytest.fixture(scope="module")
def post(phone):
    with roundcube.post_office(phone) as server:
        yield server


@pytest.fixture(scope="module")
def webmail(tmp_path_factory, phone, post):
    with roundcube.roundcube(tmp_path_factory.mktemp("roundcube"), phone, post.port) as client:
        yield client
