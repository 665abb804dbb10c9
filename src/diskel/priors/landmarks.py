"""Points that a user marked on some examples, found again on other shapes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from diskel.core.arrays import Array, Floats, as_complex, as_points
from diskel.core.forks import cached_property
from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.io.table import read_table
from diskel.matching import Comparison, Descriptions, carry, describe_all
from diskel.priors.examples import Examples
from diskel.priors.plan.alignment import Alignments, spectra
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.body import Bodies, BodyPlan
from diskel.priors.plan.contours import POSITION, Contours, values_at
from diskel.shape import Shape

Marks = Mapping[str, ArrayLike]
Landmarks = Iterable[Marks | None] | FilePath

_FARTHEST_OUTSIDE = 0.75  # of the root of the area: a hidden joint may lie a little outside its mask
_SCALE = 100.0  # pixels to a radius, for describing contours
_MATCHING = Comparison(mirror=False, max_turn=30)
_MATCHED = 16
_SHARPNESS = 6  # an example's say falls by this power of its cost
_AGREEMENT = 0.3  # radii: the spread of a cluster of votes
_ROUNDS = 4


def read_marks(landmarks: Landmarks | None, shapes: Sequence[Shape], names: Sequence[str]) -> tuple[list[str], Array]:
    """The names of the landmarks, and their (n, names) places; NaN for a shape without. Any `names` must be theirs."""
    source = f"{landmarks}: " if isinstance(landmarks, str | os.PathLike) else ""
    if isinstance(landmarks, Mapping):
        raise InputError("landmarks must be a list with a {name: (x, y)} or None for each example, or a CSV file")
    if isinstance(landmarks, str | os.PathLike):
        landmarks = _read_file(landmarks, shapes)
    given = [None] * len(shapes) if landmarks is None else [*landmarks]
    if len(given) != len(shapes):
        raise InputError(
            f"there are landmarks for {len(given)} examples, not {len(shapes)}; give None for unmarked ones"
        )
    names = [*names] or next(([*marks] for marks in given if isinstance(marks, Mapping) and marks), [])
    places = np.full((len(shapes), len(names)), np.nan, complex)
    for index, (shape, marks) in enumerate(zip(shapes, given, strict=True)):
        try:
            places[index] = _checked(marks, shape, names)
        except InputError as error:
            raise InputError(f"{source}{shape.name or f'example {index}'}: {error}") from None
    return names, places


def _checked(marks: Marks | None, shape: Shape, names: list[str]) -> list[complex] | float:
    if marks is not None and not isinstance(marks, Mapping):
        raise InputError(f"landmarks are a {{name: (x, y)}} or None, not a {type(marks).__name__}")
    if not marks:
        return np.nan
    if differing := [name for name in (*names, *marks) if (name in names) != (name in marks)]:
        cause = "is missing" if differing[0] in names else "is on no earlier example"
        raise InputError(f"the landmark {differing[0]!r} {cause}; every marked example must have the same names")
    places = []
    for name in names:
        try:
            x, y = np.asarray_chkfinite(marks[name], float).tolist()
            outside = shape.polygon.distance(shapely.Point(x, y))
        except (TypeError, ValueError):
            raise InputError(f"the landmark {name!r} must be an (x, y), not {marks[name]!r}") from None
        if not isinstance(name, str):
            raise InputError(f"a landmark's name must be text, not {name!r}")
        if outside > _FARTHEST_OUTSIDE * shape.polygon.area**0.5:
            raise InputError(
                f"the landmark {name!r} at ({x:g}, {y:g}) is {outside:.0f} pixels outside the shape;"
                " points are (x, y), not (row, column), in the shape's own pixels"
            )
        places.append(complex(x, y))
    return places


def _read_file(path: FilePath, shapes: Sequence[Shape]) -> list[Marks | None]:
    """Rows of ``file``, ``name``, ``x`` and ``y``. Rows about other shapes are passed over."""
    table = read_table(path, expected=("file", "name", "x", "y"))
    indexes: dict[str, list[int]] = {}
    for index, shape in enumerate(shapes):
        indexes.setdefault(shape.name, []).append(index)
    marks: list[dict[str, ArrayLike]] = [{} for _ in shapes]
    rows = zip(table.text("file"), table.text("name"), table.numbers("x"), table.numbers("y"), strict=True)
    for row, (file, name, x, y) in enumerate(rows):
        named = PurePosixPath(file.replace("\\", "/"))
        owners = indexes.get(file) or indexes.get(named.name) or indexes.get(named.stem, [])
        if len(owners) > 1:
            raise table.error(row, f"{len(owners)} examples are named {shapes[owners[0]].name!r}; rename their files")
        for owner in owners:
            if name in marks[owner]:
                raise table.error(row, f"{name} is marked twice on {file}")
            marks[owner][name] = (float(x), float(y))
    if not any(marks):
        example = f", such as {shapes[0].name!r}" if shapes and shapes[0].name else "; shapes from arrays have no names"
        raise InputError(f"{path}: no row's file is one of the examples{example}")
    return [*marks]


@dataclass(frozen=True, eq=False)
class Landmarker:
    """The marked examples, as they lie in the plan."""

    atlas: Atlas
    marks: Array  # (n, landmarks) in the plan's frame

    @staticmethod
    def of(plan: BodyPlan, examples: Examples) -> "Landmarker":
        """In a symmetric kind, left and right change names in the mirror."""
        atlas = plan.atlas.take(~np.isnan(examples.marks[plan.atlas.examples, 0]))
        if not atlas.size:
            raise InputError("every example that has landmarks was set aside as unlike the rest; mark a typical one")
        marks = Bodies.of_atlas(atlas, examples.outlines).from_pixels(examples.marks[atlas.examples])
        if plan.symmetric:
            given, images = (marks[atlas.mirrored == side].mean(axis=0) for side in (False, True))
            partners = linear_sum_assignment(abs(given[:, None] - images) ** 2)[1]
            marks[atlas.mirrored] = marks[atlas.mirrored][:, partners]
        return Landmarker(atlas, marks)

    def find(self, traits: Array) -> Array:
        """(landmarks,) on a contour that lies as the plan does: where the nearest marked examples carry their own.

        They vote as the plan aligns them, again with stoutness discounted, and as `match` aligns them, since those go
        wrong in different places.
        """
        ballots = [
            self._warped(traits, self.atlas.place(traits, False, 1).neighbours),
            self._warped(traits, self._rounder_atlas.place(_rounder(traits[None])[0], False, 1).neighbours),
            self._matched(traits),
        ]
        costs = np.concatenate([costs / costs.min() for _, costs in ballots])
        return _densest(np.concatenate([votes for votes, _ in ballots]), costs**-_SHARPNESS)

    def _warped(self, traits: Array, found: Alignments) -> tuple[Array, Floats]:
        rings = values_at(self.atlas.traits[found.examples, POSITION], found.places)
        return _carried(rings, traits[POSITION], self.marks[found.examples]), found.costs

    def _matched(self, traits: Array) -> tuple[Array, Floats]:
        query, count = _described(traits[None]), self.atlas.size
        pairs = np.column_stack([np.full(count, count), np.arange(count)])
        found = _MATCHING.correspond(Descriptions.join([self._descriptions, query]), pairs)
        nearest = np.argsort(found.distances, kind="stable")[:_MATCHED]
        rings, outline = as_complex(found.points[nearest]) / _SCALE, as_complex(query.outlines[0, ::2]) / _SCALE
        return _carried(rings, outline, self.marks[nearest]), found.distances[nearest] + 1e-3

    @cached_property
    def _rounder_atlas(self) -> Atlas:
        traits = _rounder(self.atlas.traits)
        return self.atlas._replace(traits=traits, spectra=spectra(traits))

    @cached_property
    def _descriptions(self) -> Descriptions:
        return _described(self.atlas.traits)


def _described(traits: Array) -> Descriptions:
    return describe_all([*shapely.polygons(as_points(_SCALE * traits[:, POSITION]))], 1)


def _rounder(traits: Array) -> Array:
    """The same points of (n, 3, POINTS) contours, squeezed along the long axis halfway toward a round shape."""
    points = traits[:, POSITION] - traits[:, POSITION].mean(axis=1, keepdims=True)
    moment = (points**2).sum(axis=1, keepdims=True) / (abs(points) ** 2).sum(axis=1, keepdims=True)
    squeeze = np.tanh(np.arctanh(abs(moment).clip(max=0.99)) / 4) * np.exp(1j * np.angle(moment))
    return Contours.of(points - squeeze * points.conj()).traits


def _carried(rings: Array, outline: Array, marks: Array) -> Array:
    """(k, landmarks): the marks of k examples, as their rings take the form of one outline."""
    rings, outline, marks = (as_points(array).astype(float) for array in (rings, outline, marks))
    return as_complex(np.array([carry(ring, outline, own) for ring, own in zip(rings, marks, strict=True)]))


def _densest(votes: Array, weights: Floats) -> Array:
    """For each column of (k, landmarks) votes, the middle of its densest cluster, by mean shift from the best vote."""

    def says(middles: Array) -> Floats:
        return weights[:, None] * np.exp(-(abs(votes - middles) ** 2) / (2 * _AGREEMENT**2))

    middles = votes[says(votes[:, None]).sum(axis=1).argmax(axis=0), np.arange(votes.shape[1])]
    for _ in range(_ROUNDS):
        middles = np.average(votes, axis=0, weights=says(middles))
    return middles
