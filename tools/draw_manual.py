"""Draw the manual's pictures: ``python -m tools.draw_manual [PAGE ...]``.

A picture that follows a block of Python is what that block draws, so the two cannot drift apart.
"""

import contextlib
import io
import re
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image, ImageOps

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n!\[[^]]*\]\((\S*pictures/\S+)\))?", re.MULTILINE | re.DOTALL)
DPI = 110
MARGIN = 12


def draw_page(page: Path) -> None:
    names = {"__name__": "__main__"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(None):
        shutil.copytree(ROOT / "shapes", "shapes")
        for code, target in BLOCK.findall(page.read_text()):
            exec(code, names)
            if target:
                save_figures(page.parent / target)
            plt.close("all")


def save_figures(path: Path) -> None:
    """All open figures side by side, in few enough colours to keep the repository small."""
    images = []
    for number in plt.get_fignums():
        content = io.BytesIO()
        plt.figure(number).savefig(content, dpi=DPI, bbox_inches="tight")
        image = Image.open(content).convert("RGB")
        inked = image.crop(ImageOps.invert(image).getbbox())
        images.append(ImageOps.expand(inked, MARGIN, "white"))
    sheet = Image.new("RGB", (sum(image.width for image in images), max(image.height for image in images)), "white")
    left = 0
    for image in images:
        sheet.paste(image, (left, (sheet.height - image.height) // 2))
        left += image.width
    path.parent.mkdir(exist_ok=True)
    sheet.quantize(dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    plt.switch_backend("agg")
    for given in sys.argv[1:] or [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        if "pictures/" in Path(given).read_text():
            draw_page(Path(given).resolve())
