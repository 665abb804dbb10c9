import struct
import zlib

import numpy as np
import pytest
import shapely
import skimage.data
from PIL import Image, ImageFilter
from scipy import ndimage

from diskel import read_shape, read_shapes
from diskel.errors import InputError, LimitError
from diskel.io import pages
from diskel.samples import figure

CAT = figure("cat", size=128).shape.mask


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def paint(mask, shape, ground, kind="u1"):
    return Image.fromarray(np.where(mask[..., None] if np.ndim(shape) else mask, shape, ground).astype(kind))


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype("u1"))
    image.putpalette(np.ravel(colours).tolist())
    return image


def write_forms(mask, out):
    rng = np.random.default_rng(0)
    white, black = paint(mask, 255, 0), paint(mask, 0, 255)
    for name in ["white.png", "UPPER CASE né 手.PNG", "netpbm.pgm", "targa.tga"]:
        white.save(out / name)
    white.save(out / "lossless.webp", lossless=True)
    white.save(out / "lossy.webp")
    white.convert("1").save(out / "one-bit.bmp")
    white.convert("1").save(out / "fax.tif", compression="group4")
    blurred = white.filter(ImageFilter.GaussianBlur(0.7))
    blurred.save(out / "antialiased.png")
    blurred.convert("RGB").quantize(8).save(out / "antialiased.gif")
    Image.composite(paint(mask, (200, 0, 0), (200, 0, 0)), black.convert("RGB"), blurred).save(out / "red.jpg")
    black.save(out / "black.gif")
    black.save(out / "lossy.jpg", quality=60)
    black.convert("CMYK").save(out / "cmyk.jpg", quality=90)
    black.save(out / "really-a-jpeg.png", format="JPEG", quality=90)
    paint(mask, 1, 0).save(out / "zero-one.png")
    paint(mask, 60000, 1000, "u2").save(out / "sixteen-bit.png")
    paint(mask, 0.93, 0.04, "f4").save(out / "probability.tif")
    paint(mask, (200, 0, 0), (0, 102, 0)).save(out / "equal-brightness.png")
    paint(mask, (0, 0, 0, 255), (0, 0, 0, 0)).save(out / "alpha-only.png")
    paint(mask, (0, 0, 0, 255), (255, 255, 255, 255)).save(out / "opaque-alpha.png")
    Image.fromarray(np.dstack([rng.integers(0, 256, (*mask.shape, 3), "u1"), blurred])).save(out / "cut-out.png")
    with_palette(mask, [0, 0, 0, 128, 0, 0]).save(out / "palette.png")
    with_palette(mask, [255] * 6).save(out / "palette-transparent.png", transparency=0)
    exif = Image.Exif()
    exif[0x0112] = 6
    for name in ["exif-turned.jpg", "exif-turned.png", "exif-turned.tif"]:
        white.rotate(90, expand=True).save(out / name, exif=exif)
    scan = np.where(mask, 70, 215) + rng.normal(0, 8, mask.shape) + np.linspace(-20, 20, mask.shape[1])
    Image.fromarray(scan.clip(0, 255).astype("u1")).save(out / "scan.png")
    tinted = scan[..., None] + rng.normal((10, 0, -25), 4, (*mask.shape, 3))
    Image.fromarray(tinted.clip(0, 255).astype("u1")).save(out / "colour-scan.png")
    edge = ndimage.binary_dilation(mask, iterations=2) ^ ndimage.binary_erosion(mask, iterations=2)
    Image.fromarray(mask ^ ((rng.random(mask.shape) < 0.01) & ~edge)).save(out / "specks-and-pinholes.png")
    np.save(out / "array.npy", mask)
    np.save(out / "logits.npy", np.where(mask, 6, -9) + rng.normal(0, 1, mask.shape))
    np.savetxt(out / "matrix.csv", mask, "%d", ",")


@pytest.mark.parametrize("kind", ["cat", "hand", "scissors"])
def test_saved_forms(kind, tmp_path):
    mask = figure(kind).shape.mask
    write_forms(mask, tmp_path)
    overlaps = {path.name: overlap(read_shape(path).mask, mask) for path in tmp_path.iterdir()}
    assert {name: value for name, value in overlaps.items() if value < 0.97} == {}


class Tensor:
    """Like PyTorch's, which refuses to become an array while it carries a gradient."""

    def __init__(self, values):
        self.values = values

    def detach(self):
        return self

    def cpu(self):
        return self.values


@pytest.mark.parametrize(
    "source",
    [
        CAT[None],
        CAT[..., None],
        CAT[None, None].astype("f2"),
        np.stack([CAT] * 3).astype(float),
        np.dstack([CAT] * 3) * np.uint8(255),
        np.asfortranarray(CAT),
        CAT.astype(">i4"),
        CAT.tolist(),
        Tensor(CAT[None].astype("f4")),
        Image.fromarray(CAT),
        np.asarray(Image.fromarray(CAT)),
    ],
)
def test_forms_in_memory(source):
    np.testing.assert_array_equal(read_shape(source).mask, CAT)


def test_an_upload_is_read_and_left_open(tmp_path):
    Image.fromarray(CAT).save(tmp_path / "cat.png")
    with (tmp_path / "cat.png").open("rb") as file:
        np.testing.assert_array_equal(read_shape(file).mask, CAT)
        file.seek(0)
        np.testing.assert_array_equal(read_shape(file.read()).mask, CAT)


def test_shades_place_the_outline_within_a_pixel():
    y, x = np.indices((60, 60))
    grey = (127.5 + 60 * (20.3 - np.hypot(x - 30.2, y - 29.6))).clip(0, 255).round().astype("u1")
    for image in (grey, ~grey):
        points = shapely.get_coordinates(read_shape(image).polygon)
        np.testing.assert_allclose(np.hypot(*(points - (30.2, 29.6)).T), 20.3, atol=0.06)


@pytest.mark.parametrize("side", [8, 30])
def test_a_small_shape_on_a_wide_noisy_ground(side):
    scan = np.random.default_rng(0).normal(200, 8, (700, 700))
    scan[300 : 300 + side, 300 : 300 + side] -= 140
    assert read_shape(scan).mask.sum() == side**2


def test_a_shaded_object_on_a_flat_backdrop_keeps_its_dim_parts():
    shading = np.linspace(0.2, 1, CAT.shape[1])[:, None] * (250, 170, 140)
    assert overlap(read_shape((CAT[..., None] * shading).astype("u1")).mask, CAT) > 0.99


@pytest.mark.parametrize("mode", ["L", "P", "RGB"])
def test_the_ground_can_be_named(mode):
    mask = np.ones((20, 20), bool)
    mask[:10, 5:15] = False
    image = paint(mask, 255, 0).convert(mode)
    np.testing.assert_array_equal(read_shape(image).mask, ~mask)
    np.testing.assert_array_equal(read_shape(image, ground="light").mask, ~mask)
    np.testing.assert_array_equal(read_shape(image, ground="dark").mask, mask)
    np.testing.assert_array_equal(read_shape(mask).mask, mask)
    with pytest.raises(InputError, match="ground must be"):
        read_shape(image, ground="white")


@pytest.mark.parametrize("photo", ["astronaut", "coffee", "camera"])
def test_photos_get_advice(photo):
    with pytest.raises(InputError, match=r"looks like a photo.*give its mask"):
        read_shape(getattr(skimage.data, photo)())


@pytest.fixture
def objects():
    labels = np.zeros((60, 80), int)
    labels[10:40, 10:30], labels[15:50, 30:45], labels[45:60, 60:80] = 1, 2, 3
    return labels


COLOURS = np.array([(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0)] + [(224, 224, 192)] * 252, "u1")


def with_void(labels):
    return np.where(ndimage.binary_dilation(labels, iterations=3) & (labels == 0), 255, labels)


@pytest.mark.parametrize(
    "form",
    [
        lambda labels: labels,
        lambda labels: labels.astype("f4"),
        lambda labels: labels * 10**12,
        lambda labels: Image.fromarray((labels * 1001).astype("u2")),
        lambda labels: Image.fromarray((labels * 85).astype("u1")),
        lambda labels: np.array([255, 0, 80, 160], "u1")[labels],
        lambda labels: COLOURS[labels],
        lambda labels: with_palette(labels, COLOURS),
        lambda labels: with_palette(with_void(labels), COLOURS),
        lambda labels: with_void(labels).astype("u1"),
        lambda labels: with_void(labels).astype("i1"),
    ],
)
def test_each_label_is_a_shape_even_where_they_touch(objects, form):
    shapes = read_shapes(form(objects))
    assert len(shapes) == 3
    for label, shape in enumerate(shapes, 1):
        np.testing.assert_array_equal(shape.mask, objects == label)
    with pytest.raises(InputError, match=r"several labels.*read_shapes"):
        read_shape(form(objects))


def test_one_object_with_a_void_border_is_one_shape():
    np.testing.assert_array_equal(read_shape(with_palette(with_void(CAT * 3), COLOURS)).mask, CAT)


def test_hundreds_of_labels_that_fill_the_image():
    tiles = np.arange(1, 401).reshape(20, 20).repeat(5, 0).repeat(5, 1)
    assert [shape.name for shape in read_shapes(tiles)] == [str(label) for label in range(1, 401)]


@pytest.mark.parametrize("mode", ["L", "P"])
def test_two_all_but_equal_greys_are_one_shape(mode):
    grey = CAT * np.uint8(250)
    grey[:, :60][CAT[:, :60]] = 248
    np.testing.assert_array_equal(read_shape(Image.fromarray(grey).convert(mode)).mask, CAT)


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png", ".npy"])
def test_pages(tmp_path, suffix):
    masks = [CAT, np.zeros_like(CAT), CAT[::-1], CAT[:, ::-1]]
    path = tmp_path / f"walk{suffix}"
    if suffix == ".npy":
        np.save(path, masks)
    else:
        first, *rest = (paint(mask, 255, 0) for mask in masks)
        first.save(path, save_all=True, append_images=rest)
    shapes = read_shapes(path)
    assert [shape.name for shape in shapes] == ["walk-0", "walk-2", "walk-3"]
    np.testing.assert_array_equal([shape.mask for shape in shapes], [masks[0], *masks[2:]])
    with pytest.raises(InputError, match=r"walk.*several (pages|frames).*read_shapes"):
        read_shape(path)


def test_an_open_image_of_several_pages(tmp_path, monkeypatch):
    Image.fromarray(CAT).save(tmp_path / "walk.tif", save_all=True, append_images=[Image.fromarray(CAT[::-1])] * 3)
    with Image.open(tmp_path / "walk.tif") as image:
        image.seek(2)
        np.testing.assert_array_equal(read_shape(image).mask, CAT[::-1])
        assert len(read_shapes(image)) == 4
        assert image.tell() == 2
    monkeypatch.setattr(pages, "MAX_FRAMES", 3)
    with pytest.raises(LimitError, match="pages"):
        read_shapes(tmp_path / "walk.tif")


@pytest.mark.parametrize("side", [17_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    path = tmp_path / "vast.png"
    Image.fromarray(CAT).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(LimitError, match=r"vast\.png.*pixels"):
        read_shape(path)


def test_bad_files_are_named_with_the_cause(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "blank.png")
    paint(CAT, 255, 0).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:200])
    (tmp_path / "empty.png").touch()
    (tmp_path / "words.png").write_text("not a picture")
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.save(tmp_path / "gaps.npy", np.where(CAT, np.nan, 0))
    causes = {"blank.png": "all one colour", "cut.png": "cut short", "empty.png": "empty", "words.png": "not a kind"}
    causes |= {"objects.npy": "array of numbers", "gaps.npy": "NaN", "absent.png": "No such file", "": "read_folder"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_shape(tmp_path / name)
