"""The fixed sample set, which is what the folder ``shapes`` holds."""

import io
import re
from pathlib import Path

from PIL import Image

from diskel.io.outputs import FileKind, FilePath, replacing
from diskel.samples.figures import KINDS, Figure, figure, random_figure

_PER_KIND = 8

_POSTURE_JOINTS = ("shoulder1", "elbow1", "shoulder2", "elbow2", "hip1", "knee1", "hip2", "knee2")
_POSTURES = {
    "A": (112, 4, 48, 0, 16, 3, 16, 3),
    "B": (35, 0, 60, 8, 22, 8, 17, 4),
    "C": (136, 18, 118, 10, 13, 0, 24, 6),
    "D": (42, -4, 38, 0, 19, 6, 11, 0),
    "E": (142, 30, 82, 0, 11, 2, 21, 12),
    "F": (47, 0, 52, -6, 17, 9, 14, 2),
    "G": (90, 0, 90, 0, 14, 4, 14, 4),
    "H": (66, 42, 126, 6, 24, 10, 12, 0),
    "I": (60, 8, 96, 0, 12, 0, 19, 5),
    "J": (38, 5, 84, 12, 15, 5, 26, 10),
    "K": (31, -6, 102, -5, 20, 2, 13, 3),
    "L": (104, 12, 74, 0, 13, 6, 15, 0),
    "M": (118, 0, 94, 5, 18, 4, 18, 8),
    "N": (126, 2, 132, 4, 23, 5, 22, 4),
    "O": (130, 14, 35, 4, 10, 0, 12, 2),
    "P": (146, 4, 140, 14, 21, 12, 10, 0),
    "Q": (72, -12, 68, 28, 21, 4, 28, 14),
    "R": (98, 26, 44, -10, 12, 5, 20, 2),
    "S": (54, 20, 112, 22, 18, 0, 16, 9),
    "T": (116, 6, 54, 0, 72, 8, 14, 3),
}


def postures(size: int = 256) -> dict[str, Figure]:
    """One person in 20 postures, ``"A"`` to ``"T"``, after those that Erdem, Erdem and Tari describe.

    ``arm1`` is up in A, C, E, L, M, N, O and P, level in G, and down in B, D, F, J and K. ``leg1`` is raised in T.

    Parameters
    ----------
    size : int
        About how many pixels tall the person is.

    Returns
    -------
    dict of str to Figure

    Examples
    --------
    >>> postures()["T"].pose["hip1"]
    72.0
    """
    return {
        letter: figure("person", dict(zip(_POSTURE_JOINTS, angles, strict=True)), size=size, name=f"person-{letter}")
        for letter, angles in _POSTURES.items()
    }


def sample_figures() -> list[Figure]:
    """The 20 postures, and 8 random figures of each other kind. They are the same on every call.

    Returns
    -------
    list of Figure

    Examples
    --------
    >>> len(sample_figures())
    92
    """
    figures: list[Figure] = []
    for kind in KINDS:
        if kind == "person":
            figures += postures().values()
        else:
            figures += [random_figure(kind, seed, name=f"{kind}-{seed}") for seed in range(1, _PER_KIND + 1)]
    return figures


def write_samples(folder: FilePath) -> None:
    """Save `sample_figures` as PNG files, white on black, in a subfolder for each kind.

    Parameters
    ----------
    folder : path

    Examples
    --------
    >>> write_samples("shapes")
    >>> len([*Path("shapes/cat").iterdir()])
    8
    """
    for sample in sample_figures():
        path = Path(folder, sample.kind, f"{sample.shape.name}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        content = io.BytesIO()
        Image.fromarray(sample.shape.mask).save(content, "PNG", optimize=True)
        # A user's own cat/cat-1.png is not to be replaced.
        with replacing(path, FileKind("copy of this sample", re.escape(content.getvalue().decode("latin-1")))) as file:
            file.write(content.getvalue())
