"""A prior's verdict on a shape, section by section."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from diskel.priors.limbs import Limbs
from diskel.priors.model import MISSING, Assessment, Model
from diskel.skeleton import Branch, Skeleton

UNLIKELY = 0.01


@dataclass(frozen=True)
class Finding:
    """What a prior makes of one section, or of one limb that is none of its sections.

    Attributes
    ----------
    name : str
        The section's. Extra limbs are ``extra1``, ``extra2`` and so on.
    status : "present", "missing" or "extra"
    distance : float or None
        The Mahalanobis distance of the pose from its nearest mode; 0 for a free section, and None unless present.
    chance : float
        How often the class has this section so far out, or lacks it, or has an extra limb so large.
    coordinates : (float, float) or None
        The pose in the section's frame, mirrored if the shape fits better so.
    branch : Branch or None
        The limb on the shape, unless it is missing.
    """

    name: str
    status: Literal["present", "missing", "extra"]
    distance: float | None
    chance: float
    coordinates: tuple[float, float] | None
    branch: Branch | None

    @property
    def unlikely(self) -> bool:
        """Whether the chance is under 1 in 100."""
        return self.chance < UNLIKELY

    @property
    def tip(self) -> tuple[float, float] | None:
        """Where the limb ends, in the shape's pixels."""
        return None if self.branch is None else (float(self.branch.tip[0]), float(self.branch.tip[1]))

    def to_dict(self) -> dict[str, Any]:
        """As plain values."""
        keys = ("name", "status", "distance", "chance", "unlikely", "coordinates", "tip")
        return {key: getattr(self, key) for key in keys}


def explain(
    model: Model, names: Sequence[str], skeletons: Sequence[Skeleton], limbs: Limbs, judged: Assessment
) -> list[list[Finding]]:
    """For each shape, the findings on all sections in order, and then on its extra limbs."""
    chances, extra_chances = np.exp(-judged.surprises), np.exp(-model.layout.extra_surprise(limbs.sizes))
    explanations = []
    for shape, skeleton in enumerate(skeletons):
        findings = []
        for section, (name, limb) in enumerate(zip(names, judged.limbs[shape], strict=True)):
            chance, (a, b) = float(chances[shape, section]), judged.coordinates[shape, section].tolist()
            if limb == MISSING:
                findings.append(Finding(name, "missing", None, chance, None, None))
            else:
                distance = float(judged.distances[shape, section])
                findings.append(Finding(name, "present", distance, chance, (a, b), skeleton.protrusions[limb]))
        for number, limb in enumerate(np.setdiff1d(np.arange(len(skeleton.protrusions)), judged.limbs[shape]), 1):
            chance = float(extra_chances[limbs.starts[shape] + limb])
            findings.append(Finding(f"extra{number}", "extra", None, chance, None, skeleton.protrusions[limb]))
        explanations.append(findings)
    return explanations
