"""The steps by which the plan is carried onto a shape, against what is known exactly."""

from itertools import pairwise, product

import numpy as np
import pytest
import shapely

from diskel.priors.plan import atlas
from diskel.priors.plan.alignment import align
from diskel.priors.plan.contours import GAUGE, POINTS, STEPS, Contours, follow, invert, trace_polygon
from diskel.samples import figure


def test_a_bar_has_its_own_radius_of_gyration_and_thickness():
    bar = Contours.of(trace_polygon(shapely.box(10, 20, 310, 120))[None])
    radius = np.hypot(300, 100) / 12**0.5
    assert (bar.centres[0], bar.radii[0]) == pytest.approx((160 + 70j, radius), rel=0.01)
    assert bar.traits[0, GAUGE].real.max() == pytest.approx(np.log(50 / radius + 0.1) / 2, abs=0.01)


@pytest.mark.parametrize("shift", [0, 37, 120])
def test_the_warp_finds_a_turned_copy_from_a_poor_start(shift):
    outline = trace_polygon(figure("cat", size=140).shape.polygon)
    traits = Contours.of(np.array([outline, np.roll(outline, shift) * np.exp(0.9j)])).traits
    found = align(traits[0], traits, np.array([1]), np.array([shift + 6]), np.exp([-0.7j]))
    assert found.places[0] == pytest.approx(STEPS + shift, abs=0.5)
    assert found.turns[0] == pytest.approx(np.exp(-0.9j), abs=0.07)


def test_inverting_a_map_undoes_it():
    rng = np.random.default_rng(0)
    maps = 100 + POINTS * rng.dirichlet(np.full(POINTS, 5.0), 4).cumsum(axis=1)
    places = rng.uniform(-200, 200, 30)
    assert follow(maps, invert(maps, places)) == pytest.approx(np.tile(places, (4, 1)), abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_a_sequence_takes_the_cheapest_path_and_not_the_best_of_each_frame(seed):
    mirrored, turns = np.array([False, True, False]), np.array([1, 1, -1], complex)
    costs = np.random.default_rng(seed).uniform(0, 2.5, (6, 3))

    def total(path):
        changes = sum(
            atlas._JUMP_COST * (a != b) + atlas._FLIP_COST * (mirrored[a] != mirrored[b]) for a, b in pairwise(path)
        )
        return costs[range(6), path].sum() + changes

    best = min(product(range(3), repeat=6), key=total)
    assert list(best) != costs.argmin(axis=1).tolist()
    chosen = atlas.steadiest([atlas.Orientations(mirrored, turns, row) for row in costs])
    assert chosen == [(mirrored[way], turns[way]) for way in best]
