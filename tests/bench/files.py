"""Mail with the large files that customers really send."""

import io
import random

from PIL import Image, ImageDraw

from tests.support.mails import compose


def _noise(size):
    return Image.frombytes("RGB", size, random.Random(0).randbytes(3 * size[0] * size[1]))


def screenshot(size=(5120, 2880)):
    """Return a PNG of 2 MB, of a 5K screen with lines of text and a photo."""
    screen = Image.new("RGBA", size, "white")
    for top in range(0, size[1], 60):
        ImageDraw.Draw(screen).text(
            (40, top), f"Row {top} of the rota. " * 9, "black", font_size=28
        )
    screen.paste(_noise((800, 600)), (size[0] - 800, 0))
    screen.save(output := io.BytesIO(), "PNG")
    return output.getvalue()


def scan():
    """Return a PDF of 5 MB, with four scanned pages."""
    page = _noise((1240, 1700))
    page.save(output := io.BytesIO(), "PDF", save_all=True, append_images=[page] * 3)
    return output.getvalue()


def mails_with_files(count):
    picture, document, mails = screenshot(), scan(), []
    for number in range(count):
        message = compose(From=f"Noor <c{number}@shop.example>")
        message.add_attachment(picture, "image", "png", filename="screen.png")
        message.add_attachment(document, "application", "pdf", filename="scan.pdf")
        mails.append(message.as_bytes())
    return mails
