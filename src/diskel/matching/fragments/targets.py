"""From one query to many shapes, by the stretches of outline that they share."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.rings import smooth
from diskel.matching.fragments._gapped import GappedTables, align_all, make_tables, row_counts, trace_pairs
from diskel.matching.fragments._placing import ClosestPoints, Superpositions
from diskel.matching.fragments.contours import HEADING, TARGET_SAMPLES, Contours
from diskel.matching.fragments.seeds import QUERY_CUTS, TARGET_CUTS, Fragments, seed_placements
from diskel.matching.stored import StoredShapes

# Superpositions are improved in rounds that look at every so many points. Two of each target go on after the first.
_FIRST_STRIDE = 8
_LATER_STRIDES = (4, 2)
_DISTINCT = 0.2  # those two differ by at least this, if they can

_SHRINKING_COST = 0.3  # for the logarithm of the scale: a small target can hide in any corner of the query
_PLAINNESS_COST = 0.02  # for the logarithm of the perimeter: a plain target fits a little of anything
_MISFIT_BLUR = 1.5  # in points
_MOST_MISFIT = 0.7


class PartialHits(NamedTuple):
    """The targets that fit a query best, nearest first."""

    rows: Integers
    distances: Floats  # about the share of the query's outline that the target leaves unexplained
    placements: Superpositions


class PairedPoints(NamedTuple):
    """m points evenly spaced round a query's outer outline, and their partners on one target."""

    points: Array  # (m,) complex, in the query's pixels
    matched: Booleans  # (m,)
    misfits: Floats  # (m,): from 0 for a perfect partner to 1 for none
    paired: Integers  # (p,): which points have a partner
    partners: Array  # (p,) complex, in the target's pixels
    mirrored: bool


class Targets:
    """Shapes that are made ready once, to be laid on any number of queries.

    Parameters
    ----------
    contours : Contours
        From `Contours.as_targets`.
    mirror, max_turn
        As in `match`.
    """

    def __init__(self, contours: Contours, mirror: bool, max_turn: float) -> None:
        self._size, self._max_turn = len(contours.perimeters), math.radians(max_turn)
        # Row i + size is then the mirror image of row i.
        self._contours = contours.with_mirror_images() if mirror else contours
        self._fragments = Fragments.cut(self._contours, TARGET_CUTS)

    def nearest(self, query: Contours, among: Integers | None = None, most: int | None = None) -> PartialHits:
        """Rank the targets for one query: all, or those in the rows `among`.

        For speed, only the `most` best placements may be aligned. Targets with none of those are then left out.
        """
        rows = np.arange(len(self._contours.perimeters))
        placements = self._place(query, rows if among is None else rows.reshape(-1, self._size)[:, among].ravel())
        placements = placements.take(np.argsort(-placements.coverages, kind="stable")[:most])
        distances = self._distances(query, placements, make_tables())[0]
        order = np.argsort(distances, kind="stable")
        best = order[np.sort(np.unique(placements.targets[order] % self._size, return_index=True)[1])]
        return PartialHits(placements.targets[best] % self._size, distances[best], placements.take(best))

    def paired_points(self, query: Contours, hits: PartialHits) -> PairedPoints:
        """How a query aligns with its best hit."""
        placement, tables = hits.placements.take(np.array([0])), make_tables()
        count = self._distances(query, placement, tables)[1][0]
        rows, columns = trace_pairs(tables, count).T
        target, mirrored = placement.targets[0], bool(placement.targets[0] >= self._size)
        misfits = np.ones(count)
        misfits[rows] = (1 - tables.gains[rows, columns] / tables.worths[rows]).clip(0, 1)
        points = query.points()[0, tables.samples[:count]]
        # A partner is one of few samples, so it may slide up to half a step along its outline.
        samples, factor = (placement.target_anchors[0] + columns) % TARGET_SAMPLES, placement.factors[0]
        partners = self._contours.points()[target, samples]
        tangents = np.exp(2j * np.pi * self._contours.channels[target, HEADING, samples])
        slides = (((points[rows] - placement.shifts[0]) / factor - partners) / tangents).real
        reach = self._contours.perimeters[target] / TARGET_SAMPLES / 2
        partners = partners + tangents * slides.clip(-reach, reach)
        # Sharp tips fit badly just by being sampled differently, so it is a stretch that counts as matched or not.
        matched = smooth(misfits[:, None], _MISFIT_BLUR)[:, 0] < _MOST_MISFIT
        partners = self._contours.to_pixels(target, -partners.conj() if mirrored else partners)
        return PairedPoints(query.to_pixels(0, points), matched, misfits, rows, partners, mirrored)

    def _place(self, query: Contours, rows: Integers) -> Superpositions:
        """The two best placements of each of some rows of the contours."""
        closest, channels = ClosestPoints(query.channels[0]), self._contours.channels
        seeds = seed_placements(Fragments.cut(query, QUERY_CUTS), self._fragments, rows, self._max_turn)
        closest.improve(channels, seeds, _FIRST_STRIDE, self._max_turn)
        coverages, factors, shifts = (
            array.reshape(len(rows), -1) for array in (seeds.coverages, seeds.factors, seeds.shifts)
        )
        best = np.arange(len(rows)) * coverages.shape[1] + coverages.argmax(axis=1)
        alike = np.abs(factors - seeds.factors[best, None]) + np.abs(shifts - seeds.shifts[best, None]) < _DISTINCT
        second = np.arange(len(rows)) * coverages.shape[1] + (coverages - alike).argmax(axis=1)
        placements = seeds.take(np.append(best, second))
        for stride in _LATER_STRIDES:
            closest.improve(channels, placements, stride, self._max_turn)
        return placements

    def _distances(self, query: Contours, placements: Superpositions, tables: GappedTables) -> tuple[Floats, Integers]:
        """For each placement, its distance and how many points of the query were aligned."""
        scales, perimeters = np.abs(placements.factors), self._contours.perimeters[placements.targets]
        losses, counts = np.empty(len(scales)), row_counts(query.perimeters[0] / (perimeters * scales))
        align_all(query.channels[0], self._contours.channels, placements, counts, tables, losses)
        losses += _SHRINKING_COST * np.log(1 / scales).clip(0)
        losses += _PLAINNESS_COST * np.log(query.perimeters[0] / perimeters)
        return losses.clip(0), counts


def partial_distances(query: Contours, shapes: StoredShapes, mirror: bool, max_turn: float) -> Floats:
    """(n,): how much of one query each shape leaves unexplained."""
    hits = Targets(Contours.of(shapes).as_targets(), mirror, max_turn).nearest(query)
    return hits.distances[np.argsort(hits.rows)]
