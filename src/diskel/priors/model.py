"""A layout with a prior for each of its sections: all that is needed to judge shapes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.matching.feedback import UNKNOWN, Poses
from diskel.priors._labelling import EXTRA, Labelling
from diskel.priors.declarations import Declaration
from diskel.priors.discovery import Discovery, Reading
from diskel.priors.frames import FRAMES, coordinates, log_areas
from diskel.priors.layout import Layout
from diskel.priors.limbs import Limbs, mirrored
from diskel.priors.section import SectionPrior, fit_section

MISSING = -1

_AS_GIVEN = 4.0  # a symmetric body is read as given, unless mirroring it gains this much log-likelihood
_ANY_TIP = 0.7  # the logarithm of the area over which the tip of an arbitrary limb might lie


class Assessment(NamedTuple):
    """How each of n shapes stands under a prior of m sections."""

    limbs: Integers  # (n, m): which of its protrusions each section is, or MISSING
    coordinates: Floats  # (n, m, 2), in each section's frame; 0 where missing
    distances: Floats  # (n, m): Mahalanobis; 0 where missing
    surprises: Floats  # (n, m): minus the logarithm of the chance of so odd a pose, or of the section's absence
    extra_surprises: Floats  # (n,): the same for the largest extra limb; 0 if there is none
    build_surprises: Floats  # (n,): the same for the proportions of the limbs, all together
    layout_fits: Floats  # (n,): the log-likelihood of the limbs' order and proportions, over an arbitrary shape's
    pose_fits: Floats  # (n,): the same for their poses. Both compare between priors: a wide one gains less
    mirrored: Booleans  # (n,)

    @property
    def oddness(self) -> Floats:
        """All the surprises in one figure. Their root sum of squares lets one odd limb show among many."""
        return np.linalg.norm(np.column_stack([self.surprises, self.extra_surprises, self.build_surprises]), axis=1)

    @property
    def log_likelihoods(self) -> Floats:
        """The sum of both fits."""
        return self.layout_fits + self.pose_fits

    def where(self, chosen: Booleans, other: "Assessment") -> "Assessment":
        """This for the chosen shapes, and the other for the rest."""
        return Assessment._make(np.where(chosen, own.T, rest.T).T for own, rest in zip(self, other, strict=True))


class Model(NamedTuple):
    """The fitted part of a prior."""

    layout: Layout
    sections: tuple[SectionPrior, ...]
    mirror: bool
    symmetric: bool

    def assess(self, limbs: Limbs) -> Assessment:
        """Judge each shape, on the side that suits it better."""
        sides = self.assess_sides(limbs)
        return sides[-1].where(self.mirror_gains(sides) > _AS_GIVEN * self.symmetric, sides[0])

    def assess_sides(self, limbs: Limbs) -> list[Assessment]:
        """Judge each shape as given and, if the prior allows it, mirrored."""
        labelling = self.layout.label(limbs, self.mirror)
        return [self._assess_side(limbs, labelling, side) for side in range(1 + self.mirror)]

    @staticmethod
    def mirror_gains(sides: Sequence[Assessment]) -> Floats:
        """How much better each shape fits on the last of the sides than on the first."""
        return sides[-1].layout_fits - sides[-1].oddness - sides[0].layout_fits + sides[0].oddness

    def corners(self, limbs: Limbs, judged: Assessment) -> Array:
        """(n, m, 4): each section of each judged shape, on its side; 0 where missing."""
        shapes, sections = np.nonzero(judged.limbs != MISSING)
        rows, labels = limbs.starts[shapes] + judged.limbs[shapes, sections], np.full(len(limbs.sizes), EXTRA)
        labels[rows] = sections
        corners = np.zeros((*judged.limbs.shape, 4), complex)
        corners[shapes, sections] = section_corners(self.layout, limbs, labels, 0)[rows]
        return np.where(judged.mirrored[:, None, None], mirrored(corners), corners)

    def poses(self, limbs: Limbs, theta: float) -> Poses:
        """What matching needs."""
        labelling = self.layout.label(limbs, self.mirror)
        sides = (labelling.scores[1] > labelling.scores[0] + 1e-6).astype(np.int64)[limbs.owners]
        sections = labelling.sections[sides, np.arange(len(sides))]
        corners = section_corners(self.layout, limbs, sections, 0)
        both_ways = np.stack([corners, mirrored(corners)], axis=1)
        # Only frames in use are measured. The last entry of each table is the one that EXTRA indexes.
        names = [frame for frame in FRAMES if any(section.frame_name == frame for section in self.sections)]
        frames = np.array([*(names.index(section.frame_name) for section in self.sections), UNKNOWN])
        metrics = [(part.kind != "free") * part.whitening.T @ part.whitening / theta**2 for part in self.sections]
        measured = np.stack([coordinates(both_ways, frame) for frame in names], axis=1)
        return Poses(measured, frames[sections], sides, np.array([*metrics, np.zeros((2, 2))])[sections])

    def _assess_side(self, limbs: Limbs, labelling: Labelling, side: int) -> Assessment:
        size, labels = (limbs.shape_count, self.layout.size), labelling.sections[side]
        found = Assessment(
            limbs=np.full(size, MISSING),
            coordinates=np.zeros((*size, 2)),
            distances=np.zeros(size),
            surprises=np.tile(self.layout.missing_surprise(), (size[0], 1)),
            extra_surprises=np.zeros(size[0]),
            build_surprises=self._build_surprises(limbs, labels, side),
            layout_fits=labelling.scores[side],
            pose_fits=np.zeros(size[0]),
            mirrored=np.full(size[0], bool(side)),
        )
        corners = section_corners(self.layout, limbs, labels, side)
        for index, section in enumerate(self.sections):
            rows = np.flatnonzero(labels == index)
            shapes, points = limbs.owners[rows], coordinates(corners[rows], section.frame_name)
            found.limbs[shapes, index], found.coordinates[shapes, index] = rows - limbs.starts[shapes], points
            found.distances[shapes, index], found.surprises[shapes, index], densities = section.judge(points)
            if section.kind != "free":
                found.pose_fits[shapes] += densities - log_areas(corners[rows], section.frame_name) + _ANY_TIP
        extra = labels == EXTRA
        np.maximum.at(found.extra_surprises, limbs.owners[extra], self.layout.extra_surprise(limbs.sizes[extra]))
        return found

    def _build_surprises(self, limbs: Limbs, labels: Integers, side: int) -> Floats:
        counted = np.array([*(section.kind != "free" for section in self.sections), False])[labels]
        misfits = counted * self.layout.misfits(limbs.features[side], labels)
        return (limbs.per_shape(misfits) / np.sqrt(limbs.per_shape(counted).clip(1))).clip(0)


def section_corners(layout: Layout, limbs: Limbs, sections: Integers, side: int) -> Array:
    """(p, 4): the corners of limbs that have been labelled, on one side."""
    corners = limbs.corners(np.append(layout.absence < 0.5, False)[sections])
    return mirrored(corners) if side else corners


def fit_model(
    found: Discovery,
    limbs: Limbs,
    reading: Reading,
    mirror: bool,
    declarations: Sequence[Declaration],
    withheld: int = 0,
) -> Model:
    """Fit each section of a layout to the examples that the reading uses."""
    labels = reading.labelling.sections
    corners = np.stack([section_corners(found.layout, limbs, labels[side], side) for side in range(2)])
    owners, used = np.broadcast_to(limbs.owners, labels.shape), reading.used[:, limbs.owners]
    sections = []
    for index, declared in enumerate(declarations):
        # Where the only examples of a section are held out, they must serve after all.
        rows = used & (labels == index) if (labels[used] == index).any() else labels == index
        sections.append(fit_section(corners[rows], owners[rows], declared, withheld))
    return Model(found.layout, tuple(sections), mirror, found.symmetric)
