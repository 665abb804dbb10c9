"""What is known of the poses of one section."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers, as_points
from diskel.priors.declarations import Declaration, Kind
from diskel.priors.gaussian import Gaussian
from diskel.priors.judging.modes import regular, split_at_gaps, stray_distance
from diskel.priors.plan.limbs import AFTER, BEFORE, END, TIP
from diskel.skeleton import bookstein_coordinates, la_coordinates
from diskel.skeleton.parts.sections import FRAME_NAMES, Frame, FrameName, choose_frames

# The least scatter of a tip. That of tracing a mask is in radii. What one example leaves unknown, and the differences
# between two makes of a rigid thing, are shares of the limb's length.
_TRACING_NOISE = 0.02
_LONE_NOISE = 0.25
_RIGID_NOISE = 0.05
_MOST_FREEDOM = 10  # real poses have heavier tails than a Gaussian's, however many examples there are

_BASELINES = {"bookstein": (BEFORE, AFTER), "bookstein-before": (END, BEFORE), "bookstein-after": (END, AFTER)}


class PoseFits(NamedTuple):
    """How some poses stand under a section's prior."""

    distances: Floats  # Mahalanobis, to the mode that explains each best
    surprises: Floats  # minus the logarithm of the chance of a pose so far out


@dataclass(frozen=True, eq=False)
class SectionPrior(Gaussian):
    """The Gaussian of one section's coordinates over all its examples, and what else they show.

    Attributes
    ----------
    mean, covariance : arrays
    frame_name : "affine", "bookstein", "bookstein-before" or "bookstein-after"
        The frame of all its coordinates. The last two have the end point and one indentation for their baseline.
    kind : "learned", "rigid", "free" or "given"
    modes : tuple of Gaussian
        One for each cluster of poses, the commonest first. Most sections have one.
    mode_counts : tuple of int
        How many examples show each mode.
    strays : (s, 2) array
        Poses that belong to no mode. They count as possible but rare.
    points : (n, 2) array
        The coordinates in each example. A symmetric body gives each example twice, once mirrored.
    examples : (n,) array
        Which of the prior's examples each point comes from.
    noise : (2, 2) array
        The covariance below which no learned mode falls.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> tail = prior.name_after(cats[0], cats[0].tips).sections["tail"]
    >>> tail.frame, tail.points.shape
    ('affine', (3, 2))
    """

    frame_name: FrameName
    kind: Kind
    modes: tuple[Gaussian, ...] = field(repr=False)
    mode_counts: tuple[int, ...] = field(repr=False)
    strays: Floats = field(repr=False)
    points: Floats = field(repr=False)
    examples: Integers = field(repr=False)
    noise: Floats = field(repr=False)

    @property
    def frame(self) -> Frame:
        """Which kind of coordinates the section has, as in `Section.frame`."""
        return "affine" if self.frame_name == "affine" else "bookstein"


def judge_poses(section: SectionPrior, points: Floats) -> PoseFits:
    """Compare (n, 2) poses with each mode, under the Student law that allows for how few examples it has."""
    if section.kind == "free":
        return PoseFits(*np.zeros((2, len(points))))
    distances, surprises = [], []
    for mode, count in zip(section.modes, section.mode_counts, strict=True):
        freedom, widening = min(count + 1, _MOST_FREEDOM), 1 + 1 / count
        if section.kind != "learned":
            freedom, widening = _MOST_FREEDOM, 1
        centres = np.vstack([mode.mean, section.strays]) if mode is section.modes[0] else mode.mean[None]
        rarity = np.append(0, np.full(len(centres) - 1, math.log(count)))[:, None]
        apart = mode.mahalanobis(points, centres[:, None])
        falloff = np.log1p(apart**2 / (freedom * widening))
        distances.append(apart)
        surprises.append(rarity + freedom / 2 * falloff)
    best = np.vstack(surprises).argmin(axis=0), np.arange(len(points))
    return PoseFits(np.vstack(distances)[best], np.vstack(surprises)[best])


def coordinates(corners: Array, frame: FrameName) -> Floats:
    """(..., 2): the tip of each section with the given (..., 4) corners."""
    before, tip, after, end = points = np.moveaxis(as_points(corners), -2, 0)
    if frame == "affine":
        return la_coordinates(end, before, after, tip)
    first, second = _BASELINES[frame]
    return bookstein_coordinates(points[first], points[second], tip)


def natural_frame(corners: Array) -> FrameName:
    """The affine frame, unless a section with these (4,) corners is one of the paper's degenerate cases."""
    before, _, after, end = as_points(corners)
    return FRAME_NAMES[int(choose_frames(end, before, after))]


def fit_section(corners: Array, examples: Integers, rest: Array, length: float, declared: Declaration) -> SectionPrior:
    """The prior of a section with (n, 4) corners in the given examples, and (4,) corners in the mean shape."""
    frame, count = declared.frame or natural_frame(rest), len(np.unique(examples))
    points = coordinates(corners, frame)
    steps = coordinates(rest + np.outer([1, 1j], np.arange(4) == TIP), frame) - coordinates(rest, frame)
    unit_noise = steps.T @ steps
    noise = (_TRACING_NOISE + _LONE_NOISE * length / count) ** 2 * unit_noise

    clusters = [members[regular(points[members], noise)] for members in split_at_gaps(points, examples, noise)]
    modes = tuple(Gaussian.fit(points[members], noise) for members in clusters)
    counts = tuple(len(np.unique(examples[members])) for members in clusters)
    members = np.concatenate(clusters)
    strays = np.delete(points, members, axis=0)
    # A stray may be a new pose or a bad mask, so it widens the whole, but only as a point at the limit would.
    usual = Gaussian.fit(points[members], noise)
    pulls = stray_distance(len(members)) / usual.mahalanobis(strays).clip(stray_distance(len(members)))
    whole = Gaussian.fit(np.vstack([points[members], usual.mean + pulls[:, None] * (strays - usual.mean)]), noise)

    if declared.kind in ("rigid", "given"):
        whole = declared.gaussian or Gaussian(modes[0].mean, (_TRACING_NOISE + _RIGID_NOISE * length) ** 2 * unit_noise)
        modes, counts, strays = (whole,), (count,), strays[:0]
    return SectionPrior(
        whole.mean, whole.covariance, frame, declared.kind, modes, counts, strays, points, examples, noise
    )
