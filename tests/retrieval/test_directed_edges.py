import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.special import erf

from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.maps import DirectionMaps, PointTemplates
from diskel.retrieval.finding.refinement import fit_poses, nearest_edges

PLACES = np.arange(96) + 1j * np.arange(80)[:, None]
MIDDLE = 48 + 40j


def shaded(depth):
    """A picture that is 100 levels lighter where the depth is positive."""
    return np.rint(100 + 50 * erf(2 * depth)).astype(np.uint8)


def half_plane(angle, offset=0.0):
    return shaded(((PLACES - MIDDLE) * np.exp(-1j * angle)).real - offset)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0, 2 * np.pi), st.floats(-1, 1))
def test_a_straight_edge_has_its_place_direction_and_contrast(angle, offset):
    edges = DirectedEdges.of(half_plane(angle, offset))
    points = edges.points @ [1, 1j] - MIDDLE
    inner = abs(points) < 30
    assert 40 <= inner.sum() <= 90
    np.testing.assert_allclose((points[inner] * np.exp(-1j * angle)).real, offset, atol=0.1)
    np.testing.assert_allclose(np.sin(edges.normals[inner] - angle), 0, atol=0.05)
    np.testing.assert_allclose(edges.contrasts[inner], 95, atol=12)


def test_an_edge_of_hue_alone_is_found():
    red = half_plane(0, 0.25)
    edges = DirectedEdges.of(np.dstack([red, 200 - red, np.zeros_like(red)]))
    np.testing.assert_allclose(edges.points, np.column_stack([np.full(80, 48.25), np.arange(80)]), atol=0.1)


def test_the_nearest_edge_must_run_the_same_way():
    edges = DirectedEdges.of(half_plane(0))
    points = np.array([(46.5, 9), (49, 9), (48, 9), (40, 9), (-5, 200)])
    gaps, closeness, _ = nearest_edges(edges, points, np.radians([0, 0, 45, 0, 0]), reach=3)
    np.testing.assert_allclose(gaps[:2], [1.5, -1], atol=0.02)
    np.testing.assert_allclose(closeness, [(3 / 4) ** 2, (8 / 9) ** 2, 0, 0, 0], atol=0.02)


def test_fitting_recovers_the_pose_of_a_square():
    a, b = 1.1 * np.exp(0.3j), 47.3 + 40.6j
    inside = (PLACES - b) / a
    edges = DirectedEdges.of(shaded(abs(a) * (20 - np.maximum(abs(inside.real), abs(inside.imag)))))
    sides = np.repeat(1j ** np.arange(4), 16)
    points = sides * (20 + 1j * np.tile(np.linspace(-16, 16, 16), 4))
    poses, closeness = fit_poses(
        edges, points, np.angle(sides), np.array([[1.05 * np.exp(0.25j), 46 + 42j]]), [5, 3, 2, 1]
    )
    np.testing.assert_allclose(poses[0], [a, b], atol=0.02)
    assert closeness.mean() > 0.95


def test_sweeping_agrees_with_a_plain_sum():
    random = np.random.default_rng(0)
    templates = PointTemplates.of(random.uniform(-6, 6, (5, 16, 2)), random.uniform(-7, 7, (5, 16)))
    maps = DirectionMaps.of(DirectedEdges.of(random.integers(256, size=(80, 96), dtype=np.uint8)), 1.2, 6)
    origins = np.argwhere(np.ones(maps.shape))[:, ::-1]
    x, y = np.moveaxis(origins[:, None, None] + templates.cells + 6, -1, 0)
    blank = maps.values[0, 0, 0]
    sums = np.pad(maps.values, [(0, 0), (0, 0), (0, 6)], constant_values=blank)[templates.directions, y, x].sum(axis=2)
    scores = maps.scores_at(templates, origins)
    cells, which, best = maps.peaks(templates)
    assert np.corrcoef(scores.ravel(), sums.ravel())[0, 1] == pytest.approx(1)
    highest = scores.max(axis=1).reshape(maps.shape)
    around = ndimage.maximum_filter(highest, footprint=[[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="constant")
    np.testing.assert_array_equal(best, highest[*cells.T[::-1]])
    np.testing.assert_array_equal(best, maps.scores_at(templates, cells)[np.arange(len(cells)), which])
    assert (best >= around[*cells.T[::-1]]).all()
    assert {*map(tuple, cells)} >= {*map(tuple, np.argwhere((highest > around) & (highest > 0.1))[:, ::-1])} != set()


def test_a_lone_edge_scores_and_a_hatching_does_not():
    upright = np.column_stack([np.zeros(8), np.arange(-4, 4)])
    templates = PointTemplates.of(np.array([upright, upright]), np.array([[0], [np.pi / 2]]).repeat(8, axis=1))
    lone, hatched = (
        DirectionMaps.of(DirectedEdges.of(picture), 4, 4).scores_at(templates, np.array([(12, 10)]))[0]
        for picture in (half_plane(0), shaded(np.sin(PLACES.real * np.pi / 4)))
    )
    assert lone[0] > 0.9 > 0 > lone[1]
    np.testing.assert_allclose(hatched, 0, atol=0.05)
