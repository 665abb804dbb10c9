"""Reading masks beside the usual ways, and inputs of the largest real sizes: ``python -m benchmarks.reading DATA``.

Add ``masks`` for the first part alone, which takes ten seconds. The second takes a minute and 2 GB.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image, ImageDraw
from skimage import measure

import diskel
from benchmarks.timing import timed

ANNOTATIONS = 1_000_000
PHOTO_SIZE = (16320, 12240)

# In a process of its own, whose peak memory is then that of reading.
MEASURED = """
import sys, time, diskel
from pathlib import Path
start = time.process_time()
count = len(diskel.read_shapes(sys.argv[1]))
peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
print(f"{count:,} shapes in {time.process_time() - start:.0f} s of CPU, and {peak / 2**20:.1f} GB at most")
"""


def with_opencv(path: Path) -> shapely.Polygon:
    """The largest outer contour alone, with no check of what the picture is."""
    contours, _ = cv2.findContours(cv2.imread(str(path), 0), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return shapely.Polygon(max(contours, key=len)[:, 0])


def with_scikit_image(path: Path) -> shapely.Polygon:
    grey = np.pad(np.asarray(Image.open(path).convert("L")), 1)
    return shapely.Polygon(max(measure.find_contours(grey, grey.max() / 2), key=len))


def microseconds(read: Callable[[Path], object], paths: list[Path]) -> float:
    return min(timed(lambda: [*map(read, paths)])[1] for _ in range(3)) / len(paths) * 1e6


def write_coco(path: Path) -> None:
    rng, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rings = rng.uniform(40, 90, (1000, 24, 1)) * np.c_[np.cos(turns), np.sin(turns)] + 300
    texts = [json.dumps([ring.round(2).ravel().tolist()]) for ring in rings]
    rest = '"area": 13270.25, "iscrowd": 0, "bbox": [210.25, 210.25, 180.5, 180.5], "category_id": 1'
    with path.open("w") as file:
        file.write('{"categories": [{"id": 1, "name": "star"}], "annotations": [')
        for number in range(ANNOTATIONS):
            file.write(f'{"," * bool(number)}{{"segmentation": {texts[number % 1000]}, {rest}, "id": {number}}}')
        file.write("]}")


def write_photo(path: Path) -> None:
    photo = Image.new("RGB", PHOTO_SIZE, (220, 225, 235))
    ImageDraw.Draw(photo).ellipse((3000, 2000, 13000, 9000), (40, 110, 30))
    photo.save(path)


def main(data: Path, masks_only: bool) -> None:
    readers = {"diskel": diskel.read_shape, "OpenCV": with_opencv, "scikit-image": with_scikit_image}
    cv2.setNumThreads(1)
    for name in ("tari1000", "mpeg7"):
        paths = sorted((data / name).rglob("*.png"))[::5]
        times = (f"{reader} {microseconds(read, paths):.0f}" for reader, read in readers.items())
        print(f"{name}, microseconds from a file to a polygon:", ", ".join(times), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, write in () if masks_only else [("coco.json", write_coco), ("photo.jpg", write_photo)]:
            write(path := Path(folder, name))
            print(f"{name} of {path.stat().st_size / 1e6:.0f} MB:", end=" ", flush=True)
            subprocess.run([sys.executable, "-c", MEASURED, path], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["masks"])
