"""Fetches the owner's calendars. An address is a secret, so no message names one."""

from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path
from typing import Any

from draftd.errors import Outage
from draftd.providers.days import Span
from draftd.providers.evidence.docs.limits import resource_limits
from draftd.providers.network import http_client_options, require_secure_url

MAX_BYTES = 20 * 1024 * 1024
_SECONDS = 20
_MAX_REDIRECTS = 5


class Calendars:
    """The owner's calendars, as files or web addresses. Each is fetched once."""

    def __init__(self, places: Sequence[str], zone: tzinfo) -> None:
        self._places = places
        self._zone = zone
        self._busy: dict[Span, list[Span] | Outage] = {}

    def busy(self, within: Span) -> list[Span]:
        """Return when the owner is busy. Raise an `Outage` unless every calendar can be read."""
        if within not in self._busy:
            try:
                self._busy[within] = [
                    s for n in range(len(self._places)) for s in self._read(n, within)
                ]
            except Outage as outage:
                self._busy[within] = outage
        if isinstance(found := self._busy[within], Outage):
            raise found
        return found

    def _read(self, index: int, within: Span) -> list[Span]:
        import httpx2

        from draftd.providers.busy_times import UnclearEvent, busy_times

        place = self._places[index]
        try:
            content = _download(place) if "://" in place else _read_file(Path(place))
            if len(content) <= MAX_BYTES:
                with resource_limits():
                    return busy_times(content.decode("utf-8-sig", "replace"), within, self._zone)
            why = f"has more than {MAX_BYTES // 2**20} MiB"
        except httpx2.HTTPStatusError as error:
            why = f"answers {error.response.status_code}"
        except (httpx2.HTTPError, OSError):
            why = "cannot be fetched"
        except UnclearEvent as event:
            why = str(event)
        except (ValueError, TypeError, LookupError, OverflowError):
            why = "is no iCalendar file that can be read whole"
        which = "The calendar" if len(self._places) == 1 else f"Calendar {index + 1}"
        raise Outage(f"{which} {why}", remedy="no time is offered until owner.calendar is right")


def _read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _download(url: str) -> bytes:
    import httpx2

    def refuse_plain_http(request: httpx2.Request) -> None:
        require_secure_url(str(request.url).partition("?")[0])

    options: dict[str, Any] = http_client_options(url) | {
        "follow_redirects": True,
        "max_redirects": _MAX_REDIRECTS,
    }
    client = httpx2.Client(
        timeout=_SECONDS, event_hooks={"request": [refuse_plain_http]}, **options
    )
    with client, client.stream("GET", url) as response:
        content = bytearray()
        for chunk in response.raise_for_status().iter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                break
        return bytes(content)
