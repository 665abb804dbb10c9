"""The database of rendered hands, and the pose of a hand in a photo."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import platformdirs
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats, Integers
from diskel.errors import FormatError, InputError
from diskel.hands.detection import detect
from diskel.hands.estimates import SIDES, Estimate, estimate_from
from diskel.hands.finding.segmentation import close_ups
from diskel.hands.fitting.building import render_poses
from diskel.hands.fitting.candidates import PoseTable
from diskel.hands.fitting.edges import HandEdges
from diskel.hands.model.bones import checked_angles
from diskel.hands.model.shapes import HAND_SHAPES, Among, resolve_names
from diskel.hands.photos import PhotoLike, checked_box, hand_mask, read_photo
from diskel.io import storage
from diskel.io.limits import check_limit
from diskel.retrieval.chamfer.index import MAPPED_ARRAYS, ChamferIndex
from diskel.retrieval.search.refining import check_count

Hand = Literal["auto", "right", "left"]

MAX_POSES = 5_000_000
MAX_VIEWS = 100_000
MAX_MATCHES = 1000

_KIND = "hand database"
# Raise this with any change to the model or to what is built from it, so that caches are built anew.
_REVISION = 2


@dataclass(frozen=True, eq=False, repr=False)
class HandDatabase:
    """Right hands in known poses: some shapes, each from many viewpoints, each at many turns in the picture's plane.

    Get one from `default`, `build` or `load`. Poses are numbered by shape, then viewpoint, then turn.

    Attributes
    ----------
    shapes : dict
        The 20 angles of each hand shape, by its name.
    viewpoints, turns : int
    index : ChamferIndex
        The edge image of every pose, 128 pixels a side.
    """

    shapes: dict[str, tuple[float, ...]]
    viewpoints: int
    turns: int
    index: ChamferIndex
    _finder: PoseTable

    @classmethod
    def default(cls, n_jobs: int | None = -1) -> "HandDatabase":
        """The 26 built-in shapes in 107,328 poses: built on first use, and then read from `cache_path`.

        The file appears whole or not at all, so processes may start together. A damaged one is built again.
        """
        path = cache_path()
        try:
            return cls.load(path)
        except InputError:
            database = cls.build(n_jobs=n_jobs)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            database.save(path)
        except OSError as error:
            warnings.warn(f"the hand database cannot be cached ({error}); set DISKEL_CACHE to a folder", stacklevel=2)
        return database

    @classmethod
    def build(
        cls,
        shapes: Mapping[str, ArrayLike] | Among = HAND_SHAPES,
        viewpoints: int = 86,
        turns: int = 48,
        n_jobs: int | None = -1,
    ) -> "HandDatabase":
        """Render a database.

        Parameters
        ----------
        shapes : mapping from names to 20 angles, or names of built-in shapes
            To add your own, give ``{**HAND_SHAPES, "name": angles}``.
        viewpoints, turns : int
        n_jobs : int
        """
        if not isinstance(shapes, Mapping):
            shapes = {name: HAND_SHAPES[name] for name in resolve_names(shapes, HAND_SHAPES)}
        checked = {
            str(name): tuple(checked_angles(angles, f"shape {name}").tolist()) for name, angles in shapes.items()
        }
        for name, count in (("the number of shapes", len(checked)), ("viewpoints", viewpoints), ("turns", turns)):
            check_count(name, count)
        viewpoints, turns = int(viewpoints), int(turns)
        check_limit(len(checked) * viewpoints * turns, MAX_POSES, "poses")
        check_limit(len(checked) * viewpoints, MAX_VIEWS, "views (shapes times viewpoints)")
        finder = PoseTable.build(np.array([*checked.values()]), viewpoints, turns, n_jobs)
        index = render_poses(finder.hands, finder.viewpoints, finder.turns, n_jobs)
        return cls(checked, viewpoints, turns, index, finder)

    def save(self, path: storage.FilePath) -> None:
        """Write the database to a file."""
        storage.save(path, _KIND, {"shapes": [*self.shapes]}, self.index.to_arrays() | self._finder.to_arrays())

    @classmethod
    def load(cls, path: storage.FilePath) -> "HandDatabase":
        """Open a saved database. A large one's edge images stay on disk until they are needed."""
        stored = storage.load(path, _KIND, MAPPED_ARRAYS)
        values, arrays = stored.values, stored.arrays
        try:
            finder = PoseTable.from_arrays(arrays)
            shapes = dict(zip(values["shapes"], map(tuple, finder.hands.angles.tolist()), strict=False))
            database = cls(shapes, len(finder.viewpoints), len(finder.turns), ChamferIndex.from_arrays(arrays), finder)
            if len(database) != len(database.index):
                raise ValueError("its poses and its images differ in number")
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{path}: not a whole hand database ({error})") from error
        return database

    def __len__(self) -> int:
        return len(self.shapes) * self.viewpoints * self.turns

    def __repr__(self) -> str:
        return f"<HandDatabase: {len(self.shapes)} shapes x {self.viewpoints} viewpoints x {self.turns} turns>"

    def hand_shapes(self, indexes: ArrayLike) -> list[str]:
        """The name of the shape of each of some poses."""
        return np.array([*self.shapes])[self._parts(indexes)[0]].tolist()

    def orientations(self, indexes: ArrayLike) -> Rotation:
        """The orientation of each of some poses, as `render` takes it."""
        _, viewpoint, turn = self._parts(indexes)
        return Rotation.from_matrix(self._finder.turns[turn] @ self._finder.viewpoints[viewpoint])

    def parameters(self, indexes: ArrayLike) -> Floats:
        """The 23 parameters of each of some poses, in degrees: 20 angles, then the orientation as a rotation vector."""
        angles = self._finder.hands.angles[self._parts(indexes)[0]]
        return np.concatenate([angles, self.orientations(indexes).as_rotvec(degrees=True)], axis=-1)

    def estimate(
        self,
        photo: PhotoLike,
        among: Among | None = None,
        mask: PhotoLike | None = None,
        box: ArrayLike | None = None,
        hand: Hand = "auto",
        k: int = 10,
    ) -> Estimate | None:
        """The pose of the hand in a photo, or None if no hand is found.

        Parameters
        ----------
        photo : path, PIL image or RGB array
            One hand on a plain or dark ground, unless there is a mask.
        among : names of hand shapes, optional
            The shapes to choose from. Aliases will do, as will ``"0123456789"`` or ``range(10)``.
        mask : path, PIL image or array, optional
            True or bright on the hand, with or without its arm, and of the photo's size.
        box : (left, top, right, bottom), optional
            The part of the photo to look in. Without a mask, most of its border must be ground.
        hand : "auto", "right" or "left"
            Which hand it is, as the photo shows it.
        k : int
            The most matches to give.
        """
        if hand not in ("auto", *SIDES):
            raise InputError(f'hand must be "auto", "right" or "left", not {hand!r}')
        check_count("k", k)
        check_limit(k, MAX_MATCHES, "matches")
        names = [*self.shapes]
        shapes = np.isin(names, names if among is None else resolve_names(among, self.shapes))
        allowed = np.outer([hand in ("auto", side) for side in SIDES], shapes)
        image = read_photo(photo)
        guesses = map(HandEdges.of, close_ups(image, hand_mask(image, mask), checked_box(box, image.size)))
        found = detect(self._finder, guesses, allowed, k, vouched=mask is not None)
        return None if found is None else estimate_from(found.fits, self._finder.hands, names, found.query, image.size)

    def _parts(self, indexes: ArrayLike) -> tuple[Integers, ...]:
        try:
            return np.unravel_index(np.asarray(indexes), (len(self.shapes), self.viewpoints, self.turns))
        except (TypeError, ValueError) as error:
            raise InputError(f"poses are numbered from 0 to {len(self) - 1}") from error


def cache_path() -> Path:
    """Where the default database is kept: in the folder that ``DISKEL_CACHE`` names, or else in the user's cache."""
    folder = os.environ.get("DISKEL_CACHE") or platformdirs.user_cache_dir("diskel")
    digest = hashlib.sha256(repr((_REVISION, dict(HAND_SHAPES))).encode()).hexdigest()
    return Path(folder).expanduser() / f"hands-{digest[:12]}.diskel"
