"""Which examples are held out together, so that none is scored by its own copy or its own group."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from diskel.classifier.voting.aligner import AS_REQUESTED
from diskel.classifier.voting.nearest import NearestExamples
from diskel.classifier.voting.votes import NEAR_COPY
from diskel.core.arrays import Booleans, Integers

_FOLDS = 10
_SURE_COPY = 0.08  # a distance
_COPY_SHARE = 0.4  # of the distance to an example's median classmate


class Fold(NamedTuple):
    """Rows of examples, in increasing order."""

    left_out: Integers
    scored: Integers  # some of those, whose classes still have examples without them


def merge_copies(nearest: NearestExamples, classes: Integers, groups: Integers) -> Integers:
    """(n,): the examples' groups, joined wherever one holds a copy from another, even a turned or mirrored one.

    Twins of different classes, such as the b and d of one font, count as copies: each would argue against the other.
    """
    distances = nearest.distances[..., AS_REQUESTED]
    classmates = (classes[nearest.rows] == classes[:, None]) & np.isfinite(distances)
    ordered = np.sort(np.where(classmates, distances, np.inf), axis=1)
    medians = np.take_along_axis(ordered, (classmates.sum(axis=1, keepdims=True) - 1) // 2, axis=1)
    limits = np.where(np.isfinite(medians), _COPY_SHARE * medians, 0).clip(_SURE_COPY * classmates, NEAR_COPY)
    copy, place = np.nonzero(distances < limits)
    links = np.ones(len(copy)), (groups[copy], groups[nearest.rows[copy, place]])
    return connected_components(sparse.coo_array(links, (groups.max() + 1,) * 2), directed=False)[1][groups]


def assign_folds(classes: Integers, groups: Integers, count: int) -> Integers:
    """(n,): each example's fold. Groups stay whole, and those of one class are dealt out in turn."""
    firsts, members = np.unique(groups, return_index=True, return_inverse=True)[1:]
    order = np.lexsort([np.random.default_rng(0).random(len(firsts)), classes[firsts]])
    return (np.argsort(order) % count)[members]


def has_classmate_elsewhere(classes: Integers, parts: Integers) -> Booleans:
    """(n,): whether each example's class is still known once its part, such as its fold or group, is left out."""
    return np.bincount(np.unique(np.column_stack([classes, parts]), axis=0)[:, 0])[classes] > 1


def choose_folds(classes: Integers, groups: Integers, most: int) -> list[Fold]:
    """As many folds as it takes to score `most` examples."""
    assigned, folds = assign_folds(classes, groups, _FOLDS), []
    scorable = np.random.default_rng(0).permutation(np.flatnonzero(has_classmate_elsewhere(classes, assigned)))
    for fold in range(_FOLDS):
        scored = scorable[assigned[scorable] == fold][:most]
        if len(scored):
            folds.append(Fold(np.flatnonzero(assigned == fold), np.sort(scored)))
        most -= len(scored)
    return folds


def scored_rows(folds: list[Fold]) -> Integers:
    """Those of any number of folds, fold by fold."""
    return np.concatenate([np.arange(0), *(fold.scored for fold in folds)])


def sample_by_class(classes: Integers, most: int, least_of_a_class: int) -> Integers:
    """Up to `most` rows. If there are many classes, some are left out so that the others keep their classmates."""
    rng = np.random.default_rng(0)
    keys = rng.permutation(classes.max() + 1)[classes]
    order = np.lexsort([rng.random(len(classes)), keys])
    ranks = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return np.sort(order[np.argsort(ranks // least_of_a_class, kind="stable")[:most]])
