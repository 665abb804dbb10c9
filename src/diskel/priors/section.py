"""What is known of the poses of one section."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.priors.declarations import Declaration, Kind
from diskel.priors.frames import FRAMES, FrameName, coordinates, log_areas, noise_covariance
from diskel.priors.gaussian import Gaussian
from diskel.priors.limbs import END, TIP
from diskel.priors.modes import core, regular, split_at_gaps, stray_distance
from diskel.skeleton.sections import LEAST_ANGLE, MOST_RATIO, Frame

# The least scatter of a section's corners, as shares of the root of the area: that of tracing a mask,
# and what one example leaves unknown. A rigid section is allowed the differences between two makes of one thing.
_TRACING_NOISE = 0.004
_LONE_NOISE = 0.04
_RIGID_NOISE = 0.012
_SOUND_SHARE = 0.9  # of the examples must span an affine frame for it to be considered
_AFFINE_ADVANTAGE = 0.4  # the paper's own frame is kept unless another is sharper by this, in log volume
_END_POINT_RISK = 8.0  # over the number of examples: a few cannot show that an end point never jumps to a centre
_MOST_FREEDOM = 10  # real poses have heavier tails than a Gaussian's, however many examples there are


class Judgement(NamedTuple):
    """How some poses stand under a section's prior."""

    distances: Floats  # Mahalanobis, to the mode that explains each best
    surprises: Floats  # minus the logarithm of the chance of a pose so far out
    log_densities: Floats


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
    """

    frame_name: FrameName
    kind: Kind
    modes: tuple[Gaussian, ...] = field(repr=False)
    mode_counts: tuple[int, ...] = field(repr=False)
    strays: Floats = field(repr=False)
    points: Floats = field(repr=False)
    examples: Integers = field(repr=False)

    @property
    def frame(self) -> Frame:
        """Which kind of coordinates the section has, as in `Section.frame`."""
        return "affine" if self.frame_name == "affine" else "bookstein"

    def judge(self, points: Floats) -> Judgement:
        """Compare (n, 2) poses with each mode, under the Student law that allows for how few examples it has."""
        if self.kind == "free":
            return Judgement(*np.zeros((3, len(points))))
        distances, surprises, densities = [], [], []
        for mode, count in zip(self.modes, self.mode_counts, strict=True):
            freedom, widening = min(count + 1, _MOST_FREEDOM), 1 + 1 / count
            if self.kind != "learned":
                freedom, widening = _MOST_FREEDOM, 1
            centres = np.vstack([mode.mean, self.strays]) if mode is self.modes[0] else mode.mean[None]
            rarity = np.append(0, np.full(len(centres) - 1, math.log(count)))[:, None]
            apart = mode.mahalanobis(points, centres[:, None])
            falloff = np.log1p(apart**2 / (freedom * widening))
            peak = math.log(count / sum(self.mode_counts) / (2 * math.pi * widening)) - mode.log_volume
            distances.append(apart)
            surprises.append(rarity + freedom / 2 * falloff)
            densities.append(peak - rarity - (freedom / 2 + 1) * falloff)
        best = np.vstack(surprises).argmin(axis=0), np.arange(len(points))
        return Judgement(np.vstack(distances)[best], np.vstack(surprises)[best], np.vstack(densities).max(axis=0))


def fit_section(corners: Array, examples: Integers, declared: Declaration, withheld: int) -> SectionPrior:
    """The prior of a section with the (n, 4) corners, which come from the given examples.

    Examples `withheld` to test it narrow the floor as if they were there, or the test would be easier than the use.
    """
    count = len(np.unique(examples))
    variance = (_TRACING_NOISE + _LONE_NOISE / (count + withheld)) ** 2
    frame = declared.frame or _sharpest_frame(corners, variance, count)
    points, unit_noise = coordinates(corners, frame), noise_covariance(corners, frame)
    noise = variance * unit_noise

    clusters = [members[regular(points[members], noise)] for members in split_at_gaps(points, examples, noise)]
    modes = tuple(Gaussian.fit(points[members], noise) for members in clusters)
    counts = tuple(len(np.unique(examples[members])) for members in clusters)
    members = np.concatenate(clusters)
    strays = np.delete(points, members, axis=0)
    # A stray may be a new pose or a bad mask, so it widens the whole, but only as a point at the limit would.
    rest = Gaussian.fit(points[members], noise)
    pulls = stray_distance(len(members)) / rest.mahalanobis(strays).clip(stray_distance(len(members)))
    whole = Gaussian.fit(np.vstack([points[members], rest.mean + pulls[:, None] * (strays - rest.mean)]), noise)

    if declared.kind in ("rigid", "given"):
        whole = declared.gaussian or Gaussian(modes[0].mean, _RIGID_NOISE**2 * unit_noise)
        modes, counts, strays = (whole,), (count,), strays[:0]
    return SectionPrior(whole.mean, whole.covariance, frame, declared.kind, modes, counts, strays, points, examples)


def _sharpest_frame(corners: Array, variance: float, count: int) -> FrameName:
    """The frame that best predicts where on the shape the tip is. One whose own points wander predicts it badly."""
    volumes = {}
    for frame in FRAMES[0 if _spans_frame(corners).mean() >= _SOUND_SHARE else 1 :]:
        points, noise = coordinates(corners, frame), variance * noise_covariance(corners, frame)
        spread = Gaussian.fit(points[core(points, noise)], noise)
        misfits = 3 * np.log1p(spread.mahalanobis(points) ** 2 / 8)
        volume = spread.log_volume + np.mean(log_areas(corners, frame) + misfits)
        volumes[frame] = (
            volume - _AFFINE_ADVANTAGE * (frame == "affine") + _END_POINT_RISK / count * (frame != "bookstein")
        )
    return min(volumes, key=volumes.__getitem__)


def _spans_frame(corners: Array) -> Array:
    """Whether each section is clear of the paper's two degenerate cases."""
    before, after = (corners[:, END + 1 : TIP] - corners[:, [END]]).T
    near, far = np.sort(np.abs([before, after]), axis=0)
    is_open = np.abs((before.conj() * after).imag) > math.sin(math.radians(LEAST_ANGLE)) * near * far
    return is_open & (far <= MOST_RATIO * near)
