"""The best order-preserving assignment of a shape's limbs to the sections of a layout."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching.rings import NO_PARTNER, read_partners, wrap
from diskel.priors.limbs import BEARING, FEATURES, POSITION, REACH

EXTRA = NO_PARTNER

# Each feature follows Student's t with this many degrees of freedom, so that one odd value cannot veto a limb.
FREEDOM = 4.0

_POWER = (FREEDOM + 1) / 2
_FARTHEST = 0.2  # of the outline: no limb is looked for farther than this from its section's place
_MOST_TRIES = 5


class Terms(NamedTuple):
    """A layout of m sections, as terms of a log-likelihood."""

    centres: Floats  # (m, FEATURES)
    weights: Floats  # (m, FEATURES): 1 / (FREEDOM * variance)
    rewards: Floats  # (m,): what a limb gains if it is just as its section expects


class Labelling(NamedTuple):
    """The result for n shapes with p limbs, as given and mirrored."""

    scores: Floats  # (2, n): the log-likelihood over that of an arbitrary shape; -inf for a side that was not tried
    sections: Integers  # (2, p): each limb's section, or EXTRA
    shifts: Floats  # (2, n, 2): what takes a shape's positions and bearings to the layout's


class _Work(NamedTuple):
    gains: Floats  # (k, m): whatever the shift
    untried: Floats  # (k, m): the gains, or -inf for pairs that some assignment has held
    totals: Floats  # (k + 1, m + 1)
    sections: Integers  # (k,)
    shift: Floats  # (2,)


@kernel
def assign(features: Floats, stakes: Floats, starts: Integers, sides: int, terms: Terms, out: Labelling) -> None:
    """Label every shape. `stakes` is what each limb costs if it stays extra; scores count up from all being so."""
    most, sections = 0, len(terms.rewards)
    for shape in range(len(starts) - 1):
        most = max(most, starts[shape + 1] - starts[shape])
    gains, untried = np.empty((most, sections)), np.empty((most, sections))
    work = _Work(gains, untried, np.zeros((most + 1, sections + 1)), np.empty(most, np.int64), np.empty(2))
    for side in range(sides):
        for shape in range(len(starts) - 1):
            first, last = starts[shape], starts[shape + 1]
            limbs = features[side, first:last]
            _fill_gains(limbs, stakes[first:last], terms, work)
            best = 0.0
            for _ in range(_MOST_TRIES):
                limb, section = _best_untried(len(limbs), untried)
                if limb < 0:
                    break
                for place in range(2):
                    work.shift[place] = terms.centres[section, place] - limbs[limb, place]
                score = _assign_from(limbs, 1 - 2 * side, limb, section, terms, work)
                untried[limb, section] = -np.inf
                if score > 0.7 * best:  # the anchor may itself have moved, so let all the pairs set the shift
                    _refine_shift(limbs, terms, work)
                    score = _assign_from(limbs, 1 - 2 * side, limb, section, terms, work)
                for i in range(len(limbs)):
                    if work.sections[i] != EXTRA:
                        untried[i, work.sections[i]] = -np.inf
                    if score > best:
                        out.sections[side, first + i] = work.sections[i]
                if score > best:
                    best, out.shifts[side, shape, 0], out.shifts[side, shape, 1] = score, work.shift[0], work.shift[1]
            out.scores[side, shape] = best


@kernel
def _fill_gains(limbs: Floats, stakes: Floats, terms: Terms, work: _Work) -> None:
    centres, weights, rewards = terms
    for i in range(len(limbs)):
        for section in range(len(rewards)):
            misfit = 1.0
            for feature in range(REACH, FEATURES):
                misfit *= 1 + (limbs[i, feature] - centres[section, feature]) ** 2 * weights[section, feature]
            work.gains[i, section] = work.untried[i, section] = stakes[i] + rewards[section] - _POWER * math.log(misfit)


@kernel
def _best_untried(count: int, untried: Floats) -> tuple[int, int]:
    best, limb, section = 0.0, -1, -1
    for i in range(count):
        for j in range(untried.shape[1]):
            if untried[i, j] > best:
                best, limb, section = untried[i, j], i, j
    return limb, section


@kernel
def _assign_from(limbs: Floats, way: int, limb: int, section: int, terms: Terms, work: _Work) -> float:
    """The best assignment under the current shift, with both rings cut open at the given limb and section."""
    centres, weights, _ = terms
    gains, _, totals, sections, shift = work
    rows, columns = len(limbs), len(centres)
    for row in range(rows):
        i = (limb + way * row) % rows
        position, bearing = limbs[i, POSITION] + shift[POSITION], limbs[i, BEARING] + shift[BEARING]
        for column in range(columns):
            j = section + column - columns * (section + column >= columns)
            total = max(totals[row, column + 1], totals[row + 1, column])
            along = wrap(position - centres[j, POSITION])
            if abs(along) < _FARTHEST and totals[row, column] + gains[i, j] > total:
                around = wrap(bearing - centres[j, BEARING])
                misfit = (1 + along**2 * weights[j, POSITION]) * (1 + around**2 * weights[j, BEARING])
                total = max(total, totals[row, column] + gains[i, j] - _POWER * math.log(misfit))
            totals[row + 1, column + 1] = total
    read_partners(totals, rows, columns, limb, section, way, sections)
    return totals[rows, columns]


@kernel
def _refine_shift(limbs: Floats, terms: Terms, work: _Work) -> None:
    """Two steps of reweighted least squares."""
    centres, weights, _ = terms
    for step in range(4):
        place, pull, mass = step % 2, 0.0, 1e-9
        for i in range(len(limbs)):
            j = work.sections[i]
            if j != EXTRA:
                error = wrap(centres[j, place] - limbs[i, place] - work.shift[place])
                weight = weights[j, place] / (1 + error**2 * weights[j, place])
                pull, mass = pull + weight * error, mass + weight
        work.shift[place] += pull / mass
