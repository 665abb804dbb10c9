"""A prior's verdict on a shape: section by section, and where on the outline the fault is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import shapely
from scipy.ndimage import label

from diskel.core.arrays import Array, Floats, Integers, as_complex, as_points
from diskel.priors.judging.calibration import plausibilities
from diskel.priors.judging.judge import Judge, Verdicts
from diskel.priors.plan.body import Anatomy, Bodies
from diskel.priors.plan.contours import POINTS, POSITION, STEPS, wrapped
from diskel.priors.plan.limbs import TIP, Limbs
from diskel.skeleton import Branch, Skeleton

MISSING = -1
BODY = "body"
UNLIKELY = 0.01
IMPLAUSIBLE = 0.05

_FAULT_DEPTH = 0.3  # a fault takes in the points about its worst whose log misfit is within this
_SAME_TIP = 0.2  # radii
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


def protrusion_numbers(limbs: Limbs, bodies: Bodies, anatomy: Anatomy, skeletons: Sequence[Skeleton]) -> Integers:
    """(n, m): which protrusion of each skeleton ends on each limb, nearest to its tip; or MISSING."""
    numbers = np.full(anatomy.present.shape, MISSING)
    for row, skeleton in enumerate(skeletons):
        tips, places = _protrusion_tips(bodies.take([row]), skeleton)
        on_limb = limbs.cover(places) & anatomy.present[row, :, None]
        apart = np.where(on_limb, abs(tips - anatomy.cuts[row, :, TIP, None]), np.inf)
        for limb in np.flatnonzero(on_limb.any(axis=1)):
            numbers[row, limb] = apart[limb].argmin()
    return numbers


def limb_tips(bodies: Bodies, anatomy: Anatomy, skeletons: Sequence[Skeleton], numbers: Integers) -> Array:
    """(n, m) in pixels. A contour is smoothed, so where a limb's protrusion ends near its tip, that is more exact."""
    tips = bodies.to_pixels(anatomy.cuts[..., TIP])
    for row, limb in np.argwhere(numbers != MISSING).tolist():
        exact = complex(*skeletons[row].protrusions[numbers[row, limb]].tip)
        if abs(exact - tips[row, limb]) < _SAME_TIP * bodies.radii[row]:
            tips[row, limb] = exact
    return tips


def explain(
    judge: Judge, names: Sequence[str], skeletons: Sequence[Skeleton], verdicts: Verdicts
) -> list[list[Finding]]:
    """For each shape, the findings on all sections in order, then on its extra limbs, and on any fault of the body."""
    bodies, anatomy, limbs = verdicts.bodies, verdicts.anatomy, judge.plan.limbs
    numbers = protrusion_numbers(limbs, bodies, anatomy, skeletons)
    tips = limb_tips(bodies, anatomy, skeletons, numbers)
    explanations = []
    for row, skeleton in enumerate(skeletons):
        findings = []
        for limb, name in enumerate(names):
            finding = Finding(name, "missing", None, float(verdicts.chances[row, limb]))
            if anatomy.present[row, limb]:
                branch = None if numbers[row, limb] == MISSING else skeleton.protrusions[numbers[row, limb]]
                pose, distance = _pair(complex(*verdicts.coordinates[row, limb])), float(verdicts.distances[row, limb])
                finding = Finding(name, "present", distance, finding.chance, pose, branch, _pair(tips[row, limb]))
            findings.append(finding)

        own_tips, places = _protrusion_tips(bodies.take([row]), skeleton)
        points = abs(own_tips[:, None] - bodies.traits[row, POSITION]).argmin(axis=1)
        chances = plausibilities(verdicts.misfits[row][:, points].sum(axis=0), judge.usual_oddness)
        # An ear is part of its head, but a spur that the kind does not have is an extra limb wherever it grows.
        is_usual = limbs.take(anatomy.present[row]).cover(places).any(axis=0) & (chances >= IMPLAUSIBLE)
        extras = np.setdiff1d(np.flatnonzero(~is_usual), numbers[row])
        for number, (index, chance) in enumerate(zip(extras.tolist(), chances[extras].tolist(), strict=True), 1):
            branch = skeleton.protrusions[index]
            findings.append(Finding(f"extra{number}", "extra", None, chance, None, branch, _pair(complex(*branch.tip))))

        if verdicts.plausibilities[row] < IMPLAUSIBLE:
            owner, fault = _locate_fault(judge, verdicts, row, skeleton, points[extras])
            if owner is None:
                owner, findings = len(findings), [*findings, Finding(BODY, "present", None, 1)]
            chance = min(findings[owner].chance, float(verdicts.plausibilities[row]))
            findings[owner] = replace(findings[owner], chance=chance, fault=fault)
        explanations.append(findings)
    return explanations


def _locate_fault(
    judge: Judge, verdicts: Verdicts, row: int, skeleton: Skeleton, extra_points: Integers
) -> tuple[int | None, Floats]:
    """Which section or extra limb, if any, makes a shape implausible, and the stretch of outline to blame."""
    body, limbs = verdicts.bodies.take([row]), judge.plan.limbs
    outline, places = as_points(body.to_pixels(body.traits[:, POSITION])[0]), body.places[0]
    solid = verdicts.oddness[row] - verdicts.hollowness[row]
    if_solid, by_outline = plausibilities(np.array([solid, solid - verdicts.departures[row]]), judge.usual_oddness)
    if verdicts.hollowness[row] and if_solid >= IMPLAUSIBLE:
        hole = max(skeleton.shape.polygon.interiors, key=lambda ring: shapely.Polygon(ring).area)
        return None, shapely.get_coordinates(hole)
    if by_outline >= IMPLAUSIBLE and limbs.size:  # The outline passes everywhere, so the pose is to blame.
        limb = int(verdicts.chances[row].argmin())
        apart = abs(wrapped(places - limbs.places[limb, TIP]))
        return limb, outline[_stretch(limbs.cover(places)[limb], int(apart.argmin()))]

    misfit = verdicts.misfits[row].sum(axis=0)
    worst = int(misfit.argmax())
    stretch = _stretch(misfit >= misfit[worst] - _FAULT_DEPTH, worst)
    # The stretch is taken in the plan's own steps, since a missing limb has next to none of the outline.
    first, last = places[stretch[[0, -1]]]
    passed = first + np.linspace(0, (last - first) % POINTS, 32)
    suspects = limbs.cover(passed, _NEAR).any(axis=1) & (verdicts.chances[row] < IMPLAUSIBLE)
    on_limb, on_extra = limbs.cover(places[[worst]])[:, 0], np.isin(extra_points, stretch)
    if (suspects & ~verdicts.anatomy.present[row]).any() or (suspects.any() and not on_extra.any()):
        return int(np.where(suspects, verdicts.chances[row], 1).argmin()), outline[stretch]
    if on_extra.any():
        return limbs.size + int(on_extra.argmax()), outline[stretch]
    return int(on_limb.argmax()) if on_limb.any() else None, outline[stretch]


def _stretch(chosen: Array, middle: int) -> Integers:
    """The indexes, in order, of the run of chosen points about one point. Its two neighbours always count."""
    order = (STEPS + middle - POINTS // 2) % POINTS
    runs = label(chosen[order] | (abs(STEPS - POINTS // 2) <= 1))[0]
    return order[runs == runs[POINTS // 2]]


def _protrusion_tips(body: Bodies, skeleton: Skeleton) -> tuple[Array, Floats]:
    """The tips of one shape's protrusions in the plan's frame, and their places round the plan."""
    tips = body.from_pixels(as_complex(np.reshape([branch.tip for branch in skeleton.protrusions], (1, -1, 2))))
    return tips[0], body.places_near(tips)[0]


def _pair(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)
