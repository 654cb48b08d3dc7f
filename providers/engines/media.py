"""Makes a picture or a PDF fit to be shown to a model. Each library loads only when needed."""

import base64
import io
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from draftd.providers.evidence.docs.limits import resource_limits

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 10
_MAX_PIXELS = 16_000_000  # a 5K screen has 14.7 million
_LONGEST_SIDE = 2_000  # Claude scales a larger picture down itself
_ICON_SIDE = 128
_LINE_HEIGHT = 10  # no words fit into less
_MAX_DOCUMENT_BYTES = 12 * 1024 * 1024
_PIECE_BYTES = 3 * 16 * 1024  # a multiple of three needs no padding in base64
_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class Unreadable(Exception):
    """A file cannot be read. The message says why, and holds nothing of the file."""


@dataclass(frozen=True)
class Media:
    media_type: Literal["image/jpeg", "application/pdf"]
    content: bytes = field(repr=False)
    is_cut: bool = False

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.content).decode()

    @property
    def encoded_bytes(self) -> int:
        return (len(self.content) + 2) // 3 * 4

    def encoded_pieces(self) -> Iterator[bytes]:
        for start in range(0, len(self.content), _PIECE_BYTES):
            yield base64.b64encode(self.content[start : start + _PIECE_BYTES])


def as_picture(content: bytes) -> Media | None:
    """Return a picture scaled down and without its metadata, or None if it is a mere icon."""
    from PIL import Image, ImageOps

    try:
        # Closed, since leaving the picture's own `with` would keep its pixels.
        with closing(Image.open(io.BytesIO(content), formats=_PICTURE_FORMATS)) as opened:
            if max(opened.size) <= _ICON_SIDE or min(opened.size) < _LINE_HEIGHT:
                return None
            # A JPEG then decodes smaller.
            opened.draft("RGB", (_LONGEST_SIDE // 2, _LONGEST_SIDE // 2))
            if opened.width * opened.height > _MAX_PIXELS:
                raise Unreadable("it has too many pixels")
            picture = _scaled_on_white(opened, content)
            picture.info["exif"] = opened.info.get("exif", b"")
        ImageOps.exif_transpose(picture, in_place=True)
    except (OSError, ValueError, SyntaxError, zlib.error, Image.DecompressionBombError):
        raise Unreadable("it is broken, or no PNG, JPEG, GIF or WebP picture") from None
    picture.save(output := io.BytesIO(), "JPEG", quality=90)
    return Media("image/jpeg", output.getvalue())


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _scaled_on_white(opened: "Image", content: bytes) -> "Image":
    from PIL import Image

    from draftd.providers.engines.strips import strips_of

    picture = Image.new("RGB", _fitted(opened.size, _LONGEST_SIDE), "white")
    rows = top = 0
    for strip in strips_of(opened, content):
        rows += strip.height
        if (bottom := round(rows * picture.height / opened.height)) > top:
            scaled = strip.convert("RGBA").resize((picture.width, bottom - top))
            picture.paste(scaled, (0, top), mask=scaled)
        top = bottom
    return picture


def picture_of(text: str) -> Media:
    """Return a picture of some words, with which to try a model out."""
    from PIL import Image, ImageDraw

    picture, output = Image.new("RGB", (500, 120), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((20, 45), text, fill="black", font_size=22)
    picture.save(output, "JPEG")
    return Media("image/jpeg", output.getvalue())


def as_document(content: bytes) -> Media:
    """Return a PDF's first pages."""
    from pypdf import PdfReader, PdfWriter

    try:
        with resource_limits(), io.BytesIO(content) as stream, PdfReader(stream) as reader:
            # Many an invoice is encrypted only against changes, and opens without a password.
            if reader.is_encrypted and not reader.decrypt(""):
                raise Unreadable("it needs a password")
            if not (is_cut := len(reader.pages) > MAX_PAGES) and not reader.is_encrypted:
                return Media("application/pdf", content)
            writer, output = PdfWriter(), io.BytesIO()
            for page in reader.pages[:MAX_PAGES]:
                writer.add_page(page)
            writer.write(output)
            if output.tell() > _MAX_DOCUMENT_BYTES:
                raise Unreadable("it is too large")
            return Media("application/pdf", output.getvalue(), is_cut)
    except Unreadable:
        raise
    except Exception:  # pypdf raises errors of every kind on a broken file
        raise Unreadable("it is a broken PDF, or takes too long to read") from None
