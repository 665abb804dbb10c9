"""Telling a hand from a plain or dark ground. Only the ground is modelled, so no skin colour is favoured."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from diskel.arrays import Booleans, Floats

Box = tuple[float, float, float, float]

_SAMPLES_ACROSS = 32
_FITS = 3
_RIDGE = 0.02
# Colours are noisy in the dark, so differences are measured against the brightness plus this.
_DARK = 40.0
_LEAST_CONTRAST = 0.05
_NOISE_MARGIN = 3.0
_SHARE_OF_CONTRAST = 0.5

#: How much darker or brighter than the fit the ground may be: with shadows allowed, and without.
SHADOWED = (0.3, 1.3)
EVEN = (0.92, 1.08)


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
        rows, columns = (np.linspace(0, side - 1, _SAMPLES_ACROSS).round().astype(int) for side in (height, width))
        samples = colors[:, rows][:, :, columns].reshape(3, -1)
        terms = np.kron(_powers(-1, 1, height)[rows], _powers(-1, 1, width)[columns])
        border = np.pad(np.zeros((_SAMPLES_ACROSS - 2,) * 2, bool), 1, constant_values=True).ravel()
        middle = np.median(samples[:, border], axis=1, keepdims=True)
        contrast = _contrast(samples, middle, shades)
        ridge = np.diag([0] + 8 * [_RIDGE])
        for attempt in range(_FITS):
            noise = float(np.median(contrast[border]))
            plain = (contrast <= max(_NOISE_MARGIN * noise, _LEAST_CONTRAST / 2)) & (border | (attempt > 0))
            kept = terms[plain]
            coefficients = np.linalg.solve(kept.T @ kept + ridge * len(kept) / 10, kept.T @ samples[:, plain].T).T
            contrast = _contrast(samples, coefficients @ terms.T, shades)
        return cls(coefficients.reshape(3, 3, 3).astype(np.float32), shades, noise)

    def contrast(self, colors: Floats, part: Box = (-1, -1, 1, 1)) -> Floats:
        """How unlike the ground each pixel is, from 0 up, in a picture of some `part` of the one that was fitted."""
        left, top, right, bottom = part
        ground = _powers(top, bottom, colors.shape[1]) @ self.coefficients @ _powers(left, right, colors.shape[2]).T
        return _contrast(colors, ground, self.shades)

    def threshold(self, contrast: Floats) -> float:
        """The contrast halfway from the ground to whatever stands out from it."""
        level = floor = max(_LEAST_CONTRAST, _NOISE_MARGIN * self.noise)
        values = np.sort(contrast[contrast > floor])
        for _ in range(_FITS if len(values) else 0):
            above = values[np.searchsorted(values, level) :]
            level = max(floor, _SHARE_OF_CONTRAST * float(above[len(above) // 2]))
        return level


def largest_piece(mask: Booleans) -> Booleans:
    """The largest connected part of a mask, or nothing if it is empty."""
    labels, count = ndimage.label(mask)
    return mask if count < 2 else labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def _powers(first_edge: float, last_edge: float, pixels: int) -> Floats:
    places = first_edge + (np.arange(pixels, dtype=np.float32) + 0.5) * (last_edge - first_edge) / pixels
    return np.column_stack([np.ones_like(places), places, places * places])


def _contrast(colors: Floats, ground: Floats, shades: tuple[float, float]) -> Floats:
    """The distance from each colour to the nearest allowed shade of the ground, over the colour's brightness."""
    shade = ((colors * ground).sum(axis=0) / ((ground * ground).sum(axis=0) + 1)).clip(*shades)
    return np.sqrt(((colors - shade * ground) ** 2).sum(axis=0)) / (np.sqrt((colors * colors).sum(axis=0)) + _DARK)
