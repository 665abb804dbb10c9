import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, signal

from diskel.hands.finding.color_filters import in_grey
from diskel.hands.finding.network import Layer, Network
from diskel.hands.finding.resampling import resampled
from diskel.hands.finding.squares import Square

PICTURE = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
BLACK = np.zeros(3, np.float32)


@pytest.mark.parametrize(("window", "stride"), [(1, 1), (3, 1), (3, 2), (4, 2), (4, 4)])
def test_a_layer_is_a_correlation_with_zeros_beyond_the_edge(window, stride):
    layer = Layer("picture", 32, window, stride)
    weights = np.random.default_rng(1).normal(size=(window * window * 3 + 1, 32)).astype(np.float32)
    values = Network({"only": layer}, {"only": weights}).run(np.stack([~PICTURE, PICTURE]), ["only"])
    padded = np.pad(values["picture"][1], [(layer.padding, window)] * 2 + [(0, 0)])
    expected = signal.correlate(padded, weights[:-1, 20].reshape(window, window, 3), "valid")[:12:stride, :16:stride]
    np.testing.assert_allclose(values["only"][1, ..., 20:21], np.maximum(expected + weights[-1, 20], 0), atol=1e-3)


def test_shrinking_averages_whole_pixels():
    halved = resampled(PICTURE, -0.5 - 0.5j, 2, (6, 8), BLACK)
    np.testing.assert_allclose(halved, PICTURE.reshape(6, 2, 8, 2, 3).mean(axis=(1, 3)), atol=0.5)


def test_a_square_shows_the_points_that_it_maps_to_the_photo():
    square = Square(7 + 6j, 6 * np.exp(0.7j))
    cells = np.arange(10) + 1j * np.arange(10)[:, None]
    places = square.to_photo(cells, 10)
    expected = ndimage.map_coordinates(PICTURE[..., 1] * 1.0, [places.imag, places.real], order=1)
    np.testing.assert_allclose(square.cut(PICTURE, 10)[..., 1], expected, atol=0.51)
    np.testing.assert_allclose(square.from_photo(places, 10), cells, atol=1e-9)


@pytest.mark.parametrize("across", [4, 40])
def test_beyond_the_photo_is_the_colour_of_its_border(across):
    framed = np.pad(PICTURE, ((1, 1), (1, 1), (0, 0)), constant_values=77)
    assert (Square(-100, across).cut(framed, 8) == 77).all()


def test_the_grey_view_is_pillows():
    np.testing.assert_array_equal(in_grey(PICTURE), Image.fromarray(PICTURE).convert("L").convert("RGB"))


def test_a_turned_square_averages_the_pixels_nearest_to_its_samples():
    corner, step = 6.3 - 3.1j, 3 * np.exp(0.7j)
    places = corner + (np.arange(12) + 0.5 + 1j * (np.arange(12)[:, None] + 0.5)) * step / 3
    samples = ndimage.map_coordinates(PICTURE[..., 1], [places.imag, places.real], order=0, mode="grid-constant")
    expected = samples.reshape(4, 3, 4, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(resampled(PICTURE, corner, step, (4, 4), BLACK)[..., 1], expected, atol=0.5)
