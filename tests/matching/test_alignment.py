"""The vector kernels against plain arithmetic."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from diskel.matching.aligning import _alignment as alignment
from diskel.matching.aligning._tracing import trace_best
from diskel.matching.aligning.layout import CODE_PLACES, EVEN_VALUES, POINTS, STEP, VALUES, unpack_codes
from diskel.matching.describing._context import inner_paths, unpack_heading, unpack_length

seeds = st.integers(0, 10_000)


def pack_codes(values):
    return values.reshape(*values.shape[:-2], -1).take(CODE_PLACES.argsort(), axis=-1)


def wavy_values(rng):
    waves = np.exp(2j * np.pi * np.outer(np.arange(POINTS), np.arange(1, 5)) / POINTS)
    return (waves @ (rng.normal(0, 9, (4, VALUES, 2)) @ [1, 1j])).real.round().astype(np.int8)


def mirror_image(values):
    return values[::-1] * np.where(np.arange(VALUES) < EVEN_VALUES, 1, -1).astype(np.int8)


def plain_alignment(first, second):
    """A textbook edit distance within the band, from every start, with the same slack at both ends."""
    costs, slack, best = np.floor(cdist(first, second)), alignment.SLACK, np.inf
    offsets = range(-alignment.BAND, alignment.BAND + 1)
    for start in range(0, POINTS, STEP):
        totals = dict.fromkeys(range(-slack, slack + 1), 0)
        for i in range(POINTS):
            above, totals = totals, {}
            for offset in offsets:
                paired = above.get(offset, np.inf) + costs[i, (start + i + offset) % POINTS]
                skipped = min(above.get(offset + 1, np.inf), totals.get(offset - 1, np.inf)) + alignment.GAP
                totals[offset] = min(paired, skipped)
        best = min(best, *(totals[offset] for offset in range(-slack, slack + 1)))
    return best


def aligned(first, second):
    work = alignment.workspace()
    alignment.take_shape(work, 0, pack_codes(first))
    alignment.take_shape(work, 1, pack_codes(second))
    alignment.fill_costs(work, alignment.EVERY_POINT)
    alignment.align(work, alignment.EVERY_POINT, False)
    costs = [alignment.cheapest_start(work, side) for side in (0, 1)]
    alignment.align(work, alignment.EVERY_POINT, True)
    assert costs == [alignment.cheapest_start(work, side) for side in (0, 1)]
    return work, *costs


@given(seeds)
def test_the_cost_is_that_of_a_plain_alignment(seed):
    rng = np.random.default_rng(seed)
    first, second = wavy_values(rng), wavy_values(rng)
    assert aligned(first, second)[1:] == (plain_alignment(first, second), plain_alignment(mirror_image(first), second))


@given(seeds, st.integers(0, POINTS - 1))
def test_a_shifted_copy_costs_nothing_and_its_shift_is_found(seed, shift):
    first = wavy_values(np.random.default_rng(seed))
    work, cost, _ = aligned(first, np.roll(first, shift, axis=0))
    spots = np.zeros((POINTS, 2), np.int8)
    assert cost == trace_best(work, 0, spots, spots, np.pi, 0.0) == 0
    assert ((work.paths[0] - np.arange(POINTS) - shift) % POINTS == 0).all()


def test_unpack_undoes_pack():
    values = wavy_values(np.random.default_rng(0))
    assert (unpack_codes(pack_codes(values)) == values).all()


@given(seeds)
def test_inner_paths_are_the_shortest_in_the_visibility_graph(seed):
    points = np.random.default_rng(seed).uniform(10, 60, 24) * np.exp(2j * np.pi * np.arange(24) / 24)
    xy = np.column_stack([points.real, points.imag])
    chords = shapely.linestrings(np.stack(np.broadcast_arrays(xy[:, None], xy), axis=2))
    straight = cdist(xy, xy)
    shortest = shortest_path(straight * shapely.Polygon(xy).buffer(1e-9).covers(chords))
    paths = inner_paths(*np.vstack([xy, xy[:1]]).T.astype(np.float32, order="C"))
    lengths, first = np.vectorize(unpack_length)(paths), np.vectorize(unpack_heading)(paths)
    np.testing.assert_allclose(lengths, shortest, atol=0.05)
    by_first = np.take_along_axis(straight, first, axis=1) + shortest[first, np.arange(24)]
    np.testing.assert_allclose(by_first, shortest, atol=0.05)
    assert ((first != np.arange(24)[:, None]) == ~np.eye(24, dtype=bool)).all()
