"""The pages of picture files, decoded with their own values. Pillow reads all formats but TIFF."""

import importlib
import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from diskel.core.arrays import Array
from diskel.errors import DiskelError, InputError, LimitError
from diskel.io.limits import MAX_FRAMES, MAX_PIXELS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.names import START_BYTES, other_format

# Pillow's other formats include some that it hands to outside programs. TGA has no signature, so it comes last.
_PLUGINS = ("Png", "Jpeg", "Gif", "Bmp", "Ppm", "WebP", "Jpeg2K", "Pcx", "Tga")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DEEP_COLOUR_PNG = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # the header's bits and colour type
_PLAIN_MODES = {"L", "LA", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B", "I;16N"}
_ORIENTATION_TAG = 0x0112
# The EXIF orientations that swap rows with columns, and then those that reverse the rows, and the columns.
_ON_SIDE, _UPSIDE_DOWN, _MIRRORED = (5, 6, 7, 8), (3, 4, 7, 8), (2, 3, 6, 7)
_BAND_PIXELS = 1 << 22


class Page(NamedTuple):
    """One upright page of a picture file."""

    content: Image.Image | Array  # An array holds what Pillow has no mode for, such as 64-bit or 16-bit colour.
    number: int | None = None  # from 0, if the file has several
    is_lossy: bool = False
    is_array: bool = False  # saved from a NumPy array, whose axes need not be rows, columns and colours


def read_pages(file: IO[bytes]) -> Generator[Page, None, None]:
    """Decode the pages of a file one at a time. Its content tells its format, and its header is checked first."""
    with decoding():
        if isinstance(file, io.TextIOBase):
            raise InputError("only a picture can come as an open file, and in binary mode; give a path")
        if not file.seekable():
            file = io.BytesIO(file.read())
        file.seek(0)
        start = file.read(START_BYTES)
        file.seek(0)
        if start.startswith(_TIFF_STARTS):
            yield from _tiff_pages(file)
        elif start.startswith(b"\x89PNG") and start[24:26] in _DEEP_COLOUR_PNG:  # Pillow would keep only 8 bits.
            import imagecodecs

            check_size(*_open_image(file, start).size)
            file.seek(0)
            yield Page(imagecodecs.png_decode(file.read()))
        else:
            yield from image_pages(_open_image(file, start))


def image_pages(image: Image.Image) -> Iterator[Page]:
    """The pages of an open image. It is left at the page where it was."""
    check_size(*image.size)
    with decoding():
        # A camera's extra JPEGs are previews.
        if image.format == "MPO" or not getattr(image, "is_animated", False):
            yield current_page(image)
            return
        start, count = image.tell(), getattr(image, "n_frames", 1)
        _check_pages(count, image.width * image.height)
        try:
            for number in range(count):
                image.seek(number)
                yield current_page(image)._replace(number=number)
        finally:
            with suppress(Exception):  # A damaged file has already raised its error.
                image.seek(start)


def current_page(image: Image.Image) -> Page:
    """The page that an open image is at, turned as its EXIF orientation says."""
    check_size(*image.size)
    is_lossy = image.format in ("JPEG", "MPO")
    with decoding():
        image.load()
        if image.getexif().get(_ORIENTATION_TAG, 1) != 1:
            image = ImageOps.exif_transpose(image)
    return Page(image, is_lossy=is_lossy)


def upright_grid(file: IO[bytes]) -> tuple[int, int]:
    """The rows and columns of a picture. A JPEG tells them without being decoded."""
    with decoding():
        if (start := file.read(START_BYTES)).startswith(b"\xff\xd8"):
            file.seek(0)
            image = _open_image(file, start)
            return image.size if image.getexif().get(_ORIENTATION_TAG) in _ON_SIDE else image.size[::-1]
    return pixels_of(next(read_pages(file)).content).shape[:2]


def pixels_of(content: Image.Image | Array) -> Array:
    """A page's values as (height, width), or that by 2 to 4 channels: grey or RGB, and then opacity."""
    if not isinstance(content, Image.Image):
        return content
    with decoding():
        if content.mode in {"1", "L", "P", "PA", "RGB", "RGBa"} and content.has_transparency_data:
            content = content.convert("RGBA")
        elif content.mode not in _PLAIN_MODES and content.mode != "1":
            content = content.convert("RGB")
        return stored_values(content)


def stored_values(image: Image.Image) -> Array:
    """An image's numbers, which are places in its palette if it has one. One bit becomes 0 or 255."""
    width, height = image.size
    if width * height > _BAND_PIXELS and height > 1:  # Pillow's own way holds two further copies at once.
        rows = max(_BAND_PIXELS // width, 1)
        first = stored_values(image.crop((0, 0, width, 1)))
        pixels = np.empty((height, *first.shape[1:]), first.dtype)
        for top in range(0, height, rows):
            pixels[top : top + rows] = stored_values(image.crop((0, top, width, min(top + rows, height))))
        return pixels
    if image.mode in ("1", "L", "P"):  # the usual modes of masks, by the shortest way
        return np.frombuffer(image.tobytes("raw", "P" if image.mode == "P" else "L"), np.uint8).reshape(height, width)
    return np.asarray(image)


def check_size(width: int, height: int) -> None:
    """Refuse a picture that has no pixels, or too many."""
    check_limit(width * height, MAX_PIXELS, "pixels")
    if not width * height:
        raise InputError("the image has no pixels")


@contextmanager
def decoding() -> Iterator[None]:
    """Turn a decoder's errors into ours."""
    try:
        yield
    except (DiskelError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LimitError(f"its pixels are over the limit for its format ({error})") from error
    except Exception as error:  # Each decoder has its own ways to reject broken bytes.
        raise InputError(f"the image is damaged or cut short ({error})") from error


def _open_image(file: IO[bytes], start: bytes) -> Image.Image:
    """`Image.open` applies Pillow's limit, which is below a phone's photos and is shared by the whole program."""
    for plugin in _PLUGINS:
        name = plugin.upper().replace("2K", "2000")
        if name not in Image.OPEN:
            importlib.import_module(f"PIL.{plugin}ImagePlugin")
        factory, accept = Image.OPEN[name]
        if accept and accept(start):
            return factory(file, "")
    advice = other_format(str(getattr(file, "name", "")), start)
    if not advice:
        with suppress(SyntaxError, IndexError):
            return factory(file, "")
    raise InputError(advice or "damaged, or not a kind of picture that diskel reads; save it as PNG")


def _check_pages(count: int, pixels_each: int) -> None:
    check_limit(count, MAX_FRAMES, "pages")
    check_limit(count * pixels_each, MAX_PIXELS_IN_ALL, "pixels in all pages")


def _tiff_pages(file: IO[bytes]) -> Iterator[Page]:
    import tifffile

    # Without the option, an OME-TIFF would bring in the other files that it names.
    with tifffile.TiffFile(file, name="", is_ome=False) as tiff:
        first, count = tiff.pages.first, len(tiff.pages)
        _check_pages(count, first.imagewidth * first.imagelength)
        is_array = tiff.is_shaped and tiff.series[0].kind == "shaped"
        series = tiff.series[0] if is_array or tiff.is_imagej else None
        if series and series.is_truncated:  # The first page's header stands for all.
            count = series.size // first.size
            _check_pages(count, first.size)
            for number in range(count):
                tiff.filehandle.seek(first.dataoffsets[0] + number * first.nbytes)
                pixels = tiff.filehandle.read_array(tiff.byteorder + series.dtype.char, first.size)
                yield _tiff_page(first, pixels.reshape(first.shape), is_array)._replace(number=number)
        elif series and is_array and count > 1 and series.size <= MAX_PIXELS and len(tiff.series) == 1:
            yield Page(series.asarray(), is_array=True)  # Masks stacked last are saved as a page for each row.
        else:
            for place, page in enumerate(tiff.pages):
                header: Any = page.aspage()
                if place == 0 or not (header.is_reduced or header.is_mask):
                    check_size(header.imagewidth, header.imagelength)
                    check_limit(header.size, 4 * MAX_PIXELS, "values on one page")
                    found = _tiff_page(header, header.asarray(maxworkers=1), is_array)
                    yield found._replace(number=place if count > 1 else None)


def _tiff_page(header: Any, pixels: Array, is_array: bool) -> Page:
    from tifffile import COMPRESSION, PHOTOMETRIC

    is_lossy = header.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    if is_array and header.photometric not in (PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED):
        return Page(pixels, is_lossy=is_lossy, is_array=True)
    if header.axes == "SYX":
        pixels = np.moveaxis(pixels, 0, 2)
    orientation = header.tags.valueof(_ORIENTATION_TAG)
    pixels = pixels.swapaxes(0, 1) if orientation in _ON_SIDE else pixels
    pixels = pixels[:: -1 if orientation in _UPSIDE_DOWN else 1, :: -1 if orientation in _MIRRORED else 1]
    if header.photometric == PHOTOMETRIC.PALETTE and header.bitspersample <= 8:
        image = Image.fromarray(pixels.astype(np.uint8))
        image.putpalette((header.colormap.T >> (8 if header.colormap.max() > 255 else 0)).astype(np.uint8).tobytes())
        return Page(image)
    if header.photometric == PHOTOMETRIC.SEPARATED and pixels.dtype == np.uint8 and pixels.shape[2:] == (4,):
        return Page(Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes()), is_lossy=is_lossy)
    if header.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype in (bool, np.uint8):
        pixels = ~pixels
    return Page(pixels * np.uint8(255) if pixels.dtype == bool else pixels, is_lossy=is_lossy)
