"""Takes the customer's mail out of a colleague's forward."""

import re
from dataclasses import replace
from itertools import takewhile
from textwrap import dedent

from draftd.daemon.reading import addresses, headers, subjects
from draftd.daemon.reading.body import MailContent, content_of
from draftd.daemon.reading.citations import QuoteHeader, citation_at, lines_of, next_filled
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.mime import Part
from draftd.printable import one_line

_QUOTE_MARK = re.compile(r"^> ?")
_ADDRESS_FIELD = re.compile(r"[^:：@]{1,25}[:：][^@]{0,100}@\S{1,200}\s*")


def forwarded(message: Part, outer: MailContent, company: Company) -> MailContent | None:
    """Return the forwarded mail, or None if this is no forward. Its senders may be unknown."""
    if not _is_from_insider_to_owner(message, outer, company) or subjects.is_a_reply(outer.subject):
        return None
    prefix = subjects.FORWARD.match(outer.subject)
    unknown = MailContent(
        outer.subject[prefix.end() if prefix else 0 :], outer.body, is_inline=True
    )
    inline = _inline(message, unknown, company, announced=bool(prefix))
    inner = inline or _attached(message, unknown)
    if inner is None:
        return unknown if prefix else None
    # Whoever is among the recipients is being answered, not passed on.
    recipients = headers.recipients(message)
    authors = [one.address for one in inner.senders if one and company.is_outsider(one.address)]
    return None if any(author in recipients for author in authors) else inner


def _is_from_insider_to_owner(message: Part, outer: MailContent, company: Company) -> bool:
    match outer.senders:
        case [sender] if sender and company.is_owner(sender.address):
            # What the owner forwards to others is just sent mail.
            recipients = headers.recipients(message)
            return bool(recipients) and all(map(company.is_owner, recipients))
        case [sender] if sender:
            return company.is_insider(sender.address)
        case _:
            return False


def _inline(
    message: Part, unknown: MailContent, company: Company, *, announced: bool
) -> MailContent | None:
    lines = lines_of(unknown.text)
    unquoted = [_QUOTE_MARK.sub("", line) for line in lines]
    # Only the first counts: any later one belongs to the earlier mail's own history.
    citations = (citation_at(unquoted, number) for number in range(len(lines)))
    citation = next(filter(None, citations), None)
    if citation is None or not (announced or _looks_forwarded(citation, message)):
        return None
    is_in_order = citation.fields.get("leading", unknown.subject) == unknown.subject
    if not is_in_order or _has_unread_headers(unquoted[: citation.start], company):
        return unknown
    sender = citation.fields.get("sender", "")
    # In an attribution the name runs into the date, so only the address is taken.
    read_sender = addresses.in_text if citation.is_attribution else addresses.in_field
    return replace(
        unknown,
        subject=one_line(citation.fields.get("subject", unknown.subject)),
        body=replace(unknown.body, text=_without_signature_of(message, _below(lines, citation))),
        senders=read_sender(sender),
        reply_to=addresses.in_field(citation.fields.get("reply_to", "")),
    )


def _looks_forwarded(citation: QuoteHeader, message: Part) -> bool:
    """Tell a forward from a reply. Outlook prints headers in both, but a reply names its parent."""
    bare_headers = not citation.is_attribution and not headers.references(message)
    return citation.says_forwarded or (bare_headers and citation.is_certain)


def _has_unread_headers(note: list[str], company: Company) -> bool:
    """Tell whether the forwarder's note holds an outsider's headers in an unknown language.

    Those would pass for the note, and an older mail for the forward.
    """
    named = addresses.in_text("\n".join(filter(_ADDRESS_FIELD.fullmatch, note)))
    return any(one is None or company.is_outsider(one.address) for one in named)


def _below(lines: list[str], citation: QuoteHeader) -> str:
    """Return the cited mail's text. If it is set as a quote, the rest is the colleague's."""
    below = lines[next_filled(lines, citation.end) :]
    if below and below[0].startswith(">"):
        quote = takewhile(lambda line: line.startswith(">") or not line, below)
        below = [_QUOTE_MARK.sub("", line) for line in quote]
    return dedent("\n".join(below))


def _without_signature_of(message: Part, text: str) -> str:
    """Remove the forwarder's signature, which Gmail puts below the forwarded mail."""
    words, delimiter, signature = text.rpartition("\n--\n")
    marks = [mark for one in headers.parties(message, "from") for mark in (one.name, one.address)]
    return words if delimiter and any(mark in signature for mark in marks if mark) else text


def _attached(message: Part, unknown: MailContent) -> MailContent | None:
    match [part for part in message.leaves() if part.get_content_type() == "message/rfc822"]:
        case []:
            return None
        case [part] if part.children and "from" in part.children[0]:
            inner = part.children[0]
            thread = headers.thread(*headers.references(inner), headers.message_id(inner))
            return replace(content_of(inner), thread=thread)
        case _:
            return unknown
