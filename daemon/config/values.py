"""The config's base table and value types. Each type's error says what to give instead."""

import os
import re
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from draftd.providers.network import require_secure_url

SECRET_REFERENCE = re.compile(r"\$\{(\w+)\}")


def setting(
    meaning: str, default: Any = ..., *, example: Any = None, kinds: str = "", **rules: Any
) -> Any:
    """Declare a setting. `kinds` names the mailbox kinds that use it, unless all do."""
    examples = None if example is None else [example]
    extra: dict[str, Any] = {"kinds": kinds}
    return Field(default, description=meaning, examples=examples, json_schema_extra=extra, **rules)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's raises on an unknown user)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _address(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9.!#$%&'*+/=?^_`{|}~-]+@[\w-]+(\.[\w-]+)*", value):
        raise ValueError('give one bare address, such as "sam@acme.example"')
    local, domain = value.split("@")
    return f"{local}@{domain.encode('idna').decode()}"


def _pattern(value: str) -> str:
    if not re.fullmatch(r"[^@\s<>,;]+@[^@\s<>,;]+", value):
        raise ValueError('give one address, or a pattern such as "*@bank.example"')
    return value


def _host(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", value):
        raise ValueError('give the name alone, such as "imap.fastmail.com"')
    return value


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+\S*", value):
        raise ValueError("give an address that starts with https://")
    return value


def _year_first(value: object) -> object:
    """Accept only a date with its year first: 01/02 could be either month.

    pydantic itself would read a bare number as seconds.
    """
    found = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(value).strip())
    if value is not None and not found:
        raise ValueError("give the year first, as in 2027-01-31")
    return found and f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}"


def _time_of_day(value: object) -> object:
    """Parse a time or "off". pydantic itself would read a bare number as seconds."""
    typed = re.sub(r"[\s.]+(?=[ap]\.?m)|(?<=[apm])\.", "", str(value).strip().lower())
    if typed in ("off", "false", "none"):
        return None
    for form in ("%H:%M", "%H:%M:%S", "%H.%M", "%I:%M%p", "%I%p"):
        with suppress(ValueError):
            return datetime.strptime(typed, form).time()  # noqa: DTZ007 (the owner's zone)
    raise ValueError('give a time such as "06:00", or "off"')


def _hours(value: object) -> object:
    """Normalise hours to "HH:MM-HH:MM". The end may be before the start, across midnight."""
    found = re.fullmatch(
        r"(\d\d?)(?:[:.](\d\d))? *(?:[-–—]|to) *(\d\d?)(?:[:.](\d\d))?", str(value).strip()
    )
    start, end = (f"{found[n]:0>2}:{found[n + 1] or '00'}" if found else "" for n in (1, 3))
    if start == end or not all(
        re.fullmatch(r"(?:[01]\d|2[0-3]):[0-5]\d|24:00", t) for t in (start, end)
    ):
        raise ValueError('give hours such as "08:00-22:00", or "00:00-24:00" for always')
    return f"{start}-{end}"


def is_within(hours: str, moment: datetime) -> bool:
    """Tell whether a moment's time on the wall clock is within these `Hours`."""
    (start, end), at = hours.split("-"), f"{moment:%H:%M}"
    return start <= at < end if start < end else not end <= at < start


def as_https(url: str) -> str:
    """Return a calendar's address with the scheme by which it is fetched."""
    return re.sub(r"(?i)^webcals?://", "https://", url)


def _calendar_place(value: str, info: ValidationInfo) -> str:
    return value if SECRET_REFERENCE.fullmatch(value) else _file_or_url(as_https(value), info)


def _file_or_url(value: str, info: ValidationInfo) -> str:
    return server_url(value) if "://" in value else str(_beside_config(Path(value), info))


def server_url(url: str) -> str:
    """Validate a URL, which may have a query. A secret is checked once it is filled in."""
    if re.fullmatch(r"\$?\w+", url):
        raise ValueError("give an https:// address, or a secret's name as ${NAME}")
    if not SECRET_REFERENCE.fullmatch(url):
        require_secure_url(re.sub(r"\?\S*$", "", url))
    return url


Lowered = BeforeValidator(_lower)
OneOrMore = BeforeValidator(_as_list)
YearFirst = BeforeValidator(_year_first)
Address = Annotated[str, Lowered, AfterValidator(_address)]
Patterns = Annotated[tuple[Annotated[str, Lowered, AfterValidator(_pattern)], ...], OneOrMore]
Host = Annotated[str, Lowered, AfterValidator(_host)]
Port = Annotated[int, Field(ge=1, le=65535)]
LocalPath = Annotated[Path, AfterValidator(_beside_config)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
ConfidentialUrl = Annotated[str, AfterValidator(require_secure_url)]
ServerUrl = Annotated[str, AfterValidator(server_url)]
Hours = Annotated[str, BeforeValidator(_hours)]
FileOrUrl = Annotated[str, Field(min_length=1), AfterValidator(_file_or_url)]
CalendarPlace = Annotated[str, Field(min_length=1), AfterValidator(_calendar_place)]
TimeOfDay = Annotated[time | None, BeforeValidator(_time_of_day)]
Line = Annotated[str, Field(min_length=1), AfterValidator(lambda text: " ".join(text.split()))]
