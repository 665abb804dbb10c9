import math
import pickle

import numpy as np
import pytest
import shapely
from scipy.special import i0e

from diskel import v_function
from diskel.errors import InputError, LimitError
from diskel.skeleton import vfunction
from diskel.skeleton.fields import solver


def disc_truth(r, radius, rho):
    if rho == math.inf:
        return (radius**2 - r**2) / 4
    return rho**2 * (1 - i0e(r / rho) / i0e(radius / rho) * np.exp((r - radius) / rho))


def disc_error(radius, rho):
    """The worst error of w, as a share of its peak. The middle is off the pixel centres."""
    x, y = radius + 2.3, radius + 1.6
    w = v_function(shapely.Point(x, y).buffer(radius, quad_segs=512), rho).w
    rows, columns = np.indices(w.shape)
    truth = disc_truth(np.hypot(columns - x, rows - y).clip(max=radius), radius, rho)
    return np.abs(w - truth).max() / truth.max()


def strip_error(half, rho):
    """The same across the middle of a slanting strip, which is too long for its ends to matter."""
    middle, along, across = np.full(2, 10.0 * half + 0.3), np.array([0.8, 0.6]), np.array([-0.6, 0.8])
    strip = shapely.LineString([middle - 9 * half * along, middle + 9 * half * along]).buffer(half, cap_style="flat")
    w = v_function(strip, rho).w
    offsets = np.dstack(np.indices(w.shape)[::-1]) - middle
    d = np.abs(offsets @ across).clip(max=half)
    truth = (half**2 - d**2) / 2 if rho == math.inf else rho**2 * (1 - np.cosh(d / rho) / np.cosh(half / rho))
    return np.abs(w - truth)[np.abs(offsets @ along) < half].max() / truth.max()


@pytest.mark.parametrize("error", [disc_error, strip_error])
@pytest.mark.parametrize("rho_by_size", [0.25, 1, math.inf])
def test_closed_forms_are_met_to_second_order(error, rho_by_size):
    sizes = np.array([6.1, 12.2, 24.4])
    errors = [error(size, rho_by_size * size) for size in sizes]
    assert errors[-1] < 4e-3
    assert -np.polyfit(np.log(sizes), np.log(errors), 1)[0] == pytest.approx(2, abs=0.25)


def test_a_hole_is_an_outline_too():
    middle = shapely.Point(40, 40)
    w = v_function(middle.buffer(36, quad_segs=128) - middle.buffer(9, quad_segs=128)).w
    r = np.arange(10, 36)
    truth = (36**2 - r**2) / 4 - (36**2 - 9**2) / 4 * np.log(36 / r) / np.log(36 / 9)
    np.testing.assert_allclose(w[40, 40 + r], truth, atol=0.3)
    assert w[40, 40] == 0


def test_v_lies_on_the_grid_of_the_mask_and_is_one_outside():
    mask = np.pad(np.ones((30, 50), bool), ((3, 9), (0, 5)))
    field = pickle.loads(pickle.dumps(v_function(mask, rho=4)))
    np.testing.assert_array_equal(field.v < 1, mask)
    np.testing.assert_allclose(field.w, 16 * (1 - field.v))
    assert (v_function(mask).v == 1).all()
    np.testing.assert_allclose(v_function(mask, rho=1e12).w, v_function(mask).w)


def test_a_large_shape_is_solved_on_a_coarser_grid(monkeypatch):
    monkeypatch.setattr(vfunction, "MOST_NODES", 3000)
    assert disc_error(100, math.inf) < 0.02
    with pytest.raises(LimitError, match="rho must be at least"):
        disc_error(100, 2)


@pytest.mark.parametrize("rho", [0, -1, math.nan])
def test_rho_must_be_positive(rho):
    with pytest.raises(InputError, match="rho must be above 0"):
        v_function(np.ones((4, 4), bool), rho)


def test_a_shape_between_pixel_centres_is_refused():
    with pytest.raises(InputError, match="scale it up"):
        v_function(shapely.box(0.2, 0.2, 0.8, 0.8))


@pytest.mark.parametrize("rho", [3, math.inf])
def test_a_grid_too_large_to_factor_has_the_same_solution(monkeypatch, rho):
    shape = shapely.Point(50, 50).buffer(45) - shapely.box(30, 40, 60, 55)
    whole = v_function(shape, rho).w
    monkeypatch.setattr(solver, "MOST_FACTORED", 300)
    np.testing.assert_allclose(v_function(shape, rho).w, whole, atol=1e-6)
