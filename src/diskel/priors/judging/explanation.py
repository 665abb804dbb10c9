"""A prior's verdict on a shape: section by section, and where on the outline the fault is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats, Integers, as_points
from diskel.priors.judging.judge import Judge, Judgements
from diskel.priors.judging.protrusions import NO_PROTRUSION, Protrusions
from diskel.priors.plan.body import Bodies
from diskel.priors.plan.boundaries import POINTS, POSITION, STEPS, wrapped
from diskel.priors.plan.limbs import TIP
from diskel.shape import Shape
from diskel.skeleton import Branch

BODY = "body"
UNLIKELY = 0.01
IMPLAUSIBLE = 0.05

_FAULT_DEPTH = 0.3  # a fault takes in the points about its worst whose log misfit is within this
_NEAR = 4.0  # points: a fault this near a limb that is unlikely anyway is put down to that limb


@dataclass(frozen=True)
class Finding:
    """What a prior makes of one section, of one limb that is none of its sections, or of a fault on the body.

    Attributes
    ----------
    name : str
        The section's. Extra limbs are ``extra1``, ``extra2`` and so on, and a fault on no limb is on the ``body``.
    status : "present", "missing" or "extra"
        A limb is also missing while it lies flat against the body.
    distance : float or None
        The Mahalanobis distance of a present section's pose from its nearest mode; 0 for a free section.
    chance : float
        How often the kind has this section so far out, or lacks it, or has an outline so odd here.
    coordinates : (float, float) or None
        The pose in the section's frame, mirrored if the shape fits better so.
    branch : Branch or None
        The skeleton's protrusion in this limb, if it has one.
    tip : (float, float) or None
        Where the limb ends, in the shape's pixels.
    fault : (k, 2) array or None
        The stretch of outline that is wrong, in pixels. One finding has it if the plausibility is under 0.05.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> [finding.name for finding in prior.explain(cats[0]) if finding.unlikely]
    []
    """

    name: str
    status: Literal["present", "missing", "extra"]
    distance: float | None
    chance: float
    coordinates: tuple[float, float] | None = None
    branch: Branch | None = None
    tip: tuple[float, float] | None = None
    fault: Floats | None = field(default=None, compare=False, repr=False)

    @property
    def unlikely(self) -> bool:
        """Whether the chance is under 1 in 100, or the shape's fault is here."""
        return self.chance < UNLIKELY or self.fault is not None

    def to_dict(self) -> dict[str, Any]:
        """As plain values.

        Returns
        -------
        dict
        """
        keys = ("name", "status", "distance", "chance", "unlikely", "coordinates", "tip")
        return {key: getattr(self, key) for key in keys} | {
            "fault": None if self.fault is None else self.fault.tolist()
        }


def explain(
    judge: Judge, names: Sequence[str], shape: Shape, body: Bodies, judged: Judgements, protrusions: Protrusions
) -> list[Finding]:
    """The findings on all sections in order, then on the extra limbs, and on any fault of the body.

    `body` holds this shape alone, and `judged` is its own row of some judgements.
    """
    findings = [_on_section(name, limb, judged, protrusions) for limb, name in enumerate(names)]

    points = abs(protrusions.tips[:, None] - body.traits[0, POSITION]).argmin(axis=1)
    chances = judge.calibration.plausibilities(judged.misfits[:, points].sum(axis=0))
    # An ear is part of its head, but a spur that the kind does not have is an extra limb wherever it grows.
    is_extra = ~protrusions.on_limbs.any(axis=0) | (chances < IMPLAUSIBLE)
    is_extra[protrusions.numbers[protrusions.numbers != NO_PROTRUSION]] = False
    for number, index in enumerate(np.flatnonzero(is_extra).tolist(), 1):
        branch, chance = protrusions.branches[index], float(chances[index])
        findings.append(Finding(f"extra{number}", "extra", None, chance, None, branch, _pair(branch.tip)))

    if judged.plausibilities < IMPLAUSIBLE:
        owner, fault = _locate_fault(judge, shape, body, judged, points[is_extra])
        if owner is None:
            owner, findings = len(findings), [*findings, Finding(BODY, "present", None, 1)]
        chance = min(findings[owner].chance, float(judged.plausibilities))
        findings[owner] = replace(findings[owner], chance=chance, fault=fault)
    return findings


def _on_section(name: str, limb: int, judged: Judgements, protrusions: Protrusions) -> Finding:
    chance, number = float(judged.chances[limb]), protrusions.numbers[limb]
    if not judged.anatomy.present[limb]:
        return Finding(name, "missing", None, chance)
    pose, tip = _pair(judged.coordinates[limb]), _pair(protrusions.limb_tips[limb])
    branch = None if number == NO_PROTRUSION else protrusions.branches[number]
    return Finding(name, "present", float(judged.distances[limb]), chance, pose, branch, tip)


def _locate_fault(
    judge: Judge, shape: Shape, body: Bodies, judged: Judgements, extra_points: Integers
) -> tuple[int | None, Floats]:
    """Which section or extra limb, if any, makes a shape implausible, and the stretch of outline to blame."""
    limbs, chances = judge.plan.limbs, judged.chances
    outline, places = as_points(body.to_pixels(body.traits[:, POSITION])[0]), body.places[0]
    solid = judged.oddness - judged.hollowness
    if_solid, by_outline = judge.calibration.plausibilities(np.array([solid, solid - judged.departures]))
    if judged.hollowness and if_solid >= IMPLAUSIBLE:
        hole = max(shape.polygon.interiors, key=lambda ring: shapely.Polygon(ring).area)
        return None, shapely.get_coordinates(hole)
    if by_outline >= IMPLAUSIBLE and limbs.size:  # The outline passes everywhere, so the pose is to blame.
        limb = int(chances.argmin())
        apart = abs(wrapped(places - limbs.places[limb, TIP]))
        return limb, outline[_stretch(limbs.cover(places)[limb], int(apart.argmin()))]

    misfit = judged.misfits.sum(axis=0)
    worst = int(misfit.argmax())
    stretch = _stretch(misfit >= misfit[worst] - _FAULT_DEPTH, worst)
    # The stretch is taken in the plan's own steps, since a missing limb has next to none of the outline.
    first, last = places[stretch[[0, -1]]]
    passed = first + np.linspace(0, (last - first) % POINTS, 32)
    suspects = limbs.cover(passed, _NEAR).any(axis=1) & (chances < IMPLAUSIBLE)
    on_limb, on_extra = limbs.cover(places[[worst]])[:, 0], np.isin(extra_points, stretch)
    if (suspects & ~judged.anatomy.present).any() or (suspects.any() and not on_extra.any()):
        return int(np.where(suspects, chances, 1).argmin()), outline[stretch]
    if on_extra.any():
        return limbs.size + int(on_extra.argmax()), outline[stretch]
    return int(on_limb.argmax()) if on_limb.any() else None, outline[stretch]


def _stretch(chosen: Array, middle: int) -> Integers:
    """The indexes, in order, of the run of chosen points about one point. Its two neighbours always count."""
    order = (STEPS + middle - POINTS // 2) % POINTS
    is_in = chosen[order] | (abs(STEPS - POINTS // 2) <= 1)
    runs = np.cumsum(~is_in)
    return order[is_in & (runs == runs[POINTS // 2])]


def _pair(point: Floats) -> tuple[float, float]:
    return float(point[0]), float(point[1])
