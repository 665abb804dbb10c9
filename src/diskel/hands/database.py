"""The database of rendered hands, and the poses of the hands in a photo or a video."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import platformdirs
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats, Integers
from diskel.errors import FormatError, InputError
from diskel.hands.detection import Detector
from diskel.hands.estimates import SIDES, Estimate, estimate_from
from diskel.hands.fitting.poses import PoseTable
from diskel.hands.fitting.searches import ChamferSearch, HarmonicSearch, Search, SearchName
from diskel.hands.model.bones import checked_angles
from diskel.hands.model.shapes import HAND_SHAPES, Among, resolve_names
from diskel.hands.photos import Photo
from diskel.hands.tracking import Tracker
from diskel.io import storage
from diskel.io.limits import check_limit
from diskel.io.outputs import FilePath
from diskel.io.pictures import PictureLike
from diskel.io.video import Frames
from diskel.retrieval.chamfer.index import ON_DISK_ARRAYS, ChamferIndex
from diskel.retrieval.search import check_count

SideChoice = Literal["auto", "right", "left"]

MAX_POSES = 5_000_000
MAX_VIEWS = 100_000
MAX_MATCHES = 1000

_KIND = "hand database"
# Raise this with any change to the model or to what is built from it, so that caches are built anew.
_REVISION = 3


class HandDatabase:
    """Right hands in known poses: some shapes, each from many viewpoints, each at many turns in the picture's plane.

    Get one from `default`, `build` or `load`. Poses are numbered by shape, then viewpoint, then turn.

    Attributes
    ----------
    shapes : dict
        The 20 angles of each hand shape, by its name.
    viewpoints, turns : int
    search : {"harmonic", "cosine", "two-step", "exhaustive"}
        Its usual search, and the only one that it saves. Any other is built when it is first asked for.

    Examples
    --------
    >>> from diskel.hands import render
    >>> database = HandDatabase.build(["2", "5", "y"], viewpoints=20, turns=24)
    >>> database.estimate(render("y").shaded()).hand_shape
    'y'
    """

    def __init__(self, names: Iterable[str], poses: PoseTable, search: SearchName) -> None:
        self.shapes: dict[str, tuple[float, ...]] = dict(
            zip(names, map(tuple, poses.hands.angles.tolist()), strict=False)
        )
        self.viewpoints, self.turns, self.search = len(poses.viewpoints), len(poses.turns), _checked(search)
        self._poses = poses
        self._searches: dict[SearchName, Search] = {}
        self._is_default = False

    @classmethod
    def default(cls, n_jobs: int | None = -1, *, search: SearchName = "harmonic") -> "HandDatabase":
        """The 26 built-in shapes in 107,328 poses: built on first use, and then read from `cache_path`.

        The file appears whole or not at all, so processes may start together. A damaged one is built again.

        Parameters
        ----------
        n_jobs : int
        search : str
            As for `estimate`. Each search has its own file in the cache.

        Returns
        -------
        HandDatabase
        """
        path = cache_path(search)
        try:
            database = cls.load(path)
        except InputError:
            database = cls.build(n_jobs=n_jobs, search=search)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                database.save(path)
            except OSError as error:
                warnings.warn(
                    f"the hand database cannot be cached ({error}); set DISKEL_CACHE to a folder", stacklevel=2
                )
        database._is_default = True
        return database

    @classmethod
    def build(
        cls,
        shapes: Mapping[str, ArrayLike] | Among = HAND_SHAPES,
        viewpoints: int = 86,
        turns: int = 48,
        n_jobs: int | None = -1,
        *,
        search: SearchName = "harmonic",
    ) -> "HandDatabase":
        """Render a database.

        Parameters
        ----------
        shapes : mapping from names to 20 angles, or names of built-in shapes
            To add your own, give ``{**HAND_SHAPES, "name": angles}``.
        viewpoints, turns : int
        n_jobs : int
        search : str
            As for `estimate`. Only what this search uses is built.

        Returns
        -------
        HandDatabase
        """
        if not isinstance(shapes, Mapping):
            shapes = {name: HAND_SHAPES[name] for name in resolve_names(shapes, HAND_SHAPES)}
        checked = {str(name): checked_angles(angles, f"shape {name}") for name, angles in shapes.items()}
        for name, count in (("the number of shapes", len(checked)), ("viewpoints", viewpoints), ("turns", turns)):
            check_count(name, count)
        viewpoints, turns = int(viewpoints), int(turns)
        check_limit(len(checked) * viewpoints * turns, MAX_POSES, "poses")
        check_limit(len(checked) * viewpoints, MAX_VIEWS, "views (shapes times viewpoints)")
        database = cls(checked, PoseTable.build(np.array([*checked.values()]), viewpoints, turns), search)
        database._search(search, n_jobs)
        return database

    def save(self, path: FilePath) -> None:
        """Write the poses, and what the usual search needs, to a file.

        Parameters
        ----------
        path : str or path
        """
        arrays = self._poses.to_arrays() | self._search(self.search).to_arrays()
        storage.save(path, _KIND, {"shapes": [*self.shapes], "search": self.search}, arrays)

    @classmethod
    def load(cls, path: FilePath) -> "HandDatabase":
        """Open a saved database. A large one's edge images, if it has any, stay on disk until they are needed.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        HandDatabase
        """
        stored = storage.load(path, _KIND, ON_DISK_ARRAYS)
        try:
            poses = PoseTable.from_arrays(stored.arrays)
            # Files of release 0.1 name no search.
            database = cls(stored.values["shapes"], poses, stored.values.get("search", "harmonic"))
            kind = HarmonicSearch if database.search == "harmonic" else ChamferSearch
            database._searches[database.search] = kind.from_arrays(poses, stored.arrays)
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{path}: not a whole hand database ({error})") from error
        return database

    def __len__(self) -> int:
        return len(self.shapes) * self.viewpoints * self.turns

    def __repr__(self) -> str:
        return f"<HandDatabase: {len(self.shapes)} shapes x {self.viewpoints} viewpoints x {self.turns} turns>"

    @property
    def index(self) -> ChamferIndex:
        """The edge image of every pose, 128 pixels a side. With the harmonic search, it is the cosine one's."""
        search = self._search("cosine" if self.search == "harmonic" else self.search)
        assert isinstance(search, ChamferSearch)
        return search.index

    def hand_shapes(self, indexes: ArrayLike) -> list[str]:
        """The shapes of some poses.

        Parameters
        ----------
        indexes : (n,) integers

        Returns
        -------
        list of str
        """
        return np.array([*self.shapes])[self._parts(indexes)[0]].tolist()

    def orientations(self, indexes: ArrayLike) -> Rotation:
        """The orientations of some poses.

        Parameters
        ----------
        indexes : (n,) integers

        Returns
        -------
        scipy.spatial.transform.Rotation
            As `render` takes it.
        """
        _, viewpoint, turn = self._parts(indexes)
        return Rotation.from_matrix(self._poses.turns[turn] @ self._poses.viewpoints[viewpoint])

    def parameters(self, indexes: ArrayLike) -> Floats:
        """The 23 parameters of some poses.

        Parameters
        ----------
        indexes : (n,) integers

        Returns
        -------
        (n, 23) array
            Degrees: 20 angles, then the orientation as a rotation vector.
        """
        angles = self._poses.hands.angles[self._parts(indexes)[0]]
        return np.concatenate([angles, self.orientations(indexes).as_rotvec(degrees=True)], axis=-1)

    def estimate(
        self,
        photo: PictureLike,
        among: Among | None = None,
        mask: PictureLike | None = None,
        box: ArrayLike | None = None,
        hand: SideChoice = "auto",
        k: int = 10,
        *,
        search: SearchName | None = None,
    ) -> Estimate | None:
        """The pose of the hand in a photo. Of several hands that are plain to see, it takes one of the largest.

        Parameters
        ----------
        photo : path, PIL image, or (height, width) or (height, width, 3) array
        among : names of hand shapes, optional
            The shapes to choose from. Aliases will do, as will ``"0123456789"`` or ``range(10)``.
        mask : path, PIL image or array, optional
            True or bright on the hand, with or without its arm, and of the photo's size.
            With one, a pose is given however low its confidence.
        box : (left, top, right, bottom), optional
            The part of the photo to look in.
        hand : "auto", "right" or "left"
            Which hand it is, as the photo shows it.
        k : int
            The most matches to give.
        search : {"harmonic", "cosine", "two-step", "exhaustive"}, optional
            How the poses to fit are chosen; by default, the database's usual way. The last two are Athitsos and
            Sclaroff's searches by chamfer distance, and ``"cosine"`` is a quicker way to nearly the same poses.

        Returns
        -------
        Estimate or None
            None if nothing has a confidence of a half.
        """
        detector, opened = self._detector(among, hand, k, search), Photo.read(photo, mask, box)
        found = detector.first(opened)
        return None if found is None else estimate_from(found, self._poses.hands, [*self.shapes], opened)

    def estimate_all(
        self,
        photo: PictureLike,
        among: Among | None = None,
        *,
        box: ArrayLike | None = None,
        hand: SideChoice = "auto",
        k: int = 10,
        search: SearchName | None = None,
    ) -> list[Estimate]:
        """The pose of every hand in a photo.

        Parameters
        ----------
        photo, among, box, hand, k, search
            As for `estimate`.

        Returns
        -------
        list of Estimate
            The most confident first. It is empty if there is no hand.
        """
        detector, opened = self._detector(among, hand, k, search), Photo.read(photo, box=box)
        return [estimate_from(found, self._poses.hands, [*self.shapes], opened) for found in detector.all(opened)]

    def track(
        self,
        frames: Frames,
        among: Among | None = None,
        *,
        box: ArrayLike | None = None,
        hand: SideChoice = "auto",
        search: SearchName | None = None,
    ) -> Iterator[Estimate | None]:
        """Follow one hand through a video, and find one again whenever it is lost.

        Parameters
        ----------
        frames : path of a video or of a folder of frames, or iterable of photos
            They are read one at a time, and none is kept.
        among, box, hand, search
            As for `estimate`.

        Returns
        -------
        iterator of Estimate or None
            One for each frame; None where there is no hand. Each has one match, smoothed over the frames before it.
        """
        followed = Tracker(self._detector(among, hand, 1, search), [*self.shapes], box, just_one=True).follow(frames)
        return (next(iter(hands.values()), None) for hands in followed)

    def track_all(
        self,
        frames: Frames,
        among: Among | None = None,
        *,
        box: ArrayLike | None = None,
        hand: SideChoice = "auto",
        search: SearchName | None = None,
    ) -> Iterator[dict[int, Estimate]]:
        """Follow every hand through a video.

        Parameters
        ----------
        frames, among, box, hand, search
            As for `track`.

        Returns
        -------
        iterator of dict
            For each frame, its hands by their numbers. A hand keeps its number for as long as it stays in view.
        """
        return Tracker(self._detector(among, hand, 1, search), [*self.shapes], box, just_one=False).follow(frames)

    def _detector(self, among: Among | None, hand: SideChoice, k: int, search: SearchName | None) -> Detector:
        if hand not in ("auto", *SIDES):
            raise InputError(f'hand must be "auto", "right" or "left", not {hand!r}')
        check_count("k", k)
        check_limit(k, MAX_MATCHES, "matches")
        chosen = self.shapes if among is None else resolve_names(among, self.shapes)
        allowed = np.outer([hand in ("auto", side) for side in SIDES], [name in chosen for name in self.shapes])
        return Detector(self._search(self.search if search is None else search), allowed, k)

    def _search(self, name: SearchName, n_jobs: int | None = -1) -> Search:
        if _checked(name) not in self._searches:
            if self._is_default:
                self._searches[name] = self.default(n_jobs, search=name)._searches[name]
            elif name == "harmonic":
                self._searches[name] = HarmonicSearch.build(self._poses, n_jobs)
            else:
                self._searches[name] = ChamferSearch.build(self._poses, name, n_jobs)
        return self._searches[name]

    def _parts(self, indexes: ArrayLike) -> tuple[Integers, ...]:
        try:
            return np.unravel_index(np.asarray(indexes), (len(self.shapes), self.viewpoints, self.turns))
        except (TypeError, ValueError) as error:
            raise InputError(f"poses are numbered from 0 to {len(self) - 1}") from error


def cache_path(search: SearchName = "harmonic") -> Path:
    """Where the default database is kept: in the folder that ``DISKEL_CACHE`` names, or else in the user's cache.

    Parameters
    ----------
    search : str
        As for `HandDatabase.estimate`.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> cache_path().suffix
    '.diskel'
    """
    folder = os.environ.get("DISKEL_CACHE") or platformdirs.user_cache_dir("diskel")
    digest = hashlib.sha256(repr((_REVISION, dict(HAND_SHAPES))).encode()).hexdigest()
    return Path(folder).expanduser() / f"hands-{_checked(search)}-{digest[:12]}.diskel"


def _checked(search: SearchName) -> SearchName:
    if search not in get_args(SearchName):
        raise InputError(f"search must be one of {', '.join(get_args(SearchName))}, not {search!r}")
    return search
