import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from diskel.errors import InputError
from diskel.io import pages
from diskel.io.pages import pixels_of, read_pages
from diskel.io.pictures import read_picture, read_rgb

PHOTO = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
GREY = PHOTO[..., 0]


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


FORMS = {
    "floats to 1": lambda pixels: pixels / 255,
    "floats to 255": lambda pixels: pixels.astype("f4"),
    "wide integers": lambda pixels: pixels.astype(int),
    "12 bits": lambda pixels: np.rint(pixels * (4095 / 255)).astype("u2"),
    "16 bits": lambda pixels: pixels * np.uint16(257),
    "image": Image.fromarray,
    "png": lambda pixels: io.BytesIO(saved(Image.fromarray(pixels), "PNG")),
    "16-bit png": lambda pixels: imagecodecs.png_encode(pixels * np.uint16(257)),
    "12 bits in a png": lambda pixels: imagecodecs.png_encode(np.rint(pixels * (4095 / 255)).astype("u2")),
    "tga": lambda pixels: saved(Image.fromarray(pixels), "TGA"),
    "lzw": lambda pixels: saved(Image.fromarray(pixels), "TIFF", compression="tiff_lzw"),
    "big-endian floats": lambda pixels: tiff(
        pixels / 255, byteorder=">", photometric=pixels.ndim - 1, compression="zlib"
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pixels", [PHOTO, GREY], ids=["colour", "grey"])
def test_every_form_gives_the_same_bytes(form, pixels):
    expected = np.broadcast_to(np.atleast_3d(pixels), PHOTO.shape)
    np.testing.assert_array_equal(read_rgb(FORMS[form](pixels)), expected)
    np.testing.assert_array_equal(read_picture(FORMS[form](pixels)), expected)


@pytest.mark.parametrize("metadata", [None, {}])
def test_a_tiff_with_a_plane_for_each_colour(metadata):
    planar = tiff(np.moveaxis(PHOTO, 2, 0), photometric="rgb", planarconfig="separate", metadata=metadata)
    np.testing.assert_array_equal(read_rgb(planar), PHOTO)


@pytest.mark.parametrize("mode", ["1", "P", "CMYK", "LA", "RGBA"])
def test_tiffs_have_the_colours_that_pillow_gives_them(mode):
    image = Image.fromarray(PHOTO).convert(mode)
    np.testing.assert_array_equal(read_rgb(saved(image, "TIFF")), image.convert("RGB"))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(kind, orientation):
    image = Image.fromarray(PHOTO)
    image.getexif()[0x0112] = orientation
    np.testing.assert_array_equal(read_rgb(saved(image, kind, exif=image.getexif())), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("options", [{"imagej": True, "truncate": True}, {"imagej": True}, {"metadata": None}])
def test_every_page_of_a_stack(options):
    stack = np.arange(5 * 6 * 8, dtype="u2").reshape(5, 6, 8)
    found = [*read_pages(io.BytesIO(tiff(stack, byteorder=">", **options)))]
    assert [page.number for page in found] == [*range(5)]
    np.testing.assert_array_equal([page.content for page in found], stack)


def test_a_large_picture_is_copied_in_bands(monkeypatch):
    monkeypatch.setattr(pages, "_BAND_PIXELS", 32)
    np.testing.assert_array_equal(pixels_of(Image.fromarray(PHOTO)), PHOTO)


def test_pillows_own_limit_is_neither_applied_nor_changed(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 4)
    assert read_picture(saved(Image.fromarray(PHOTO), "JPEG")).size == (8, 6)
    assert Image.MAX_IMAGE_PIXELS == 4


@pytest.mark.parametrize(
    ("name", "start", "called"),
    [
        ("a.mp4", b"\0\0\0\x20ftypisom", "a video"),
        ("a.jpg", b"\0\0\0\x20ftypqt  ", "a video"),
        ("a.jpg", b"\0\0\0\x18ftypheic", "a HEIC photo"),
        ("a.pdf", b"%PDF-1.7", "a PDF"),
        ("a", b"\0" * 128 + b"DICM", "a DICOM image"),
        ("a.nii.gz", b"\x1f\x8b", "a NIfTI"),
    ],
)
def test_other_formats_are_named(tmp_path, name, start, called):
    (tmp_path / name).write_bytes(start + bytes(600))
    with pytest.raises(InputError, match=f"{name}: this is {called}"):
        read_picture(tmp_path / name)


@pytest.mark.parametrize(
    ("source", "cause"),
    [(np.full((4, 4), np.nan), "NaN"), (GREY / 127.5 - 1, "scale them"), (np.zeros((3, 9, 9)), "channels last")],
)
def test_what_has_no_plain_meaning_is_refused(source, cause):
    with pytest.raises(InputError, match=f"the frame: .*{cause}"):
        read_rgb(source, "the frame")
