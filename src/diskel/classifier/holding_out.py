"""Which examples are held out together, so that none is judged by its own copy or its own group."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from diskel.classifier.evidence.neighbors import ASKED, Neighbors
from diskel.classifier.evidence.voting import NEAR_COPY
from diskel.core.arrays import Booleans, Integers

_FOLDS = 10
_SURE_COPY = 0.08  # a distance
_COPY_SHARE = 0.4  # of the distance to an example's median classmate


class Fold(NamedTuple):
    """Rows of examples."""

    left_out: Integers
    scored: Integers  # some of those whose class is still taught without them


def find_families(own: Neighbors, classes: Integers, groups: Integers) -> Integers:
    """(n,): a number that the examples of one group share, and so do copies, even if turned or mirrored.

    Twins of different classes, such as the b and d of one font, count as copies: each would argue against the other.
    """
    distances = own.distances[..., ASKED]
    classmates = (classes[own.rows] == classes[:, None]) & np.isfinite(distances)
    ordered = np.sort(np.where(classmates, distances, np.inf), axis=1)
    usual = np.take_along_axis(ordered, (classmates.sum(axis=1, keepdims=True) - 1) // 2, axis=1)
    limits = np.where(np.isfinite(usual), _COPY_SHARE * usual, 0).clip(_SURE_COPY * classmates, NEAR_COPY)
    copy, place = np.nonzero(distances < limits)
    links = np.ones(len(copy)), (groups[copy], groups[own.rows[copy, place]])
    return connected_components(sparse.coo_array(links, (groups.max() + 1,) * 2), directed=False)[1][groups]


def deal_folds(classes: Integers, families: Integers, count: int) -> Integers:
    """(n,): each example's fold. Families stay whole, and those of one class are dealt out in turn."""
    firsts, members = np.unique(families, return_index=True, return_inverse=True)[1:]
    order = np.lexsort([np.random.default_rng(0).random(len(firsts)), classes[firsts]])
    return (np.argsort(order) % count)[members]


def is_taught_elsewhere(classes: Integers, parts: Integers) -> Booleans:
    """(n,): whether each example's class has one in another part, such as another fold."""
    return np.bincount(np.unique(np.column_stack([classes, parts]), axis=0)[:, 0])[classes] > 1


def choose_folds(classes: Integers, families: Integers, most: int) -> list[Fold]:
    """As many folds as it takes to score `most` examples."""
    dealt, folds = deal_folds(classes, families, _FOLDS), []
    scorable = np.random.default_rng(0).permutation(np.flatnonzero(is_taught_elsewhere(classes, dealt)))
    for fold in range(_FOLDS):
        scored = scorable[dealt[scorable] == fold][:most]
        if len(scored):
            folds.append(Fold(np.flatnonzero(dealt == fold), np.sort(scored)))
        most -= len(scored)
    return folds


def sample_classes(classes: Integers, most: int, least_of_a_class: int) -> Integers:
    """Up to `most` rows. If there are many classes, some are left out so that the others keep their classmates."""
    rng = np.random.default_rng(0)
    keys = rng.permutation(classes.max() + 1)[classes]
    order = np.lexsort([rng.random(len(classes)), keys])
    ranks = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return np.sort(order[np.argsort(ranks // least_of_a_class, kind="stable")[:most]])
