"""Makes a picture or a PDF fit to be shown to a model. Each library loads only when needed."""

import base64
import io
from dataclasses import dataclass, field
from typing import Literal

MAX_PAGES = 10
_MAX_PIXELS = 16_000_000  # a 5K screen has 14.7 million, and each takes four bytes of memory
_LONGEST_SIDE = 2_000  # Claude scales a larger picture down itself
_SMALLEST_AREA = 100 * 100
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


def as_picture(content: bytes) -> Media | None:
    """Return a picture scaled down and without its metadata, or None if it is a mere icon."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=_PICTURE_FORMATS) as opened:
            if opened.width * opened.height < _SMALLEST_AREA:
                return None
            opened.draft(
                "RGB", (_LONGEST_SIDE // 2, _LONGEST_SIDE // 2)
            )  # a JPEG then decodes smaller
            if opened.width * opened.height > _MAX_PIXELS:
                raise Unreadable("it has too many pixels")
            opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Unreadable("it is broken, or no PNG, JPEG, GIF or WebP picture") from None
    on_white, output = Image.new("RGB", picture.size, "white"), io.BytesIO()
    on_white.paste(picture, mask=picture)
    on_white.save(output, "JPEG", quality=90)
    return Media("image/jpeg", output.getvalue())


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
        reader, writer, output = PdfReader(io.BytesIO(content)), PdfWriter(), io.BytesIO()
        # Many an invoice is encrypted only against changes, and opens without a password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise Unreadable("it needs a password")
        for page in reader.pages[:MAX_PAGES]:
            writer.add_page(page)
        writer.write(output)
        return Media("application/pdf", output.getvalue(), is_cut=len(reader.pages) > MAX_PAGES)
    except Unreadable:
        raise
    except Exception:  # pypdf raises errors of every kind on a broken file
        raise Unreadable("it is a broken PDF") from None
