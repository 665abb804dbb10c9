"""Which examples show the same individual, and so say nothing of how new ones will differ."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, pdist

from diskel.core.arrays import Array, Floats, Integers, as_points
from diskel.priors.plan.contours import POINTS, POSITION, Contours

_HARMONICS = np.r_[-12:0, 1:13]
_COPY_DISTANCE = 0.015  # radii: what turning and enlarging a mask does to its outline
_FEWEST_FRAMES = 12
_FEWEST_FOR_SIZE = 30  # among fewer, sizes often follow one another by chance
_SEQUENCE_STEP = 0.55  # shapes are a sequence if the next one is usually this much nearer than any other
_JUMP = 3.0  # times the usual step
_LEAST_STEP = 0.01  # of the root of the area
_WINDOW = 4  # frames


def individuals(contours: Contours, runs: Integers) -> Integers:
    """(n,): a number from 0 that the frames of one run share, and so do mirrored, turned or enlarged copies."""
    forms = _forms(contours.traits[:, POSITION])
    is_copy, originals = cdist(forms, forms) < _COPY_DISTANCE, np.arange(contours.size)
    for index in range(contours.size):  # A copy of a copy need not be one, or a dense class would be one individual.
        originals[index] = (is_copy[index] & (originals == np.arange(contours.size))).argmax()
    _, firsts, members = np.unique(runs, return_index=True, return_inverse=True)
    links = np.tile(np.arange(contours.size), 2), np.concatenate([originals, firsts[members]])
    return connected_components(coo_array((np.ones(2 * contours.size), links), (contours.size,) * 2), False)[1]


def run_starts(outlines: Array) -> Integers:
    """(n,): the first frame of the run that each shape is in. A run ends where size or place jump.

    Unless the (n, POINTS) outlines follow one another as the frames of a video do, each is a run of its own.
    """
    indexes, middles = np.arange(len(outlines)), as_points(outlines.mean(axis=1))
    sizes = np.sqrt(abs((outlines.conj() * np.roll(outlines, -1, axis=1)).imag.sum(axis=1, keepdims=True)) / 2)
    # Frames that were cropped about their subject keep nothing but its size.
    states = np.hstack([_forms(outlines), middles])
    if not (_is_sequence(states, _FEWEST_FRAMES) or _is_sequence(sizes, _FEWEST_FOR_SIZE)):
        return indexes
    measures = np.hstack([sizes, middles])
    usual = np.quantile(abs(np.diff(measures, axis=0)), 0.75, axis=0) + _LEAST_STEP * np.median(sizes)
    # A bad frame or a quick move starts no run: all the frames before must be far from all those after.
    windows = sliding_window_view(np.pad(measures, [(_WINDOW, _WINDOW - 1), (0, 0)], "edge"), _WINDOW, axis=0)
    lows, highs = windows.min(axis=2), windows.max(axis=2)
    gaps = np.maximum(lows[_WINDOW:] - highs[:-_WINDOW], lows[:-_WINDOW] - highs[_WINDOW:])
    return np.maximum.accumulate(indexes * (gaps > _JUMP * usual).any(axis=1))


def _is_sequence(states: Floats, fewest: int) -> bool:
    steps = np.linalg.norm(np.diff(states, axis=0), axis=1)
    steps = steps[steps > 0]  # Exact repeats make no sequence.
    if len(steps) < fewest - 1:
        return False
    return bool(np.median(steps) < _SEQUENCE_STEP * np.median(pdist(states[:: -(-len(states) // 100)])))


def _forms(outlines: Array) -> Floats:
    """The sizes of the harmonics, which moving, turning and mirroring leave alone."""
    return abs(np.fft.fft(outlines)[:, _HARMONICS]) / POINTS
