"""The paper's dynamic view: the path of each section through a sequence, and the joints that it gives away."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.priors.limbs import Limbs
from diskel.priors.model import MISSING, Assessment, Model
from diskel.priors.motion import LEAST_SWING, swings
from diskel.skeleton import Branch, Skeleton

LEAST_DEPARTURE = 0.03

_TURNING_COST = 30.0  # the log-likelihood that mirroring must gain before a body is taken to have turned round
_LEAST_FRAMES = 5
_SHORTEST_LIMB = 0.4  # of the root of the area; on a shorter one, a bend cannot be told from a rough outline
_SAMPLES = 33


class HiddenJoint(NamedTuple):
    """A joint partway along a limb, where it is most bent."""

    frame: int  # the frame's index in the sequence
    point: tuple[float, float]  # in that frame's pixels
    angle: float  # degrees from straight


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
    swing : float
        The standard deviation of its direction against the body, in degrees.
    departure : float
        How far the tip leaves the circular arc that a rigid limb would describe, as a share of the radius.
    joint : HiddenJoint or None
        The joint that explains a departure of more than 0.03.
    """

    frames: Integers = field(repr=False)
    coordinates: Floats = field(repr=False)
    tips: Floats = field(repr=False)
    swing: float
    departure: float
    joint: HiddenJoint | None

    @property
    def moves(self) -> bool:
        """Whether the section swings by more than 4 degrees, or bends."""
        return self.swing > LEAST_SWING or self.joint is not None

    def to_dict(self) -> dict[str, Any]:
        """As plain values."""
        arrays = {name: getattr(self, name).tolist() for name in ("frames", "coordinates", "tips")}
        figures = {name: getattr(self, name) for name in ("swing", "moves", "departure")}
        return arrays | figures | {"joint": self.joint and self.joint._asdict()}


def trace(model: Model, skeletons: Sequence[Skeleton], limbs: Limbs) -> list[Trajectory]:
    """The trajectory of each section."""
    sides = model.assess_sides(limbs)
    judged = sides[-1].where(_steady_sides(model.mirror_gains(sides) * (not model.symmetric)), sides[0])
    trajectories = []
    for section, swing in enumerate(section_swings(model, limbs, judged).tolist()):
        frames = np.flatnonzero(judged.limbs[:, section] != MISSING)
        own = judged.limbs[frames, section]
        shown = [skeletons[frame] for frame in frames.tolist()]
        branches = [skeleton.protrusions[limb] for skeleton, limb in zip(shown, own.tolist(), strict=True)]
        units = np.sqrt([skeleton.shape.polygon.area for skeleton in shown])
        departure, joint = _bending(branches, frames, units, limbs.heights()[limbs.starts[frames] + own])
        tips = np.reshape([branch.tip for branch in branches], (-1, 2))
        trajectories.append(Trajectory(frames, judged.coordinates[frames, section], tips, swing, departure, joint))
    return trajectories


def section_swings(model: Model, limbs: Limbs, judged: Assessment) -> Floats:
    """How far each section swings among some shapes, in degrees."""
    return swings(model.corners(limbs, judged), judged.limbs != MISSING)


def _steady_sides(gains: Floats) -> Booleans:
    """Which frames to mirror, given what each would gain: the best path on which every change has a cost."""
    leads = np.empty(len(gains))
    lead = -1e-6
    for frame, gain in enumerate(gains):
        lead = leads[frame] = gain + np.clip(lead, -_TURNING_COST, _TURNING_COST)
    sides = leads > 0
    for frame in reversed(range(len(gains) - 1)):
        if abs(leads[frame]) <= _TURNING_COST:
            sides[frame] = sides[frame + 1]
    return sides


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
