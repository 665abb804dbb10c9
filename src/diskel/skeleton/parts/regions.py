"""The regions that cuts leave, with the shape's own vertices, so that they tile it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from diskel.core.arrays import Floats, Integers
from diskel.core.rings import arc_lengths
from diskel.shape.pieces import polygons_in
from diskel.skeleton.holes import SEAM_WIDTH
from diskel.skeleton.outline import Outline

Stretch = tuple[int, int]  # the first and last sample; they may run past the outline's last, and then wrap


@dataclass(frozen=True, eq=False)
class PartRegion:
    """Stretches of an outline, each joined to the next by a cut.

    Attributes
    ----------
    outline : Outline
    stretches : sequence of (int, int)
    within : shapely.Polygon, optional
        The whole shape, where the part might otherwise cover a hole or the ground.
    """

    outline: Outline
    stretches: Sequence[Stretch]
    within: shapely.Polygon | None

    def samples(self) -> Integers:
        """The outline samples on the part's edge, in order."""
        runs = [np.arange(first, last + 1) for first, last in self.stretches]
        return np.concatenate(runs) % len(self.outline.exact)

    def polygon(self) -> shapely.Polygon:
        """The region as a valid polygon."""
        along = arc_lengths(self.outline.ring)
        vertices = np.concatenate([self._vertices(along, *stretch) for stretch in self.stretches])
        region = shapely.Polygon(vertices if len(vertices) > 2 else None)
        if not region.is_valid:  # A cut was made on the smoothed outline, and may graze the true one.
            region = _largest(shapely.make_valid(region))
        if len(self.outline.seams):
            region = region.buffer(SEAM_WIDTH * self.outline.cell, join_style="mitre")
        if self.within is not None:
            region &= self.within
        return shapely.orient_polygons(_largest(region))

    def _vertices(self, along: Floats, first: int, last: int) -> Floats:
        exact, ring = self.outline.exact, self.outline.ring
        laps, samples = np.divmod([first, last], len(exact))
        low, high = laps * len(ring) + np.searchsorted(along, along[-1] * samples / len(exact), "right")
        return np.concatenate([exact[samples[:1]], ring[np.arange(low, high) % len(ring)], exact[samples[1:]]])


def _largest(geometry: shapely.Geometry) -> shapely.Polygon:
    return max(polygons_in(geometry), key=shapely.area, default=shapely.Polygon())
