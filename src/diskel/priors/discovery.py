"""Finding the layout that examples share, with no labels: expectation-maximisation from the most typical ones."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.errors import InputError
from diskel.matching import Descriptions
from diskel.priors._labelling import EXTRA, Labelling
from diskel.priors.layout import Layout, aligned_features, unlikeness
from diskel.priors.limbs import FALL, PLACES, POSITION, REACH, RISE, Limbs, measure_limbs

MOST_SECTIONS = 40

_JURY = 120  # examples that settle the layout, before all refine it
_CANDIDATES = 16
_STARTS = 3
_ROUNDS = 6
_LEAST_SHARE = 0.25  # of the examples must have a limb for it to be a section
_ALIKE = 2.0  # the unlikeness within which extra limbs are taken for one new section
_MOST_EXTRAS_COMPARED = 300
_SIDEDNESS = 1.6  # what telling left from right must gain, for each section of each example
_MOST_BAD_SHARE = 0.2


class Discovery(NamedTuple):
    """A layout, and how the examples are to be read under it."""

    layout: Layout
    symmetric: bool  # whether left and right are so alike that each example counts both ways


class Reading(NamedTuple):
    """Labelled examples."""

    labelling: Labelling
    used: Booleans  # (2, n): the sides from which to learn; neither, for a bad mask


def discover(examples: Descriptions, mirror: bool) -> Discovery:
    """The layout of some examples, which should be in an order that does not depend on how they came."""
    with_limbs = np.flatnonzero(np.diff(examples.starts))
    if not len(with_limbs):
        raise InputError("no example has a limb: all are as round as a disc, so there is no pose to learn")
    jury = measure_limbs(examples.take(_evenly(with_limbs, _JURY)))
    candidates = [_layout_of(jury, index) for index in _evenly(np.arange(jury.shape_count), _CANDIDATES)]
    candidates.sort(key=lambda layout: -_fitness(layout, jury, mirror))
    settled = [_settle(Discovery(layout, False), jury, mirror, _ROUNDS) for layout in candidates[:_STARTS]]
    best = max(settled, key=lambda found: _fitness(found.layout, jury, mirror))
    if mirror:
        both_ways = _pooled(best.layout, jury)
        gain = _fitness(best.layout, jury, mirror) - both_ways.layout.label(jury, mirror).scores.mean()
        # Few examples cannot show much difference, and to confuse head and tail is the worse mistake.
        evidence = jury.shape_count / (jury.shape_count + 3)
        if gain < _SIDEDNESS * evidence * (1 - best.layout.absence).sum():
            best = _settle(both_ways, jury, mirror, _ROUNDS)
    limbs = measure_limbs(examples)
    if len(with_limbs) > _JURY:
        best = _settle(best, limbs, mirror, 2)
    layout = best.layout.take(_section_counts(limbs, read_examples(best, limbs, mirror), best.layout.size) > 0)
    return best._replace(layout=_in_standard_order(layout, mirror))


def read_examples(found: Discovery, limbs: Limbs, mirror: bool) -> Reading:
    """Label examples, choose their sides, and set aside the few that the layout does not explain."""
    labelling = found.layout.label(limbs, mirror)
    scores = labelling.scores.max(axis=0)
    used = (np.arange(2)[:, None] == labelling.scores.argmax(axis=0)) | found.symmetric
    # A bad mask fits far worse than most, and hardly better than an arbitrary shape would.
    lower, median, upper = np.quantile(scores, [0.25, 0.5, 0.75])
    bad = scores < min(lower - 3 * (upper - lower), median / 4, median - 10)
    return Reading(labelling, used & ~(bad & (bad.mean() <= _MOST_BAD_SHARE)))


def reflected(layout: Layout) -> Layout:
    """The layout of the mirror image, whose sections run the other way."""
    centres, spreads = layout.centres.copy(), layout.spreads.copy()
    centres[:, PLACES] *= -1
    for array in (centres, spreads):
        array[:, [RISE, FALL]] = array[:, [FALL, RISE]]
    return layout._replace(centres=centres, spreads=spreads).take(np.arange(layout.size)[::-1])


def _evenly(indexes: Integers, most: int) -> Integers:
    count = min(len(indexes), most)
    return indexes[(2 * np.arange(count) + 1) * len(indexes) // (2 * count)]


def _layout_of(limbs: Limbs, shape: int) -> Layout:
    own = np.arange(limbs.starts[shape], limbs.starts[shape + 1])
    largest = np.sort(own[np.argsort(-limbs.sizes[own], kind="stable")[:MOST_SECTIONS]])
    return Layout.of(limbs.features[0, largest], limbs.sizes[largest])


def _fitness(layout: Layout, limbs: Limbs, mirror: bool) -> float:
    return float(layout.label(limbs, mirror).scores.max(axis=0).mean())


def _pooled(layout: Layout, limbs: Limbs) -> Discovery:
    """The same sections, learned from each example both ways."""
    for _ in range(_ROUNDS // 2):
        layout = layout.estimate(limbs, *read_examples(Discovery(layout, True), limbs, True))
    return Discovery(layout, True)


def _settle(found: Discovery, limbs: Limbs, mirror: bool, rounds: int) -> Discovery:
    for remaining in reversed(range(rounds)):
        labelling, used = reading = read_examples(found, limbs, mirror)
        layout = found.layout.estimate(limbs, labelling, used)
        counts = _section_counts(limbs, reading, layout.size)
        # Among more than three examples, a limb that only one has is not a section.
        examples = np.count_nonzero(used.any(axis=0))
        least = max(_LEAST_SHARE * examples, 1 + (examples > 3)) * (1 + found.symmetric)
        if found.symmetric and remaining > 1:
            least /= 2  # a section that has yet to get its twin
        layout = layout.take(counts >= min(least, counts.max()))
        extra = used[:, limbs.owners] & (labelling.sections == EXTRA)
        if remaining > 1 and extra.any():
            views = (2 * limbs.owners + np.arange(2)[:, None])[extra]
            sizes = np.broadcast_to(limbs.sizes, extra.shape)[extra]
            layout = _grown(layout, aligned_features(limbs, labelling)[extra], sizes, views, least)
        found = found._replace(layout=layout.take(np.argsort(layout.centres[:, POSITION] % 1, kind="stable")))
    return found


def _section_counts(limbs: Limbs, reading: Reading, sections: int) -> Integers:
    labels = reading.labelling.sections[reading.used[:, limbs.owners]]
    return np.bincount(labels[labels != EXTRA], minlength=sections)


def _grown(layout: Layout, features: Floats, sizes: Floats, views: Integers, least: float) -> Layout:
    """The layout with a section wherever enough shapes have extra limbs that are alike."""
    seeds = np.argsort(-sizes, kind="stable")[:_MOST_EXTRAS_COMPARED]
    near = unlikeness(features[seeds], features) < _ALIKE
    while layout.size < MOST_SECTIONS:
        seed = near.sum(axis=1).argmax()
        members = near[seed].copy()
        if len(np.unique(views[members])) < 0.7 * least:
            break
        layout = layout.joined(Layout.of(features[seeds[seed], None], sizes[seeds[seed], None]))
        near[:, members] = near[members[seeds]] = False
    return layout


def _in_standard_order(layout: Layout, mirror: bool) -> Layout:
    """Start from a section that reaches far, and go toward its farther-reaching neighbours.

    Neighbours break near ties, as between two legs, so other examples of the class give the same order.
    """
    options = [
        handed.take(np.roll(np.arange(layout.size), -start))
        for handed in ([layout, reflected(layout)] if mirror else [layout])
        for start in range(layout.size)
    ]
    fading = 0.4 ** np.arange(layout.size)
    return max(options, key=lambda option: fading @ (np.exp(option.centres[:, REACH]) * (1 - option.absence)))
