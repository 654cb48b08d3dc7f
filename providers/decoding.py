"""Turns bytes into text, for mail, docs and imported files alike. Nothing is guessed statistically.

Beautiful Soup does the work. This module only tells it which codecs a charset's name stands for.
"""

import codecs
import logging
import re
from typing import Any

import endec
import webencodings  # type: ignore[import-untyped]
from bs4 import UnicodeDammit, dammit

# It guesses once charset-normalizer is installed, as it is for Google's libraries, and then reads
# "It was ~~$19~~ $9." as Chinese.
dammit.chardet_module = None
# It warns of each text in which it replaces a byte, which in mail is no news.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

_MIXED_UTF8 = "utf_8_with_windows_1252"
_WINDOWS_JIS = "iso_2022_jp_as_browsers_read_it"
_REDUNDANT_ESCAPE = re.compile(rb"\x1b[($][@BIJ](?=\x1b)")
_CODECS_FOR = {
    "utf-8": [_MIXED_UTF8],
    "us-ascii": [_MIXED_UTF8],
    # Browsers take Latin-1 for this too, and many a UTF-8 mail is labelled so.
    "windows-1252": ["utf-8", "cp1252", _MIXED_UTF8],
    "iso-2022-jp": [_WINDOWS_JIS, "utf-8"],
}


def decode(data: bytes, charset: str | None = None, *, is_html: bool = False) -> str:
    """Return the text, also if the charset is missing, unknown or wrong, or a byte is bad."""
    label = charset or dammit.EncodingDetector.find_declared_encoding(data, is_html) or "utf-8"
    decoded = UnicodeDammit(
        data,
        user_encodings=_codecs_for(label.lower()),
        # Windows-1252 accepts nearly any bytes, so one bad byte would garble a whole Japanese
        # text. Punycode takes quadratic time.
        exclude_encodings=["windows-1252", "punycode"],
    )
    return decoded.unicode_markup if data and decoded.unicode_markup else ""


def _codecs_for(label: str) -> list[str]:
    in_browsers = webencodings.lookup(label)
    if in_browsers is None or in_browsers.name == "replacement":  # Python may still know it
        return [label, _MIXED_UTF8]
    special = _CODECS_FOR.get(label) or _CODECS_FOR.get(in_browsers.name)
    # A charset of one byte a sign takes any bytes, while other text is hardly ever valid UTF-8.
    order = -1 if in_browsers.name.startswith(("iso-8859", "windows-125", "koi8", "mac")) else 1
    return special or [in_browsers.codec_info.name, "utf-8"][::order]


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def _mixed_utf8(data: Any, errors: str = "strict") -> tuple[str, int]:
    """Decode UTF-8 with stray Windows-1252 bytes. bs4's `detwingle` misses accented letters."""
    return codecs.utf_8_decode(data, _MIXED_UTF8, True)


def _windows_jis(data: Any, errors: Any = "strict") -> tuple[str, int]:
    """Decode ISO-2022-JP with the signs that Windows adds, such as ㈱ and ①, which Python lacks."""
    # Browsers refuse two escapes in a row, which mail apps write. Any escape bears out the label.
    tidy = _REDUNDANT_ESCAPE.sub(b"", bytes(data))
    return endec.decode(tidy, "iso-2022-jp", "replace" if b"\x1b" in tidy else errors), len(data)


codecs.register_error(_MIXED_UTF8, _as_windows_1252)
codecs.register(
    {
        _MIXED_UTF8: codecs.CodecInfo(codecs.utf_8_encode, _mixed_utf8),
        _WINDOWS_JIS: codecs.CodecInfo(codecs.ascii_encode, _windows_jis),
    }.get
)
