"""draftd beside the loopback Gmail."""

import json
from types import SimpleNamespace

from draftd.providers.mail.gmail.api import Quota
from draftd.providers.mail.gmail.mailbox import GmailMailbox
from draftd.providers.mail.gmail.token import Token
from tests.support.gmail.phone import GmailPhone
from tests.support.mails import OWNER
from tests.support.office import Office
from tests.support.servers import PASSWORD


class ConnectedPhone(GmailPhone):
    """Its mailboxes share a clock with the server, which moves only while one of them waits."""

    account = SimpleNamespace(host=None, port=None, user=OWNER, password=PASSWORD)

    def __init__(self, gmail, url=None):
        super().__init__(gmail)
        self.url = url or gmail.url
        self.waits = []
        gmail.clock = lambda: sum(self.waits)

    def mailbox(self, watched=("INBOX",), scopes=None):
        token = Token(**self.gmail.oauth.authorized_user(scopes))
        quota = Quota(self.gmail.clock, self.waits.append)
        return GmailMailbox(token, self.url, watched, quota)


class GmailOffice(Office):
    def __init__(self, folder, phone):
        super().__init__(folder, phone)
        self._tables.pop("mailbox")
        self.set("mailbox", kind="gmail", base_url=phone.url)
        self.token = folder / "var" / "gmail-token.json"
        self._sign_in()

    def run(self, *, dry=False, through=lambda mailbox: mailbox):
        return super().run(dry=dry, through=lambda _: through(self.phone.mailbox()))

    def labels(self, position=0):
        return self.phone.labels(self.phone.received()[position])

    def lose_state(self):
        super().lose_state()
        self._sign_in()

    def _sign_in(self):
        self.token.parent.mkdir(exist_ok=True)
        self.token.touch(0o600)
        self.token.write_text(json.dumps(self.phone.gmail.oauth.authorized_user()))
