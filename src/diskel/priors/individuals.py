"""Which examples show the same individual, and so say nothing of how new ones will differ."""

import numpy as np
import scipy  # Its subpackages load when they are first used, which judging with a saved prior never does.
from numpy.lib.stride_tricks import sliding_window_view

from diskel.core.arrays import Array, Floats, Integers, as_points
from diskel.priors.plan.boundaries import POINTS, POSITION, Boundaries

_HARMONICS = np.r_[-12:0, 1:13]
_COPY_DISTANCE = 0.015  # radii: what turning and enlarging a mask does to its outline
_FEWEST_FRAMES = 12
_FEWEST_FOR_SIZE = 30  # among fewer, sizes often follow one another by chance
_SEQUENCE_STEP = 0.55  # shapes are a sequence if the next one is usually this much nearer than any other
_JUMP = 3.0  # times the usual step
_LEAST_STEP = 0.01  # of the root of the area
_WINDOW = 4  # frames
_SIZE_WEIGHT = 2.0  # against form, in finding a frame's neighbours
_NEIGHBOUR_SHARE = 0.04


def individuals(boundaries: Boundaries, runs: Integers, times: Integers) -> Integers:
    """(n,): a number from 0 that the frames of one individual share, and so do mirrored, turned or enlarged copies."""
    forms, outlines = _forms(boundaries.traits[:, POSITION]), boundaries.traits[:, POSITION] * boundaries.radii[:, None]
    cdist = scipy.spatial.distance.cdist
    is_copy = cdist(forms, forms) < _COPY_DISTANCE
    states, nearest = np.hstack([_forms(outlines), _SIZE_WEIGHT * _sizes(outlines)]), int(_NEIGHBOUR_SHARE * len(runs))
    neighbours = np.argsort(np.where(is_copy, np.inf, cdist(states, states)))[:, : 2 + nearest]
    firsts = np.arange(boundaries.size)
    for run in np.unique(runs):
        frames = np.flatnonzero(runs == run)[np.argsort(times[runs == run])]
        firsts[frames] = frames[_stretch_starts(frames, neighbours)]

    # A stretch joins the first that most of its frames are copies from. A copy of a copy need not be one, or else a
    # dense class would be one individual.
    numbers, originals = np.full(boundaries.size, -1), np.zeros(boundaries.size, bool)
    for first in np.unique(firsts):
        own = firsts == first
        frame, source = np.nonzero(is_copy[own] & originals)
        votes = np.bincount(np.unique(np.column_stack([frame, numbers[source]]), axis=0)[:, 1], minlength=1)
        is_new = votes.max() <= own.sum() / 2
        numbers[own], originals[own] = numbers.max() + 1 if is_new else votes.argmax(), is_new
    return numbers


def run_starts(outlines: Array) -> Integers:
    """(n,): the first frame of the run that each shape is in. A run ends where size or place jump.

    Unless the (n, POINTS) outlines follow one another as the frames of a video do, each is a run of its own.
    """
    indexes, middles = np.arange(len(outlines)), as_points(outlines.mean(axis=1))
    sizes = _sizes(outlines)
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


def _stretch_starts(frames: Integers, neighbours: Integers) -> Integers:
    """For each frame of a run, where its stretch starts. One individual may follow another with no jump between them.

    An individual's frames are one another's nearest neighbours. So the stretches are those that hold most such links
    beyond chance (Newman's modularity), and dynamic programming finds them.
    """
    count, ranks = len(frames), np.zeros(len(neighbours), int)
    ranks[frames] = np.arange(1, count + 1)
    links = np.zeros((count + 1, count + 1))
    links[ranks[frames, None], ranks[neighbours[frames]]] = 1 / neighbours.shape[1]
    totals, best, starts = links.cumsum(axis=0).cumsum(axis=1), np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(_FEWEST_FRAMES // 2, count + 1):
        start = np.append(0, np.arange(_FEWEST_FRAMES // 2, end + 1 - _FEWEST_FRAMES // 2))
        within = totals[end, end] - totals[start, end] - totals[end, start] + totals[start, start]
        gains = best[start] + within - (end - start) ** 2 / len(neighbours)
        best[end], starts[end] = gains.max(), start[gains.argmax()]
    firsts, end = np.zeros(count, int), count
    while end:
        firsts[starts[end] : end], end = starts[end], starts[end]
    return firsts


def _is_sequence(states: Floats, fewest: int) -> bool:
    steps = np.linalg.norm(np.diff(states, axis=0), axis=1)
    steps = steps[steps > 0]  # Exact repeats make no sequence.
    if len(steps) < fewest - 1:
        return False
    apart = scipy.spatial.distance.pdist(states[:: -(-len(states) // 100)])
    return bool(np.median(steps) < _SEQUENCE_STEP * np.median(apart))


def _sizes(outlines: Array) -> Floats:
    """(n, 1): the roots of the areas."""
    return np.sqrt(abs((outlines.conj() * np.roll(outlines, -1, axis=1)).imag.sum(axis=1, keepdims=True)) / 2)


def _forms(outlines: Array) -> Floats:
    """The sizes of the harmonics, which moving, turning and mirroring leave alone."""
    return abs(np.fft.fft(outlines)[:, _HARMONICS]) / POINTS
