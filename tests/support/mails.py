"""Invented mail, to and from the owner of an invented company."""

import uuid
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import format_datetime, parsedate_to_datetime

OWNER = "robin@kettle.example"
SUPPORT = "help@kettle.example"
CUSTOMER = "noor@bakery.example"
QUESTION = "Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?\n"
NEWSLETTER = {"List_Id": "<news.shop.example>", "Precedence": "bulk"}


def ago(**span):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**span)


def compose(body=QUESTION, *, when=None, **headers):
    """Build a customer's mail. Keywords are headers (`In_Reply_To=…`); None leaves one out."""
    message = EmailMessage(policy.SMTP)
    usual = {
        "From": f"Noor Haddad <{CUSTOMER}>",
        "To": SUPPORT,
        "Subject": "Team plan",
        "Date": format_datetime(when or ago(minutes=10)),
        "Message_ID": f"<{uuid.uuid4().hex}@mail.example>",
    }
    for name, value in (usual | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(body)
    return message


def mail(body=QUESTION, **headers):
    return compose(body, **headers).as_bytes()


def from_owner(body="Thanks for the call.", **headers):
    return mail(body, **{"From": OWNER, "To": CUSTOMER, "Subject": "Our call"} | headers)


def parsed(raw):
    return message_from_bytes(raw, policy=policy.default)


def id_of(raw):
    return parsed(raw)["Message-ID"]


def plain_text(raw):
    return parsed(raw).get_body(("plain",)).get_content().replace("\r\n", "\n")


def date_of(raw):
    date = message_from_bytes(raw)["Date"]
    return parsedate_to_datetime(date) if date else None
