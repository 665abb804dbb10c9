"""The paper's dynamic view: the path of each section through a sequence, and the joints that it gives away."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.priors.examples import boundaries_of
from diskel.priors.judging.judge import Judge
from diskel.priors.judging.protrusions import NO_PROTRUSION, find_protrusions
from diskel.priors.plan.body import Anatomy, Bodies, BodyPlan
from diskel.priors.plan.limbs import base_to_tip
from diskel.shape import ShapeLike, read_shape
from diskel.skeleton import Branch

LEAST_SWING = 4.0  # degrees
LEAST_DEPARTURE = 0.03

_FENCE = 0.5  # of the range of the middle four fifths: angles farther outside it count no further
_SHORTEST_LEVER = 0.8  # radii: an angle seen over a shorter way is mostly the noise of its tip
_LEAST_FRAMES = 5
_SHORTEST_LIMB = 0.4  # of the root of the area; on a shorter one, a bend cannot be told from a rough outline
_SAMPLES = 33


class HiddenJoint(NamedTuple):
    """A joint partway along a limb, where it is most bent.

    Attributes
    ----------
    frame : int
        The frame's index in the sequence.
    point : (float, float)
        In that frame's pixels.
    angle : float
        Degrees from straight.

    Examples
    --------
    >>> import diskel
    >>> frames = [diskel.samples.figure("person", {"elbow1": angle}) for angle in range(0, 80, 8)]
    >>> prior = diskel.ArticulationPrior.fit(frames).name_after(frames[0], frames[0].tips)
    >>> prior.trajectories(frames)["arm1"].joint.angle > 20
    True
    """

    frame: int
    point: tuple[float, float]
    angle: float


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One section through a sequence.

    Attributes
    ----------
    frames : (k,) array
        The indexes of the frames that have the section.
    coordinates : (k, 2) array
        Its pose in each, in the frame of the prior's section.
    tips : (k, 2) array
        Its tip in each, in pixels.
    angles : (k,) array
        Its direction against the body, in degrees clockwise from that in the prior's mean shape.
    swing : float
        The standard deviation of those angles.
    departure : float
        How far the tip leaves the circular arc that a rigid limb would describe, as a share of the radius.
    joint : HiddenJoint or None
        The joint that explains a departure of more than 0.03.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> prior.trajectories(cats)["section1"].frames
    array([0, 1, 2])
    """

    frames: Integers = field(repr=False)
    coordinates: Floats = field(repr=False)
    tips: Floats = field(repr=False)
    angles: Floats = field(repr=False)
    swing: float
    departure: float
    joint: HiddenJoint | None

    @property
    def moves(self) -> bool:
        """Whether the section swings by more than 4 degrees, or bends."""
        return self.swing > LEAST_SWING or self.joint is not None

    def to_dict(self) -> dict[str, Any]:
        """As plain values.

        Returns
        -------
        dict
        """
        arrays = {name: getattr(self, name).tolist() for name in ("frames", "coordinates", "tips", "angles")}
        figures = {name: getattr(self, name) for name in ("swing", "moves", "departure")}
        return arrays | figures | {"joint": self.joint and self.joint._asdict()}


def follow_sections(judge: Judge, sequence: Sequence[ShapeLike], n_jobs: int | None) -> list[Trajectory]:
    """The trajectory of each section through the frames of a sequence, which are shapes or skeletons."""
    plan, shapes = judge.plan, [*map(read_shape, sequence)]
    boundaries = boundaries_of(shapes)
    bodies = Bodies.of(boundaries, plan.place_sequence(boundaries.traits, n_jobs))
    anatomy = plan.anatomy(bodies.traits, bodies.places)
    protrusions = find_protrusions(sequence, plan.limbs, bodies, anatomy, n_jobs)
    numbers, tips = np.array([one.numbers for one in protrusions]), np.array([one.limb_tips for one in protrusions])
    poses, angles = judge.coordinates(anatomy), plan.angles(anatomy)
    units = np.sqrt([shape.polygon.area for shape in shapes])
    heights = abs(base_to_tip(bodies.to_pixels(anatomy.cuts))) / units[:, None]
    trajectories = []
    for limb, swing in enumerate(swings(plan, anatomy).tolist()):
        traced = np.flatnonzero(numbers[:, limb] != NO_PROTRUSION)
        branches = [protrusions[frame].branches[numbers[frame, limb]] for frame in traced.tolist()]
        bending = _bending(branches, traced, units[traced], heights[traced, limb])
        frames = np.flatnonzero(anatomy.present[:, limb])
        shown = poses[frames, limb], tips[frames, limb], angles[frames, limb]
        trajectories.append(Trajectory(frames, *shown, swing, *bending))
    return trajectories


def swings(plan: BodyPlan, anatomy: Anatomy) -> Floats:
    """(m,): the standard deviation of each limb's angle among some shapes, which a few bad masks cannot inflate."""
    angles, deviations = plan.angles(anatomy), np.zeros(plan.limbs.size)
    for limb in np.flatnonzero(anatomy.present.sum(axis=0) > 1):
        own = angles[anatomy.present[:, limb], limb]
        low, high = np.quantile(own, [0.1, 0.9])
        deviations[limb] = own.clip(low - _FENCE * (high - low), high + _FENCE * (high - low)).std(ddof=1)
    return deviations * (plan.heights / _SHORTEST_LEVER).clip(max=1)


def _bending(
    branches: Sequence[Branch], frames: Integers, units: Floats, heights: Floats
) -> tuple[float, HiddenJoint | None]:
    """Take for the pivot the point at a fixed length along the branch: a rigid limb keeps its tip on a circle about it.

    The distance to the coordinates' own origin would not do, since end points and indentations slide as a limb swings.
    """
    free = np.minimum([branch.length for branch in branches] / units, heights)
    if np.count_nonzero(free >= _SHORTEST_LIMB) < _LEAST_FRAMES:
        return 0.0, None
    length = float(np.quantile(free[free >= _SHORTEST_LIMB], 0.25))
    clear = np.flatnonzero(free >= length)
    paths = np.array([_from_tip(branches[index], length * units[index]) for index in clear.tolist()])
    radii = np.abs(paths[:, -1] - paths[:, 0]) / (length * units[clear])
    shortest, longest = np.quantile(radii, [0.1, 0.9], method="nearest")
    departure = float(1 - shortest / longest)
    if departure <= LEAST_DEPARTURE:
        return departure, None
    bent = int(np.abs(radii - shortest).argmin())
    path = paths[bent]
    corner = path[np.abs(((path - path[0]) * (path[-1] - path[0]).conjugate()).imag).argmax()]
    angle = abs(np.angle((path[-1] - corner) * (corner - path[0]).conjugate(), deg=True))
    return departure, HiddenJoint(int(frames[clear[bent]]), (float(corner.real), float(corner.imag)), float(angle))


def _from_tip(branch: Branch, length: float) -> Floats:
    """Even samples of the first `length` pixels of a branch, as complex numbers."""
    path = branch.path @ (1, 1j)
    return np.interp(np.linspace(0, length, _SAMPLES), np.append(0, np.abs(np.diff(path)).cumsum()), path)
