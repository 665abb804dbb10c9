"""Opening and decoding pictures, for masks, photos and frames alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from PIL import Image, ImageOps, UnidentifiedImageError

from diskel.errors import DiskelError, InputError, LimitError
from diskel.io.limits import MAX_PIXELS, check_limit

# Pillow's other formats include some that it hands to outside programs. Those that it always loads come first.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "PCX", "TGA")
_ORIENTATION_TAG = 0x0112


def open_image(file: IO[bytes]) -> Image.Image:
    """Read the header of an image, whose format is told by its content."""
    with decoding():
        return Image.open(file, formats=_FORMATS)


def upright(image: Image.Image) -> Image.Image:
    """The page that an image is at, decoded, and turned as its EXIF orientation says."""
    check_limit(image.width * image.height, MAX_PIXELS, "pixels")
    if not image.width * image.height:
        raise InputError("the image has no pixels")
    with decoding():
        image.load()
        return image if image.getexif().get(_ORIENTATION_TAG, 1) == 1 else ImageOps.exif_transpose(image)


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (DiskelError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LimitError(f"its pixels are over the limit of {MAX_PIXELS:,}") from error
    except UnidentifiedImageError as error:
        raise InputError("damaged, or not a kind of file that diskel reads; save it as PNG") from error
    except Exception as error:  # Each of Pillow's decoders has its own ways to reject broken bytes.
        raise InputError(f"the image is damaged or cut short ({error})") from error
