"""Reads draftd.toml, and explains what is wrong with it."""

import difflib
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from draftd.daemon.config.schema import Config, tables
from draftd.errors import SetupError

MAX_CONFIG_BYTES = 256 * 1024
_REMEDIES = {
    "zoneinfo_str": 'give a name such as "Europe/Berlin"',
    "tuple_type": 'give a list of one or more, such as ["a", "b"]',
    "too_short": 'give a list of one or more, such as ["a", "b"]',
    "string_too_short": "it may not be empty",
    "dict_type": 'give a table, such as {name = "value"}',
    "string_pattern_mismatch": "use up to 40 letters, digits, - and _",
    "path_type": "give a path, in quotes",
}


def load_config(path: Path) -> Config:
    text = read_text(path, remedy="make one with `draftd init`, or name yours with --config")
    return parse_config(text, path)


def parse_config(text: str, path: Path) -> Config:
    try:
        return Config.model_validate(
            tomllib.loads(text), context={"folder": path.absolute().parent}
        )
    except ValidationError as error:
        # A misspelt key also makes the right one missing, so unknown keys are named first.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        # No cause is chained: pydantic's own message shows the value, which may be a secret.
        raise _setup_error(path, fault) from None
    except (ValueError, RecursionError) as error:  # an endless number is no TOMLDecodeError
        raise SetupError(
            f"{path} is not valid TOML ({error})",
            remedy='write each setting once, as key = "text", in straight quotes',
        ) from None


def read_text(path: Path, *, remedy: str) -> str:
    """Read a small file that the owner wrote."""
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise SetupError(f"{path} is larger than {MAX_CONFIG_BYTES // 1024} KiB", remedy=remedy)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SetupError(f"{path} cannot be read ({error.strerror})", remedy=remedy) from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text", remedy="save it again as UTF-8") from None


def _setup_error(path: Path, fault: ErrorDetails) -> SetupError:
    key = ".".join(part for part in fault["loc"] if isinstance(part, str))
    match fault["type"]:
        case "extra_forbidden":
            return SetupError(f"{path} has an unknown key, {key}", remedy=_remedy_for_unknown(key))
        case "missing":
            return SetupError(f"{path} lacks {key}", remedy="add it")
        case "model_type":
            remedy = f"write it as a table, under [{key}]"
        case _:
            remedy = remedy_for(fault)
    return SetupError(f"In {path}, {key or 'a setting'} is wrong", remedy=remedy)


def remedy_for(fault: ErrorDetails) -> str:
    said = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return _REMEDIES.get(fault["type"], said)


def _remedy_for_unknown(key: str) -> str:
    name = key.rpartition(".")[2].lower()
    if "token" in name:
        return "put it in a .env file beside the config, and name it in headers or env"
    if "password" in name or "key" in name:
        return "put DRAFTD_IMAP_PASSWORD and ANTHROPIC_API_KEY in a .env file beside it instead"
    known = [*Config.model_fields, *(f"{table}.{key}" for table, keys in tables() for key in keys)]
    misplaced = [each for each in known if each.rpartition(".")[2] == name]
    guesses = misplaced or difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.8)
    return f"you may mean {guesses[0]}" if guesses else "remove it"
