"""Reads the files that the config allows to be attached. A caller only ever gives their names."""

import time
from collections.abc import Mapping, Sequence
from mimetypes import guess_extension
from pathlib import Path
from urllib.parse import unquote, urlsplit

from draftd.daemon.core.request import Attachment
from draftd.errors import DraftdError
from draftd.printable import one_line
from draftd.providers.network import http_client_options, require_secure_url

MAX_BYTES = 10_000_000  # for all of one draft's together
_SECONDS = 30
_MAX_REDIRECTS = 5


def attachments_named(names: Sequence[str], allowed: Mapping[str, str]) -> tuple[Attachment, ...]:
    if any(name not in allowed for name in names):
        raise DraftdError(
            "Only what is named in the config's [attachments] can be attached",
            remedy=f"choose from: {', '.join(allowed) or 'nothing, since it names none'}",
        )
    found = tuple(_read(name, allowed[name]) for name in dict.fromkeys(names))
    if sum(len(each.content) for each in found) > MAX_BYTES:
        raise DraftdError(f"The attachments are over {MAX_BYTES // 10**6} MB", remedy="attach less")
    return found


def _read(name: str, place: str) -> Attachment:
    try:
        if "://" in place:
            filename, content = _download(name, place)
        else:
            with Path(place).open("rb") as file:
                filename, content = Path(place).name, file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise DraftdError(
            f"The attachment {name} cannot be read ({cause})", remedy="correct it in [attachments]"
        ) from None
    return Attachment(name, one_line(filename), content)


def _download(name: str, url: str) -> tuple[str, bytes]:
    import httpx2

    filename, deadline = Path(unquote(urlsplit(url).path)).name, time.monotonic() + _SECONDS
    try:
        for _ in range(_MAX_REDIRECTS):
            with httpx2.stream(
                "GET", url, timeout=_SECONDS, **http_client_options(url)
            ) as response:
                if response.next_request:
                    require_secure_url((url := str(response.next_request.url)).partition("?")[0])
                    continue
                if response.status_code != 200:
                    raise ValueError(f"it answers {response.status_code}")
                kind = response.headers.get("content-type", "").partition(";")[0]
                # A link that needs a sign-in, or has lapsed, gives a page in the file's place.
                if kind == "text/html" and not filename.endswith((".html", ".htm")):
                    raise ValueError("it gives a web page, and not the file")
                content = bytearray()
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        break
                    if time.monotonic() > deadline:
                        raise ValueError("it is too slow")
                named = filename if "." in filename else name + (guess_extension(kind) or "")
                return named, bytes(content)
    except httpx2.HTTPError:
        raise ValueError("it cannot be reached") from None
    raise ValueError("it redirects without end")
