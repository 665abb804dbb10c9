"""How well a database does on labelled photos, by Athitsos and Sclaroff's measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.hands.database import HandDatabase, SideChoice
from diskel.hands.estimates import Estimate
from diskel.hands.fitting.searches import SearchName
from diskel.hands.model.bones import DIGIT_JOINTS, DIGITS, FINGERTIPS, JOINT_NAMES, PALM_JOINTS, joint_positions
from diskel.hands.model.rendering import Side
from diskel.hands.model.shapes import Among, own_name, resolve_names
from diskel.hands.photos import read_photo
from diskel.io.names import IMAGE_SUFFIXES
from diskel.io.outputs import FilePath
from diskel.io.table import read_table

#: A match is correct if it has the right shape and its orientation is off by less than this many degrees.
CORRECT_WITHIN = 30.0
#: How far down the ranked matches a correct one is looked for.
DEPTH = 50

_WRIST_TO_TIP = [0, *DIGIT_JOINTS[DIGITS.index("middle")]]


@dataclass(frozen=True, eq=False)
class LabelledPhoto:
    """A photo's file, the hand shape that it shows, and its (21, 3) joints if they are known.

    Examples
    --------
    >>> LabelledPhoto(Path("v/photo.png"), "v").joints is None
    True
    """

    path: Path
    hand_shape: str
    joints: Floats | None = None


@dataclass(frozen=True)
class Outcome:
    """What was made of one photo.

    Attributes
    ----------
    photo : LabelledPhoto
    found : str or None
        The estimated shape, or None if no hand was found.
    rank : int or None
        The place, from 1, of the first correct match, or None if none of the first 50 is correct.
        For a photo without joints, any match of the right shape is correct.
    fingertip_error : float or None
        The fingertips' mean distance in the picture from their labels, as a share of the hand's length.
    failure : str or None
        Why the file could not be read.

    Examples
    --------
    >>> Outcome(LabelledPhoto(Path("v/photo.png"), "v"), found="v", rank=1).rank
    1
    """

    photo: LabelledPhoto
    found: str | None = None
    rank: int | None = None
    fingertip_error: float | None = None
    failure: str | None = None


def labelled_photos(
    folder: FilePath, shapes: Among, joints: FilePath | None = None
) -> tuple[list[LabelledPhoto], list[str]]:
    """The photos in the subfolders that are named for one of `shapes` or an alias, and the other subfolders' names.

    Parameters
    ----------
    folder : str or path
    shapes : names of hand shapes
    joints : str or path, optional
        A CSV whose columns are ``file``, a path within the folder, and ``wrist_x`` to ``little4_z``.

    Returns
    -------
    photos : list of LabelledPhoto
    skipped : list of str

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Path(folder, "v").mkdir()
    ...     Path(folder, "v", "me.jpg").touch()
    ...     labelled_photos(folder, ["2", "5"])[0][0].hand_shape
    '2'
    """
    root, known = Path(folder), [str(shape) for shape in shapes]
    if not root.is_dir():
        raise InputError(f"{folder}: {'not a folder' if root.exists() else 'no such folder'}")
    labels = {} if joints is None else _read_joints(joints)
    photos, skipped = [], []
    for sign in sorted(path for path in root.glob("[!.]*") if path.is_dir()):
        if (shape := own_name(sign.name, known)) is None:
            skipped.append(sign.name)
            continue
        paths = sorted(path for path in sign.rglob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)
        photos += [LabelledPhoto(path, shape, labels.get(path.relative_to(root).as_posix())) for path in paths]
    if not photos:
        raise InputError(f"{folder}: no photos in subfolders named for the shapes {' '.join(known)}")
    if joints is not None and all(photo.joints is None for photo in photos):
        example = photos[0].path.relative_to(root).as_posix()
        raise InputError(f"{joints}: no row names one of the photos, such as {example}")
    return photos, skipped


def evaluate(
    database: HandDatabase,
    photos: Sequence[LabelledPhoto],
    among: Among | None = None,
    hand: SideChoice = "auto",
    n_jobs: int | None = -1,
    *,
    search: SearchName | None = None,
) -> list[Outcome]:
    """Estimate each photo's pose and compare it with its labels.

    Parameters
    ----------
    database : HandDatabase
    photos : sequence of LabelledPhoto
    among, hand, search
        As for `HandDatabase.estimate`. The labels are of right hands unless `hand` is "left".
    n_jobs : int

    Returns
    -------
    list of Outcome
        One for each photo.

    Examples
    --------
    >>> evaluate(HandDatabase.build("5", 1, 1), [LabelledPhoto(Path("missing.jpg"), "5")])[0].failure
    'missing.jpg: No such file or directory'
    """
    shapes = resolve_names(database.shapes if among is None else among, database.shapes)
    database.estimate(np.zeros((1, 1)), search=search)  # A search that is yet to be built is then built only once.
    return list(map_in_parallel(partial(_outcome, database, shapes, hand, search), photos, "Estimating poses", n_jobs))


def summarize(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Counts, the share of photos with the right shape first, the median rank and the median fingertip error.

    The medians are over the photos that have joints, if any has. A photo that gave no pose counts as the worst,
    and a median that falls among such photos is None.

    Parameters
    ----------
    outcomes : sequence of Outcome

    Returns
    -------
    dict

    Examples
    --------
    >>> photo = LabelledPhoto(Path("me.jpg"), "2")
    >>> summarize([Outcome(photo, found="2", rank=1), Outcome(photo)])["right_shape"]
    0.5
    """
    measured = [outcome for outcome in outcomes if outcome.photo.joints is not None]
    right = sum(outcome.found == outcome.photo.hand_shape for outcome in outcomes)
    return {
        "photos": len(outcomes),
        "with_joints": len(measured),
        "unreadable": sum(outcome.failure is not None for outcome in outcomes),
        "no_hand": sum(outcome.found is None and outcome.failure is None for outcome in outcomes),
        "right_shape": right / len(outcomes) if outcomes else None,
        "median_rank": _median([outcome.rank for outcome in measured or outcomes]),
        "fingertip_error": _median([outcome.fingertip_error for outcome in measured]),
    }


def orientation_of(joints: ArrayLike, hand: Side = "right") -> Rotation:
    """The turn that best lays the model's wrist and four knuckles on those of some joints.

    Parameters
    ----------
    joints : (21, 3) array
    hand : "right" or "left"

    Returns
    -------
    scipy.spatial.transform.Rotation

    Examples
    --------
    >>> round(float(orientation_of(joint_positions(np.zeros(20))).magnitude()), 3)
    0.0
    """
    model = joint_positions(np.zeros(20))[PALM_JOINTS] * (-1 if hand == "left" else 1, 1, 1)
    palm = np.asarray(joints, float)[PALM_JOINTS]
    return Rotation.align_vectors(palm - palm.mean(axis=0), model - model.mean(axis=0))[0]


def _outcome(
    database: HandDatabase, shapes: list[str], hand: SideChoice, search: SearchName | None, photo: LabelledPhoto
) -> Outcome:
    try:
        image = read_photo(photo.path)
    except InputError as error:
        return Outcome(photo, failure=str(error))
    estimate = database.estimate(image, shapes, hand=hand, k=DEPTH, search=search)
    if estimate is None:
        return Outcome(photo)
    error_share = None if photo.joints is None else _fingertip_error(estimate.joints, photo.joints)
    return Outcome(
        photo, estimate.hand_shape, _rank(estimate, photo, "left" if hand == "left" else "right"), error_share
    )


def _rank(estimate: Estimate, photo: LabelledPhoto, side: Side) -> int | None:
    undo = None if photo.joints is None else orientation_of(photo.joints, side).inv()
    for rank, match in enumerate(estimate.matches, 1):
        if match.hand_shape == photo.hand_shape and (
            undo is None or (match.hand == side and np.degrees((match.orientation * undo).magnitude()) < CORRECT_WITHIN)
        ):
            return rank
    return None


def _fingertip_error(found: Floats, true: Floats) -> float:
    """The hand's length is taken along the bones of the middle finger, so that it holds for a fist."""
    length = np.linalg.norm(np.diff(true[_WRIST_TO_TIP], axis=0), axis=1).sum()
    return float(np.linalg.norm((found - true)[FINGERTIPS, :2], axis=1).mean() / length)


def _median(values: Sequence[float | None]) -> float | None:
    middle = np.median([np.inf if value is None else value for value in values] or [np.inf])
    return float(middle) if np.isfinite(middle) else None


def _read_joints(path: FilePath) -> dict[str, Floats]:
    columns = [f"{joint}_{axis}" for joint in JOINT_NAMES for axis in "xyz"]
    table = read_table(path, ["file", *columns])
    joints = np.column_stack([table.numbers(column) for column in columns]).reshape(len(table), len(JOINT_NAMES), 3)
    palms = joints[:, PALM_JOINTS[1:]] - joints[:, PALM_JOINTS[:1]]
    for row in np.flatnonzero(np.linalg.matrix_rank(palms) < 2):
        raise table.error(int(row), "the wrist and the knuckles lie on one line, which gives no orientation")
    return {name.replace("\\", "/"): each for name, each in zip(table.text("file"), joints, strict=True)}
