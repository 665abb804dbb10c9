"""Telling a hand from a plain or dark ground. Only the ground is modelled, so no skin colour is favoured."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Booleans, Floats
from diskel.core.compiled import vector_kernel

Box = tuple[float, float, float, float]

_SAMPLES_ACROSS = 32
_FITS = 3
_BORDER = np.pad(np.zeros((_SAMPLES_ACROSS - 2,) * 2, bool), 1, constant_values=True).ravel()
_RIDGE = np.diag([0] + 8 * [0.002])
# Colours are noisy in the dark, so differences are measured against the brightness plus this.
_DARK = 40.0
_LEAST_CONTRAST = 0.04
_NOISE_MARGIN = 3.0
_WALL_BLUR = 0.8
_FAINTEST_WALL = 0.02

#: How much darker or brighter than the fit the ground may be: with shadows allowed, and without.
SHADOWED = (0.3, 1.3)
EVEN = (0.95, 1.05)


@dataclass(frozen=True)
class Ground:
    """The ground's colour, as a quadratic in the place within a picture.

    Attributes
    ----------
    coefficients : (3, 3, 3) array
        By channel, power of y and power of x, where both run from -1 to 1.
    shades : (float, float)
        `SHADOWED` or `EVEN`.
    noise : float
        The typical `contrast` of the ground itself.
    """

    coefficients: Floats
    shades: tuple[float, float]
    noise: float

    @classmethod
    def fit(cls, colors: Floats, shades: tuple[float, float]) -> "Ground":
        """Fit a (3, height, width) picture, starting from its border and passing over what stands out."""
        _, height, width = colors.shape
        rows, columns = (np.arange(_SAMPLES_ACROSS) * (side - 1) // (_SAMPLES_ACROSS - 1) for side in (height, width))
        samples = colors.reshape(3, -1).take((rows[:, None] * width + columns).ravel(), axis=1)
        down, across = _powers(-1, 1, height)[rows], _powers(-1, 1, width)[columns]
        terms = (down[:, None, :, None] * across[:, None]).reshape(-1, 9)
        contrast = _contrast(samples, _median(samples[:, _BORDER])[:, None].repeat(len(terms), axis=1), *shades)
        for attempt in range(_FITS):
            noise = float(_median(contrast[_BORDER]))
            plain = (contrast <= max(_NOISE_MARGIN * noise, _LEAST_CONTRAST / 2)) & (_BORDER | (attempt > 0))
            kept = terms.T * plain
            coefficients = np.linalg.solve(kept @ terms + _RIDGE * plain.sum(), kept @ samples.T).T.astype(np.float32)
            contrast = _contrast(samples, coefficients @ terms.T, *shades)
        return cls(coefficients.reshape(3, 3, 3), shades, noise)

    def contrast(self, colors: Floats, part: Box = (-1, -1, 1, 1)) -> Floats:
        """How unlike the ground each pixel is, from 0 up, in a picture of some `part` of the one that was fitted."""
        left, top, right, bottom = part
        ground = _powers(top, bottom, colors.shape[1]) @ self.coefficients @ _powers(left, right, colors.shape[2]).T
        return _contrast(colors.reshape(3, -1), ground.reshape(3, -1), *self.shades).reshape(colors.shape[1:])

    def threshold(self, contrast: Floats, share: float) -> float:
        """The contrast a share of the way from the ground to whatever stands out from it."""
        level = floor = max(_LEAST_CONTRAST, _NOISE_MARGIN * self.noise)
        values = np.sort(contrast[contrast > floor])
        for _ in range(_FITS if len(values) else 0):
            above = values[np.searchsorted(values, level) :]
            level = max(floor, share * float(above[len(above) // 2]))
        return level


def walled_in(colors: Floats) -> Booleans:
    """What edges cut off from the largest smooth region of a (3, height, width) picture. Colour plays no part."""
    slopes = ndimage.gaussian_gradient_magnitude(np.log(colors.sum(axis=0) + _DARK), _WALL_BLUR)
    smooth = slopes < max(_FAINTEST_WALL, _NOISE_MARGIN * float(_median(slopes.ravel())))
    ground = largest_piece(smooth)
    # The outline lies in the middle of a wall. Opening also drops the ground's own scratches.
    return ndimage.binary_opening(ndimage.binary_erosion(~ground, iterations=2, border_value=1))


def largest_piece(mask: Booleans) -> Booleans:
    """The largest connected part of a mask, or nothing if it is empty."""
    labels, count = ndimage.label(mask)
    return mask if count < 2 else labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def _powers(first_edge: float, last_edge: float, pixels: int) -> Floats:
    places = first_edge + (np.arange(pixels, dtype=np.float32) + 0.5) * (last_edge - first_edge) / pixels
    return np.vander(places, 3, increasing=True).astype(np.float32)


def _median(values: Floats) -> Floats:
    """Along the last axis, without the overhead of NumPy's, which is most of the cost for so few."""
    return np.sort(values)[..., values.shape[-1] // 2]


@vector_kernel
def _contrast(colors: Floats, ground: Floats, darkest: float, brightest: float) -> Floats:
    """The distance from each of (3, n) colours to the nearest allowed shade of the ground, over its own brightness."""
    contrast = np.empty(colors.shape[1], np.float32)
    for pixel in range(len(contrast)):
        own = shared = of_ground = 0.0
        for channel in range(3):
            color, plain = np.float64(colors[channel, pixel]), np.float64(ground[channel, pixel])
            own, shared, of_ground = own + color * color, shared + color * plain, of_ground + plain * plain
        shade = min(max(shared / (of_ground + 1), darkest), brightest)
        contrast[pixel] = np.sqrt(max(own - 2 * shade * shared + shade * shade * of_ground, 0.0)) / (
            np.sqrt(own) + _DARK
        )
    return contrast
