"""Examples from pictures that are already cut to the hand's box."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.io.pictures import PictureLike, read_rgb
from diskel.io.table import read_table
from diskel.io.video import pictures_in
from diskel.puppet.eigenspace.pose_map import checked_values
from diskel.puppet.frames import as_rgb
from diskel.puppet.teaching.frame_labels import check_pose_names, pose_columns
from diskel.puppet.training_set import MIN_EXAMPLES, PATCH_BOX, PATCH_MARGIN, TrainingSet, choose_examples

CropSource = FilePath | Sequence[PictureLike]
PoseSource = FilePath | Mapping[str, ArrayLike] | None

FILE_COLUMN = "file"

_GUESSED_SIZE = 0.35  # of the frame's shorter side; crops do not tell, and the tracker tries sizes on either side


def crop_examples(crops: CropSource, poses: PoseSource) -> TrainingSet:
    """Examples from a folder or a list of pictures."""
    paths = pictures_in(Path(crops)) if isinstance(crops, str | os.PathLike) else []
    count = len(paths or crops)  # type: ignore[arg-type]
    if count < MIN_EXAMPLES:
        raise InputError(f"{crops if paths else 'crops'}: too few crops: {count}, of at least {MIN_EXAMPLES}")
    if isinstance(poses, str | os.PathLike):
        names, values = _read_poses(poses, paths)
    else:
        names = tuple(poses or ())
        check_pose_names(names, "poses")
        columns = [checked_values(name, column, count) for name, column in (poses or {}).items()]
        values = np.reshape(columns, (len(names), count)).T
    chosen = choose_examples(values)
    pictures = (as_rgb(read_rgb(paths[index]) if paths else crops[index]) for index in chosen)  # type: ignore[index]
    patches = np.array([_as_patch(picture) for picture in pictures])
    return TrainingSet(patches, names, values[chosen], _GUESSED_SIZE, patches[:0], np.empty((0, 3)))


def _read_poses(path: FilePath, pictures: list[Path]) -> tuple[tuple[str, ...], Floats]:
    table = read_table(path, [FILE_COLUMN])
    index_of = {name: index for index, picture in enumerate(pictures) for name in (picture.stem, picture.name)}
    names, rows = pose_columns(table, (FILE_COLUMN,))
    values = np.full((len(pictures), len(names)), np.nan)
    for row, (cell, pose) in enumerate(zip(table.text(FILE_COLUMN), rows, strict=True)):
        if (index := index_of.get(PureWindowsPath(cell).name)) is None:
            raise table.error(row, f"the folder of crops has no picture named {cell!r}")
        if not (np.isnan(values[index]).all() or np.array_equal(values[index], pose, equal_nan=True)):
            raise table.error(row, f"{cell} is labelled twice, with different values")
        values[index] = pose
    return names, values


def _as_patch(crop: Array) -> Array:
    """The box is the crop's longer side. Its outermost pixels stand in for what was cut away."""
    height, width, _ = crop.shape
    shrunk = [max(round(side * PATCH_BOX.size / max(height, width)), 1) for side in (width, height)]
    spare = [round(PATCH_BOX.size) + 2 * PATCH_MARGIN - side for side in reversed(shrunk)]
    pixels = np.asarray(Image.fromarray(crop).resize((shrunk[0], shrunk[1])))
    return np.pad(pixels, [*((each // 2, each - each // 2) for each in spare), (0, 0)], "edge")
