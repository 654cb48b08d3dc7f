"""The owner's mail program, for each kind of mailbox: how tests put mail in and look at it."""

import socket
import uuid
from contextlib import contextmanager

from imapclient import IMAPClient

from draftd.providers.mail.files import FilesMailbox
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.mailbox import Label
from tests.support.mails import OWNER, date_of, id_of, parsed


class ImapPhone:
    def __init__(self, account, drafts="Drafts"):
        self.account = account
        self.drafts_folder = drafts

    def mailbox(self, **folders):
        return ImapMailbox(self.account, FolderChoice(**folders))

    @contextmanager
    def open(self, folder):
        with IMAPClient(self.account.host, self.account.port, ssl=False, timeout=60) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.login(self.account.user, self.account.password)
            client.select_folder(folder)
            yield client

    def put(self, folder, raw, flags=()):
        with self.open(folder) as client:
            client.append(folder, raw, flags, date_of(raw))

    def receive(self, raw, flags=()):
        self.put("INBOX", raw, flags)

    def send(self, raw):
        self.put("Sent", raw, [b"\\Seen"])

    def write_draft(self, raw):
        self.put(self.drafts_folder, raw, [b"\\Draft"])

    def contents(self, folder):
        """Each message, with its flags in lower case."""
        with self.open(folder) as client:
            found = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"])
        return [
            (data[b"BODY[]"], {flag.decode().lower() for flag in data[b"FLAGS"]} - {"\\recent"})
            for _, data in sorted(found.items())
        ]

    def drafts(self):
        return [raw for raw, flags in self.contents(self.drafts_folder) if "\\deleted" not in flags]

    def flags(self, position=0):
        return self.contents("INBOX")[position][1]

    def flag(self, flag, position=0):
        with self.open("INBOX") as client:
            client.add_flags([sorted(client.search())[position]], [flag])

    def relabel_received(self, position, add=(), remove=()):
        with self.open("INBOX") as client:
            uid = sorted(client.search())[position]
            for change, labels in ((client.add_flags, add), (client.remove_flags, remove)):
                for label in labels:
                    change([uid], [f"draftd-{label.lower()}"])

    def our_labels(self, folder, position):
        flags = self.contents(folder)[position][1]
        return {label for label in Label if f"draftd-{label.lower()}" in flags}

    def inbox_size(self):
        return sum("\\deleted" not in flags for _, flags in self.contents("INBOX"))

    def is_unread(self, position):
        return "\\seen" not in self.flags(position)

    def sent(self):
        return [raw for raw, _ in self.contents("Sent")]

    def send_to_self(self, raw):
        self.send(raw)
        self.receive(raw)

    def move(self, raw, place):
        """Move a received mail to "Junk", "Trash" or "Archive"."""
        with self.open("INBOX") as client:
            if not client.folder_exists(place):
                client.create_folder(place)
            client.move(client.search(["HEADER", "Message-ID", id_of(raw)]), place)

    def inbox(self):
        return [raw for raw, flags in self.contents("INBOX") if "\\deleted" not in flags]

    def marks(self, raw):
        """Which of "starred", "read" and draftd's labels a mail in the inbox or archive has."""
        found = (self.contents(folder) for folder in ("INBOX", "Archive"))
        flags = next(flags for mails in found for each, flags in mails if id_of(each) == id_of(raw))
        names = {"\\flagged": "starred", "\\seen": "read"}
        names |= {f"draftd-{label.lower()}": label for label in Label}
        return {names[flag] for flag in flags if flag in names}

    def add_label(self, raw, label):
        self.flag(
            "\\Flagged" if label == "starred" else f"draftd-{label.lower()}",
            list(map(id_of, self.inbox())).index(id_of(raw)),
        )

    def discard(self, raw):
        with self.open(self.drafts_folder) as client:
            found = client.fetch(client.search(), ["BODY.PEEK[]"])
            client.delete_messages([uid for uid, data in found.items() if data[b"BODY[]"] == raw])
            client.expunge()

    def empty(self, folder):
        with self.open(folder) as client:
            client.delete_messages(client.search())
            client.expunge()

    def delete_drafts(self):
        self.empty(self.drafts_folder)

    def edit_draft(self, text):
        """Save the only draft anew, with another Message-ID, as a phone does."""
        (edited,) = map(parsed, self.drafts())
        edited.clear_content()
        edited.set_content(text)
        edited.replace_header("Message-ID", f"<{uuid.uuid4().hex}@phone.example>")
        self.delete_drafts()
        self.write_draft(edited.as_bytes())

    def send_draft(self):
        (draft,) = self.drafts()
        self.send(draft)
        self.delete_drafts()

    def delete_received(self):
        self.empty("INBOX")

    def everything_but_drafts(self):
        return self.contents("INBOX"), self.contents("Sent")


class FilesPhone:
    def __init__(self, root):
        self.mail, self.drafts_folder = root / "mail", root / "drafts"
        self.mail.mkdir()
        self.drafts_folder.mkdir()

    def mailbox(self):
        return FilesMailbox(self.mail, self.drafts_folder, [OWNER])

    def receive(self, raw):
        (self.mail / f"{uuid.uuid4()}.eml").write_bytes(raw)

    send = receive

    def write_draft(self, raw):
        (self.drafts_folder / f"{uuid.uuid4()}.eml").write_bytes(raw)

    def drafts(self):
        return [file.read_bytes() for file in self.drafts_folder.iterdir()]

    def delete_received(self):
        for file in self.mail.iterdir():
            file.unlink()

    def everything_but_drafts(self):
        return {file: file.read_bytes() for file in self.mail.iterdir()}
