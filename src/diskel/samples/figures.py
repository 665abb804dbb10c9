"""Figures of any kind, in a given or a random pose."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.samples import people, quadrupeds, tools, wildlife
from diskel.samples._ink import RIM, add_stroke
from diskel.samples.sketch import FigureKind, Pose, Sketch, Stroke, toward
from diskel.shape.masks import trace_pieces
from diskel.shape.pieces import join_pieces
from diskel.shape.shape import Shape

_KINDS = {
    "bird": wildlife.BIRD,
    "cat": quadrupeds.CAT,
    "fish": wildlife.FISH,
    "fork": tools.FORK,
    "hand": people.HAND,
    "horse": quadrupeds.HORSE,
    "palm": wildlife.PALM,
    "person": people.PERSON,
    "scissors": tools.SCISSORS,
    "starfish": wildlife.STARFISH,
}
KINDS = tuple(_KINDS)

_SIZES = range(32, 4097)
_MARGIN = 8  # pixels
_MID_GREY = 127
# A tip farther than this share of the size from the outline lies within another part.
_BURIED = 0.012

Point = tuple[float, float]


@dataclass(frozen=True)
class Figure:
    """A generated silhouette and the truth about it. It will do wherever a shape is taken.

    Attributes
    ----------
    shape : Shape
    kind : str
        One of `KINDS`.
    pose : dict
        Each joint's angle in degrees.
    joints : dict
        Each joint's ``(x, y)``, under the same names.
    tips : dict
        The ``(x, y)`` on the outline at which each limb ends. A limb that ends within another part is left out.

    Examples
    --------
    >>> cat = figure("cat", {"tail": 20})
    >>> cat.kind, cat.pose["tail"], "tail" in cat.tips
    ('cat', 20.0, True)
    """

    shape: Shape
    kind: str
    pose: dict[str, float]
    joints: dict[str, Point]
    tips: dict[str, Point]

    def _repr_svg_(self) -> str:
        return self.shape._repr_svg_()


def joint_ranges(kind: str) -> dict[str, tuple[float, float]]:
    """The joints of a kind, each with the angles between which `random_figure` puts it.

    Parameters
    ----------
    kind : str
        One of `KINDS`.

    Returns
    -------
    dict of str to (float, float)
        The least and the greatest angle of each joint, in degrees.

    Examples
    --------
    >>> joint_ranges("person")["neck"]
    (-5, 5)
    """
    return dict(_kind(kind).ranges)


def figure(
    kind: str,
    pose: Pose | None = None,
    *,
    individual: int | None = None,
    size: int = 256,
    turn: float = 0,
    mirror: bool = False,
    name: str | None = None,
) -> Figure:
    """Draw a figure in a given pose.

    Parameters
    ----------
    kind : str
        One of `KINDS`.
    pose : mapping, optional
        Degrees for any of the joints in `joint_ranges`, within that range or not. The others are at mid-range.
        A person's side 1 is on the left of the picture. Shoulders and hips are at 0 when the limb hangs and at 90
        when it points sideways. Elbows and knees are straight at 0; elbows bend on upward, and knees back down.
        A fork's tines are straight at 0, and bend outward.
    individual : int, optional
        A seed for the proportions. By default they are average.
    size : int
        About how many pixels long the figure is, from 32 to 4096. The image is cut to fit, with a margin.
    turn : float
        Degrees anticlockwise, as seen.
    mirror : bool
        Whether to swap left and right, before the turn. Limbs keep their names.
    name : str, optional
        The shape's name; by default the kind.

    Returns
    -------
    Figure

    Examples
    --------
    >>> waving = figure("person", {"shoulder1": 140, "elbow1": 30})
    >>> sorted(waving.tips)
    ['arm1', 'arm2', 'head', 'leg1', 'leg2']
    >>> waving.tips["arm1"][1] < waving.tips["head"][1]
    True
    """
    angles = {joint: (low + high) / 2 for joint, (low, high) in _kind(kind).ranges.items()}
    for joint, angle in (pose or {}).items():
        if joint not in angles:
            raise InputError(f"a {kind} has no joint {joint!r}; its joints are {', '.join(angles)}")
        angles[joint] = float(angle)
    if not all(map(math.isfinite, [turn, *angles.values()])):
        raise InputError("angles must be finite")
    if not _SIZES[0] <= size <= _SIZES[-1]:
        raise InputError(f"size must be from {_SIZES[0]} to {_SIZES[-1]} pixels, not {size}")
    sketch = Sketch(None if individual is None else np.random.default_rng(individual))
    _kind(kind).draw(sketch, angles)

    def in_pixels(points: Array) -> Array:
        return (-points if mirror else points.conjugate()) * toward(-turn, size)

    strokes = [
        Stroke(in_pixels(stroke.points), stroke.radii * size, stroke.fillet * size, stroke.filled)
        for stroke in sketch.strokes
    ]
    corner, grey = _render(strokes)
    shape = Shape(join_pieces(trace_pieces(grey, _MID_GREY)), kind if name is None else name, grid=grey.shape)

    def located(marks: dict[str, complex]) -> Array:
        return (in_pixels(np.array([*marks.values()], complex)) - corner).view(float).reshape(-1, 2)

    joints = {joint: (x, y) for joint, (x, y) in zip(sketch.joints, located(sketch.joints).tolist(), strict=True)}
    to_outline = shapely.shortest_line(shape.polygon.exterior, shapely.points(located(sketch.tips)))
    tips = {
        limb: line.coords[0]
        for limb, line in zip(sketch.tips, to_outline, strict=True)
        if line.length <= _BURIED * size + 1
    }
    return Figure(shape, kind, angles, joints, tips)


def random_figure(
    kind: str,
    seed: int | np.random.Generator | None = None,
    pose: Pose | None = None,
    *,
    size: int = 256,
    scramble: bool = False,
    name: str | None = None,
) -> Figure:
    """Draw a random individual, with each joint anywhere in its usual range.

    Parameters
    ----------
    kind : str
        One of `KINDS`.
    seed : int or numpy.random.Generator, optional
    pose : mapping, optional
        Angles to hold fixed. With the same seed, all else about the figure stays as it was.
    size : int
    scramble : bool
        Whether to turn it by any angle, enlarge it by up to half, and mirror it half the time.
    name : str, optional

    Returns
    -------
    Figure

    Examples
    --------
    >>> random_figure("horse", seed=1) == random_figure("horse", seed=1)
    True
    """
    rng = np.random.default_rng(seed)
    angles = {joint: rng.uniform(low, high) for joint, (low, high) in _kind(kind).ranges.items()} | dict(pose or {})
    individual = int(rng.integers(2**32))
    if not scramble:
        return figure(kind, angles, individual=individual, size=size, name=name)
    size, turn, mirror = round(size * rng.uniform(1, 1.5)), rng.uniform(0, 360), rng.random() < 0.5
    return figure(kind, angles, individual=individual, size=size, turn=turn, mirror=mirror, name=name)


def _kind(name: str) -> FigureKind:
    if name not in _KINDS:
        raise InputError(f"there is no kind of figure named {name!r}; the kinds are {', '.join(KINDS)}")
    return _KINDS[name]


def _render(strokes: list[Stroke]) -> tuple[complex, Array]:
    """The place of the first pixel, and an 8-bit image that passes mid-grey at the outline."""
    boxes = np.array([_box(stroke) for stroke in strokes])
    left, top = boxes[:, :2].min(axis=0) - _MARGIN
    right, bottom = boxes[:, 2:].max(axis=0) + _MARGIN
    distances = np.full((bottom - top, right - left), 1e6, np.float32)
    for stroke, (x0, y0, x1, y1) in zip(strokes, boxes, strict=True):
        window = distances[y0 - top : y1 - top, x0 - left : x1 - left]
        merged = window.copy()
        add_stroke(merged, stroke.points.real - x0, stroke.points.imag - y0, stroke.radii, stroke.fillet, stroke.filled)
        window[:] = merged
    return complex(left, top), ((_MID_GREY + 1) * (1 - distances / RIM)).clip(0, 255).astype(np.uint8)


def _box(stroke: Stroke) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the pixels that a stroke can change."""
    x, y, reach = stroke.points.real, stroke.points.imag, stroke.radii + stroke.fillet + RIM
    return (
        math.floor((x - reach).min()),
        math.floor((y - reach).min()),
        math.ceil((x + reach).max()),
        math.ceil((y + reach).max()),
    )
