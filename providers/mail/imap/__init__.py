"""A mailbox on an IMAP server."""

from draftd.providers.mail.imap.connection import Account
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox

__all__ = ["Account", "FolderChoice", "ImapMailbox"]
