"""Pictures and PDFs, as a model is shown them."""

import base64
import io
import os

import pytest
from PIL import Image

from draftd.providers.engines.media import Media, Unreadable, as_picture
from draftd.providers.engines.strips import strips_of


def saved(picture, kind="PNG", **options):
    picture.save(output := io.BytesIO(), kind, **options)
    return output.getvalue()


def shown(content):
    return Image.open(io.BytesIO(as_picture(content).content))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L"])
def test_the_strips_of_a_png_make_up_the_very_picture(mode):
    bands = [Image.effect_noise((900, 700), 9), Image.radial_gradient("L").resize((900, 700))]
    content = saved(picture := Image.merge("RGBA", bands * 2).convert(mode))
    strips = list(strips_of(Image.open(io.BytesIO(content)), content))
    assert len(strips) > 1
    assert b"".join(each.tobytes() for each in strips) == picture.tobytes()


def test_a_png_that_ends_too_soon_or_is_garbled_is_broken():
    content = saved(Image.effect_noise((900, 700), 9).convert("RGB"))
    for broken in (content[: len(content) // 2], content[:50] + bytes(len(content))):
        with pytest.raises(Unreadable, match="broken"):
            as_picture(broken)


def test_what_is_transparent_becomes_white():
    picture = shown(saved(Image.new("RGBA", (2880, 1800))))
    assert (picture.size, picture.convert("L").getextrema()) == ((2000, 1250), (255, 255))


def test_a_photo_of_48_megapixels_is_shown_upright_and_without_its_metadata():
    (exif := Image.Exif())[0x0112] = 6
    picture = shown(saved(Image.new("L", (8064, 6048)), "JPEG", exif=exif))
    assert (picture.size, dict(picture.getexif())) == ((1500, 2000), {})


@pytest.mark.parametrize("size", [1, 2, 3, 100_000])
def test_a_file_is_encoded_the_same_in_pieces(size):
    media = Media("application/pdf", os.urandom(size))
    encoded = b"".join(media.encoded_pieces())
    assert (encoded, media.encoded_bytes) == (base64.b64encode(media.content), len(encoded))
