"""Writing pictures whose pixels are the numbers of regions."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image, PngImagePlugin

from diskel.core.arrays import Integers
from diskel.errors import InputError
from diskel.io.outputs import FileKind, replacing

LABEL_IMAGE = FileKind("label image that diskel wrote", "diskel labels")


def check_label_path(path: Path, pages: int) -> None:
    """Refuse a name whose format cannot hold so many label images."""
    if path.suffix.lower() not in ((".png", ".tif", ".tiff") if pages == 1 else (".tif", ".tiff")):
        choices = ".png or .tif" if pages == 1 else f".tif, to hold a page for each of the {pages:,} shapes"
        raise InputError(f"{path}: a label image's name must end in {choices}")


def save_label_images(pages: Iterable[Integers], path: Path) -> None:
    """Save (rows, columns) arrays as a TIFF, or one as a PNG."""
    import tifffile

    with replacing(path, LABEL_IMAGE) as file:
        if path.suffix.lower() == ".png":
            [labels], text = pages, PngImagePlugin.PngInfo()
            text.add_text("Software", LABEL_IMAGE.signature)
            Image.fromarray(labels).save(file, "png", pnginfo=text)
            return
        with tifffile.TiffWriter(file) as writer:
            for labels in pages:
                writer.write(labels, compression="zlib", software=LABEL_IMAGE.signature, metadata=None)
