"""The steps by which the plan is carried onto a shape, against what is known exactly."""

from itertools import pairwise, product

import numpy as np
import pytest
import shapely

from diskel.priors.plan import _warping, atlas
from diskel.priors.plan.boundaries import GAUGE, POINTS, STEPS, Boundaries, follow, invert, sample_exteriors
from diskel.priors.plan.warps import Starts, nearest_starts, rough_squares, spectra, turned_starts, warp_examples
from diskel.samples import figure, random_figure


def test_a_bar_has_its_own_radius_of_gyration_and_thickness():
    bar = Boundaries.of(sample_exteriors([shapely.box(10, 20, 310, 120)]))
    radius = np.hypot(300, 100) / 12**0.5
    assert (bar.centres[0], bar.radii[0]) == pytest.approx((160 + 70j, radius), rel=0.01)
    assert bar.traits[0, GAUGE].real.max() == pytest.approx(np.log(50 / radius + 0.1) / 2, abs=0.01)


@pytest.mark.parametrize("shift", [0, 37, 120])
def test_the_warp_finds_a_turned_copy_from_a_poor_start(shift):
    [outline] = sample_exteriors([figure("cat", size=140).shape.polygon])
    traits = Boundaries.of(np.array([outline, np.roll(outline, shift) * np.exp(0.9j)])).traits
    found = warp_examples(traits[:1], traits, Starts(*map(np.atleast_2d, (1, shift + 6, np.exp(-0.7j), True))))
    assert found.places[0, 0] == pytest.approx(STEPS + shift, abs=0.5)
    assert found.turns[0, 0] == pytest.approx(np.exp(-0.9j), abs=0.07)


@pytest.fixture(scope="module")
def cats():
    figures = (random_figure("cat", seed, size=100) for seed in range(20))
    return Boundaries.of(sample_exteriors(one.shape.polygon for one in figures)).traits


def test_warps_side_by_side_cost_what_plain_dynamic_programming_finds(cats):
    tables, count = _warping.Tables.make(4), POINTS // 4
    shifts, places, costs = 4.0 * np.arange(19)[None], np.empty((1, 19, POINTS)), np.empty((1, 19))
    _warping.warp(cats[:1], cats[None, 1:], np.array([19]), shifts, tables, places, costs)
    assert (np.diff(places[..., ::4]) >= 0).all()
    for lane, example in enumerate(range(_warping.LANES, 19)):  # The tables still hold the last group.
        totals = dict.fromkeys(range(-tables.overlap - 1 - tables.band, tables.band - tables.overlap), 0.0)
        for row in range(-tables.overlap, count + tables.overlap):
            above, totals = totals, {}
            for column in range(row - tables.band, row + tables.band + 1):
                misfit = np.linalg.norm(
                    cats[0, :, 4 * row % POINTS] - cats[1 + example, :, 4 * (column + example) % POINTS]
                )
                alone = min(above.get(column, np.inf), totals.get(column - 1, np.inf)) + _warping._GAP
                totals[column] = misfit + min(above[column - 1] + misfit, alone)
        assert tables.totals[-1, lane :: _warping.LANES][1:-1] == pytest.approx([*totals.values()], rel=1e-4)


def test_shortlists_hold_the_nearest_examples_that_are_not_barred(cats):
    coarse, barred = spectra(cats), np.arange(20)[None] == 0
    squares = [(abs(coarse[0] - spectra(np.roll(cats, -shift, axis=2))) ** 2).sum(axis=(1, 2)) for shift in STEPS[::4]]
    nearest = nearest_starts(cats[:1], coarse, barred)
    assert nearest.examples[0].tolist() == np.argsort(np.min(squares, axis=0))[1:17].tolist()
    assert nearest.shifts[0].tolist() == (4 * np.argmin(squares, axis=0))[nearest.examples[0]].tolist()
    assert (
        turned_starts(cats[:1], coarse, barred, False).examples[0, 0] == np.argsort(rough_squares(cats[0], coarse))[1]
    )
    assert nearest_starts(cats[:1], coarse[:3], barred[:, :3]).used.sum() == 2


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
    chosen = atlas.steadiest(atlas.Orientations(np.tile(mirrored, (6, 1)), np.tile(turns, (6, 1)), costs))
    assert [*zip(*chosen, strict=True)] == [(mirrored[way], turns[way]) for way in best]
