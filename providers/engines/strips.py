"""Cuts a picture into strips. Decoded whole, a screenshot of a 5K screen takes 56 MiB."""

import struct
import zlib
from collections.abc import Iterator

from PIL import Image

_STRIP_PIXELS = 200_000
_SLICE_BYTES = 64 * 1024
_SIGNATURE_BYTES = 8
_DEPTH_AT = 24


def strips_of(picture: Image.Image, content: bytes) -> Iterator[Image.Image]:
    """Yield an opened picture from top to bottom. `content` is its file."""
    rows = max(1, _STRIP_PIXELS // picture.width)
    heights = [min(rows, picture.height - top) for top in range(0, picture.height, rows)]
    if _is_plain_png(picture, content):
        yield from _decoded_in_turn(picture, content, heights)
        return
    for number, height in enumerate(heights):
        yield picture.crop((0, number * rows, picture.width, number * rows + height))


def _is_plain_png(picture: Image.Image, content: bytes) -> bool:
    """Tell whether it is a PNG as screenshots are: in true colour of 8 bits, and not interlaced."""
    is_true_colour = picture.format == "PNG" and picture.mode in ("RGB", "RGBA")
    is_special = not picture.info.keys().isdisjoint({"interlace", "transparency"})
    return is_true_colour and content[_DEPTH_AT] == 8 and not is_special


def _decoded_in_turn(png: Image.Image, content: bytes, heights: list[int]) -> Iterator[Image.Image]:
    """Decode a PNG strip by strip, which Pillow does not offer.

    A row is stored as its difference from the row above (PNG, section 9). So Pillow's decoder is
    given each strip below the last row of the one before, and that row with the filter None.
    """
    above = bytes(png.width * len(png.mode))
    inflater, slices = zlib.decompressobj(), _image_data(content)
    for height in heights:
        rows, size = bytearray(b"\0" + above), (1 + len(above)) * (1 + height)
        while len(rows) < size:
            data = inflater.unconsumed_tail or next(slices, b"")
            rows += (inflated := inflater.decompress(data, size - len(rows)))
            if len(rows) < size and (inflater.eof or not (data or inflated)):
                raise ValueError("the picture ends too soon")
        stored = zlib.compress(rows, level=0)
        strip = Image.frombytes(png.mode, (png.width, 1 + height), stored, "zip", png.mode)
        above = strip.crop((0, height, png.width, 1 + height)).tobytes()
        yield strip.crop((0, 1, png.width, 1 + height))


def _image_data(content: bytes) -> Iterator[memoryview]:
    """Yield the content of the IDAT chunks, in slices."""
    position = _SIGNATURE_BYTES
    while position + 8 < len(content):
        length, kind = struct.unpack_from(">I4s", content, position)
        data = memoryview(content)[position + 8 : position + 8 + length]
        if kind == b"IDAT":
            yield from (data[at : at + _SLICE_BYTES] for at in range(0, len(data), _SLICE_BYTES))
        position += length + 12  # with the chunk's length, type and checksum
