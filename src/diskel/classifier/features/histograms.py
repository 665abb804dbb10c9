"""Histograms of outlines: how they bend, how thin their parts are, and which way they run where.

Each function takes n shapes at once, with the points along an outline as the last axis. `contours` are
`Contours.channels`. Histograms hold the square roots of shares, so that rare values count.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from diskel.core.arrays import Array, Floats, as_complex
from diskel.core.rings import arc_lengths, resample
from diskel.matching.fragments.contours import FAR_TURN, HEADING, THINNESS, X, Y

SAMPLES = 512

_SPANS = 2 ** np.arange(1, 8)  # in samples: the lengths over which a turn is measured
_TURN_BINS = 8
_SLIGHT_TURN = 0.4  # radians; bins are even up to this, and wider beyond
_SHARP_TURN = 2.5
_STAIRCASE_BLUR = 0.7  # in pixels

_CURVE_SPAN = 14  # in samples
_CELL_BLUR = 0.6  # in cells
_LEAST_EXPONENT = -30  # Products of smaller exponentials would be subnormal numbers, which are slow.


def smooth_samples(rings: Sequence[Floats], count: int, pixels: Floats) -> Array:
    """(n, count) complex points round each ring, without the staircase of its pixels, whose size may be 0."""
    alongs = [*map(arc_lengths, rings)]
    points = as_complex(np.array([resample(ring, along, 2 * count) for ring, along in zip(rings, alongs, strict=True)]))
    sigmas = np.maximum(1, 2 * count * _STAIRCASE_BLUR * pixels / [along[-1] for along in alongs])
    return _blurred(points - points[:, :1], sigmas[:, None])[:, ::2] + points[:, :1]


def turn_histograms(outlines: Array) -> Floats:
    """(n, spans - 1, bins): over each span, how often each turn is followed by each other, and lies in each wider one.

    The outlines have `SAMPLES` points. Neither place, rotation, scale nor mirroring counts.
    """
    points = _blurred(_centred(outlines)[:, None], _SPANS[:, None] / 4)
    turns = np.angle((_shifted(points, 1) - points) * (points - _shifted(points, -1)).conj())
    levels = np.arcsinh(turns / _SLIGHT_TURN) / np.float32(np.arcsinh(_SHARP_TURN / _SLIGHT_TURN))
    bins = _soft_bins((levels.clip(-1, 1) + 1) / 2 * (_TURN_BINS - 1), _TURN_BINS)
    own, wider = bins[:, :-1], bins[:, np.minimum(np.arange(len(_SPANS) - 1) + 2, len(_SPANS) - 1)]
    following, within = own @ _shifted(own, 1).mT, own @ wider.mT
    following = (following + following.mT)[..., *np.triu_indices(_TURN_BINS)] / 2
    return np.sqrt(np.dstack([following, within.reshape(*own.shape[:2], -1)]) / SAMPLES)


def part_histograms(contours: Floats) -> Floats:
    """(n, bins): how much of each outline has each width of limb, turn, and distance from the middle."""
    thinness = _soft_bins((contours[:, THINNESS].clip(0.3, 3.3) - 0.3) * 7 / 3, 8)
    turns = _soft_bins(2 * contours[:, FAR_TURN].clip(-1.5, 2) + 3, 8)
    radii = _soft_bins((2 * np.abs(_standardized(contours))).clip(0, 4), 5)
    return np.sqrt(_joint_bins(thinness, turns) @ radii.mT / contours.shape[-1]).reshape(len(contours), -1)


def upright_histograms(outlines: Array, holes: Sequence[Sequence[Array]], contours: Floats) -> tuple[Floats, Floats]:
    """What lies in each cell of some upright grids: the part that a flip from left to right keeps, and negates."""
    lefts, rights = [], []
    for totals in (_edge_grid(outlines, holes), _curve_grid(outlines), _limb_grid(contours)):
        grid = np.sqrt(totals / totals.sum(axis=(1, 2, 3, 4), keepdims=True))
        flipped = grid[:, ::-1, ..., -np.arange(grid.shape[-1])]
        lefts.append(grid[:, : grid.shape[1] // 2].reshape(len(grid), -1))
        rights.append(flipped[:, : grid.shape[1] // 2].reshape(len(grid), -1))
    left, right = np.hstack(lefts), np.hstack(rights)
    return left + right, left - right


def _edge_grid(outlines: Array, holes: Sequence[Sequence[Array]]) -> Floats:
    """The headings of the outline and its holes, in the square round them."""
    low, high = (end(outlines.real, axis=1) + 1j * end(outlines.imag, axis=1) for end in (np.min, np.max))
    middles, radii = (low + high) / 2, 0.55 * np.maximum((high - low).real, (high - low).imag)

    def edges(rings: Array, rows: slice) -> Floats:
        places = ((rings - middles[rows, None]) / radii[rows, None]).astype(np.complex64)
        steps = np.roll(places, -1, axis=1) - np.roll(places, 1, axis=1)
        return _grid_totals(places, np.abs(steps)[:, None], _heading_bins(np.angle(steps), 12), 6)

    totals = edges(outlines, slice(None))
    for row, rings in enumerate(holes):
        for ring in rings:
            totals[row] += edges(ring[None], slice(row, row + 1))[0]
    return totals


def _curve_grid(outlines: Array) -> Floats:
    """Headings that are concave, straight or convex, on a grid that stretches half way to the outline's spread."""
    points = _centred(outlines)
    spreads = np.array([points.real.std(axis=1, keepdims=True), points.imag.std(axis=1, keepdims=True)])
    width, height = 1.7 * np.sqrt(spreads.clip(1e-6 * spreads.max(axis=0)) * spreads.max(axis=0))
    ahead, behind = np.roll(points, -_CURVE_SPAN, axis=1) - points, points - np.roll(points, _CURVE_SPAN, axis=1)
    bends = _soft_bins(np.angle(ahead * behind.conj()).clip(-1, 1) + 1, 3)
    places = points.real / width + 1j * (points.imag / height)
    return _grid_totals(places, bends, _heading_bins(np.angle(ahead + behind), 8), 4)


def _limb_grid(contours: Floats) -> Floats:
    """The widths of limbs, and their slopes. Doubling a heading makes it the same on both sides of a limb."""
    thinness = _soft_bins(contours[:, THINNESS].clip(0.5, 3.5) - 0.5, 4)
    return _grid_totals(_standardized(contours) / 1.3, thinness, _heading_bins(4 * np.pi * contours[:, HEADING], 4), 4)


def _grid_totals(places: Array, amounts: Floats, headings: Floats, cells: int) -> Floats:
    """(n, columns, rows, a, h): the joint histogram of points in each cell of a grid from -1 - i to 1 + i."""
    middles = (np.arange(cells, dtype=np.float32) - (cells - 1) / 2)[:, None]
    across, down = (
        np.exp(np.maximum(np.square(x[:, None] * (cells / 2) - middles) / (-2 * _CELL_BLUR**2), _LEAST_EXPONENT))
        for x in (places.real, places.imag)
    )
    totals = _joint_bins(across, down) @ _joint_bins(amounts, headings).mT
    return totals.reshape(len(places), cells, cells, -1, headings.shape[1])


def _centred(outlines: Array) -> Array:
    return (outlines - outlines.mean(axis=1, keepdims=True)).astype(np.complex64)


def _standardized(contours: Floats) -> Array:
    points = _centred(contours[:, X] + 1j * contours[:, Y])
    return points / points.std(axis=1, keepdims=True)


def _shifted(values: Array, direction: int) -> Array:
    """(n, spans, ..., points): the values that lie one span ahead, or behind."""
    return np.stack([np.roll(values[:, k], -direction * _SPANS[k], axis=-1) for k in range(values.shape[1])], axis=1)


def _blurred(points: Array, sigmas: Floats) -> Array:
    exponents = -2 * (np.pi * sigmas * fft.fftfreq(points.shape[-1])) ** 2
    return fft.ifft(fft.fft(points) * np.exp(exponents.clip(_LEAST_EXPONENT)).astype(points.real.dtype))


def _soft_bins(values: Floats, bins: int) -> Floats:
    """(..., bins, points): each value, in units of bins, shared between the two nearest."""
    shares = values[..., None, :] - np.arange(bins, dtype=np.float32)[:, None]
    np.subtract(1, np.abs(shares, out=shares), out=shares)
    return shares.clip(0, 1, out=shares)


def _heading_bins(angles: Floats, bins: int) -> Floats:
    """As `_soft_bins`, round a circle."""
    turns = angles / (2 * np.pi)
    shares = _soft_bins((turns - np.floor(turns)) * bins, bins + 1)
    shares[:, 0] += shares[:, bins]
    return shares[:, :bins]


def _joint_bins(first: Floats, second: Floats) -> Floats:
    """(n, a * b, points), from (n, a, points) and (n, b, points)."""
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1, first.shape[-1])
