"""From cuts to parts, each with its axis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Floats, Integers, as_complex, as_points
from diskel.core.rings import moments
from diskel.skeleton.fields.field import Field
from diskel.skeleton.parts.cuts import Cut
from diskel.skeleton.parts.part import Part
from diskel.skeleton.parts.regions import PartRegion

_STRAIGHT = 0.85  # a body is straight if its long axis stays inside it for this share of its extent
_LONGEST_SWERVE = 4  # steps for each cell of an end's radius


class _End(NamedTuple):
    """Where an axis starts or stops."""

    point: Floats
    node: int
    radius: float  # the axis is straight this near; the cheapest way would swerve to the deeper side of a cut


@dataclass(frozen=True)
class PartBuilder:
    """Builds the parts of one shape.

    Attributes
    ----------
    field : Field
    reach : (m,) array
        How far each outline sample lies from the centre.
    inner_nodes : (m,) array
        The field's node beside each.
    within : shapely.Polygon or None
        As for a `PartRegion`.
    """

    field: Field
    reach: Floats
    inner_nodes: Integers
    within: shapely.Polygon | None

    def parts(self, cuts: Sequence[Cut], as_given: bool = False) -> tuple[Part, ...]:
        """The body, and then each limb before its children.

        Limbs go clockwise from the one that reaches farthest or, if they have no children, may stay `as_given`.
        """
        count = len(self.reach)
        start = max(cuts, key=lambda cut: self.reach[cut.tip]).start if cuts else 0
        limbs = _in_order(cuts, start, start + count, count)
        region = self._region(start, start + count, limbs)
        body = Part(None, None, None, self._body_axis(region), region)
        parts = [*self._limbs(body, limbs)]
        if as_given:
            parts = [parts[rank] for rank in np.argsort(_round_from(start, cuts, count))]
        return (body, *parts)

    def _limbs(self, parent: Part, cuts: list[Cut]) -> Iterator[Part]:
        outline, count = self.field.outline, len(self.reach)
        for cut in cuts:
            children = _in_order(cut.children, cut.start, cut.end, count)
            onward = next((child for child in children if child.branch is cut.branch), None)
            axis = self._axis(self._middle(cut), self._middle(onward) if onward else self._on_outline(cut.tip))
            ends = outline.exact[[cut.start % count, cut.end % count]]
            part = Part(parent, cut.branch, ends, axis, self._region(cut.start, cut.end, children))
            parent.children.append(part)
            yield part
            yield from self._limbs(part, children)

    def _region(self, start: int, end: int, children: list[Cut]) -> PartRegion:
        edges = [start, *(edge for child in children for edge in (child.start, child.end)), end]
        return PartRegion(self.field.outline, [*pairwise(edges)][::2], self.within)

    def _on_outline(self, sample: int) -> _End:
        return _End(self.field.outline.exact[sample], self.inner_nodes[sample], 0)

    def _middle(self, cut: Cut) -> _End:
        outline, samples = self.field.outline, np.array([cut.start, cut.end]) % len(self.reach)
        node, (first, last) = self.field.node_near(outline.points[samples].mean(axis=0)), outline.exact[samples]
        return _End(
            (first + last) / 2, self.inner_nodes[samples[0]] if node is None else node, math.dist(first, last) / 2
        )

    def _axis(self, base: _End, tip: _End) -> Floats:
        way = self.field.outline.to_pixels(self.field.way(base.node, tip.node)[2:-2])
        first, last = self._swerve(way, base), len(way) - self._swerve(way[::-1], tip)
        return np.concatenate([[base.point], way[first:last], [tip.point]])

    def _swerve(self, way: Floats, start: _End) -> int:
        """How many points a way spends near its start. A loop that comes back there later does not count."""
        early = way[: int(_LONGEST_SWERVE * start.radius / self.field.outline.cell)]
        return int(np.flatnonzero(np.hypot(*(early - start.point).T) < start.radius).max(initial=-1)) + 1

    def _body_axis(self, region: PartRegion) -> Floats:
        """The long axis of a straight body, and the way between the far ends of a bent one."""
        samples, exact = region.samples(), self.field.outline.exact
        last = samples[self.reach[samples].argmax()]
        if (axis := _long_axis(exact[samples], toward=exact[last])) is not None:
            return axis
        first = samples[self.field.reach_from(self.inner_nodes[last])[0][samples].argmax()]
        return self._axis(self._on_outline(first), self._on_outline(last))


def _round_from(start: int, cuts: Sequence[Cut], count: int) -> list[int]:
    """The indexes of cuts, in the order in which their tips follow a sample."""
    return sorted(range(len(cuts)), key=lambda index: (cuts[index].tip - start) % count)


def _in_order(cuts: Sequence[Cut], start: int, end: int, count: int) -> list[Cut]:
    """Cuts numbered on from `start`, and trimmed so that they keep within that stretch and clear of one another."""
    ordered = []
    for cut in (cuts[index] for index in _round_from(start, cuts, count)):
        tip = start + (cut.tip - start) % count
        first = tip - (cut.tip - cut.start) % count
        ordered.append(replace(cut, start=first, end=first + cut.end - cut.start))
    for cut in ordered:
        cut.start = min(max(cut.start, start), end)
        cut.end = start = max(min(cut.end, end), cut.start)
    return ordered


def _long_axis(ring: Floats, toward: Floats) -> Floats | None:
    """The (2, 2) ends of the line along a region through its centroid, unless the region bends away from it."""
    region = moments(ring)
    if not region.area > 0:
        return None
    middle, direction = as_complex(region.centroid), np.exp(1j * region.angle)
    direction *= 1 if ((as_complex(toward) - middle) / direction).real >= 0 else -1
    here = (as_complex(ring) - middle) / direction
    after = np.roll(here, -1)
    crossing = (here.imag > 0) != (after.imag > 0)
    places = (here.conj() * after).imag[crossing] / (after - here).imag[crossing]
    behind, ahead = places[places < 0], places[places >= 0]
    if len(behind) % 2 == 0 or ahead.min() - behind.max() < _STRAIGHT * np.ptp(here.real):
        return None
    return as_points(middle + direction * np.array([behind.max(), ahead.min()]))
