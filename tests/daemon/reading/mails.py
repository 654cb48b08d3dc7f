"""Builds the mails that these tests read."""

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Mail

ACME = Identity(addresses=("sam@acme.example", "help@acme.example"), relays=("*@formpost.example",))
NORA = "Nora Vance <nora@vance.example>"
QUESTION = "Can two people share one login?"


def raw(body: str | bytes = QUESTION, **headers: str | None) -> bytes:
    """Nora's mail to the help address. `reply_to=…` sets Reply-To, `sender=…` From; None omits."""
    fields = {"sender": NORA, "to": "help@acme.example", "subject": "Logins", **headers}
    head = "".join(
        f"{'From' if name == 'sender' else name.replace('_', '-').title()}: {value}\n"
        for name, value in fields.items()
        if value is not None
    )
    return f"{head}\n".encode() + (body.encode() if isinstance(body, str) else body)


def mail(body: str | bytes = QUESTION, identity: Identity = ACME, **headers: str | None) -> Mail:
    return read(raw(body, **headers), identity)


def multipart(*parts: str, kind: str = "mixed", **headers: str | None) -> bytes:
    body = "".join(f"--cut\n{part}\n" for part in parts) + "--cut--\n"
    return raw(body, content_type=f"multipart/{kind}; boundary=cut", **headers)


def plain(text: str) -> str:
    return f"Content-Type: text/plain; charset=utf-8\n\n{text}"


def html(markup: str) -> str:
    return f"Content-Type: text/html; charset=utf-8\n\n{markup}"


def attached(name: str, kind: str = "application/pdf", content: str = "AAAA") -> str:
    return (
        f'Content-Type: {kind}\nContent-Disposition: attachment; filename="{name}"\n'
        f"Content-Transfer-Encoding: base64\n\n{content}"
    )


def address(read_mail: Mail) -> str | None:
    return read_mail.person.address if read_mail.person else None
