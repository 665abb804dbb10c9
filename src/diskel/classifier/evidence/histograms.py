"""Histograms of an outline: how it bends, how thin its parts are, and which way it runs where.

A contour is one row of `Contours.channels`. All values are roots of shares, so that rare ones count.
"""

import numpy as np
from scipy import fft

from diskel.core.arrays import Array, Floats, as_complex
from diskel.core.rings import arc_lengths, resample
from diskel.matching.fragments.contours import FAR_TURN, HEADING, THINNESS, X, Y

SAMPLES = 512

_SPANS = 2 ** np.arange(1, 8)  # in samples
_TURN_BINS = 8
_SLIGHT_TURN = 0.4  # radians; bins are even up to this, and wider beyond
_SHARP_TURN = 2.5
_STEP_BLUR = 0.7  # in pixels: what takes the staircase out of a traced outline

_CURVE_SPAN = 14  # in samples
_CELL_BLUR = 0.6  # in cells


def sample_ring(ring: Floats, count: int, pixel: float) -> Array:
    """`count` complex points round a ring, without the steps of pixels of the given size, which may be 0."""
    along = arc_lengths(ring)
    points = as_complex(resample(ring - ring[0], along, 2 * count))
    return _blurred(points, max(1.0, 2 * count * _STEP_BLUR * pixel / along[-1]))[::2] + complex(*ring[0])


def turn_histograms(outline: Array) -> Floats:
    """(spans, bins): how often each turn is followed by each other, and lies within each wider one.

    The outline has `SAMPLES` points. Neither its place, turn, scale nor mirroring counts.
    """
    points = _blurred((outline - outline.mean()).astype(np.complex64), _SPANS[:, None] / 4)
    ahead, behind = ((np.arange(SAMPLES) + way * _SPANS[:, None]) % SAMPLES for way in (1, -1))
    rows = np.arange(len(_SPANS))[:, None]
    turns = np.angle((points[rows, ahead] - points) * (points - points[rows, behind]).conj())
    levels = np.arcsinh(turns / _SLIGHT_TURN) / np.float32(np.arcsinh(_SHARP_TURN / _SLIGHT_TURN))
    bins = _shared_out((levels.clip(-1, 1) + 1) / 2 * (_TURN_BINS - 1), _TURN_BINS)
    own = bins[:-1].swapaxes(1, 2)
    following = own @ bins[rows[:-1], ahead[:-1]]
    following = (following + following.swapaxes(1, 2))[:, *np.triu_indices(_TURN_BINS)] / 2
    within = own @ bins[np.minimum(rows[:-1, 0] + 2, len(_SPANS) - 1)]
    return np.sqrt(np.hstack([following, within.reshape(len(own), -1)]) / SAMPLES)


def part_histogram(contour: Floats) -> Floats:
    """How much of a contour's outline has each width of limb, turn, and distance from the middle."""
    thinness = _shared_out((contour[THINNESS].clip(0.3, 3.3) - 0.3) * 7 / 3, 8)
    turns = _shared_out(2 * contour[FAR_TURN].clip(-1.5, 2) + 3, 8)
    reaches = _shared_out((2 * np.abs(_standardized(contour))).clip(0, 4), 5)
    return np.sqrt(_joint(thinness, turns).reshape(len(turns), -1).T @ reaches / len(turns)).ravel()


def upright_histograms(rings: list[Array], contour: Floats) -> tuple[Floats, Floats]:
    """What lies in each cell of some upright grids: the part that a flip from left to right keeps, and negates."""
    grids = _edge_grid(rings), _curve_grid(rings[0]), _limb_grid(contour)
    flipped = [grid[::-1, ..., -np.arange(grid.shape[-1])] for grid in grids]
    lefts, rights = (np.concatenate([grid[: len(grid) // 2].ravel() for grid in side]) for side in (grids, flipped))
    return lefts + rights, lefts - rights


def _edge_grid(rings: list[Array]) -> Floats:
    """The headings of all the rings, in the square round them."""
    points, steps = np.concatenate(rings), np.concatenate([np.roll(ring, -1) - np.roll(ring, 1) for ring in rings])
    low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
    places = (points - (low + high) / 2) / (0.55 * max((high - low).real, (high - low).imag))
    return _gridded(places, _headings(np.angle(steps), 12) * np.abs(steps)[:, None], 6)


def _curve_grid(outline: Array) -> Floats:
    """Headings that are hollow, straight or bulging, on a grid that stretches half way to the outline's spread."""
    outline = outline - outline.mean()
    spreads = np.array([outline.real.std(), outline.imag.std()])
    width, height = 1.7 * np.sqrt(spreads.clip(1e-6 * spreads.max()) * spreads.max())
    ahead, behind = np.roll(outline, -_CURVE_SPAN) - outline, outline - np.roll(outline, _CURVE_SPAN)
    bends = _shared_out(np.angle(ahead * behind.conj()).clip(-1, 1) + 1, 3)
    places = outline.real / width + 1j * outline.imag / height
    return _gridded(places, _joint(bends, _headings(np.angle(ahead + behind), 8)), 4)


def _limb_grid(contour: Floats) -> Floats:
    """The widths of limbs, and their slopes, which both sides of a limb share."""
    thinness = _shared_out(contour[THINNESS].clip(0.5, 3.5) - 0.5, 4)
    return _gridded(_standardized(contour) / 1.3, _joint(thinness, _headings(4 * np.pi * contour[HEADING], 4)), 4)


def _standardized(contour: Floats) -> Array:
    points = contour[X] + 1j * contour[Y]
    return (points - points.mean()) / points.std()


def _joint(first: Floats, second: Floats) -> Floats:
    return first[:, :, None] * second[:, None]


def _headings(angles: Floats, bins: int) -> Floats:
    return _shared_out(angles / (2 * np.pi) * bins, bins, around=True)


def _blurred(points: Array, sigma: float | Floats) -> Array:
    gains = np.exp(-2 * (np.pi * sigma * fft.fftfreq(len(points))) ** 2)
    return fft.ifft(fft.fft(points) * gains.astype(points.real.dtype))


def _shared_out(values: Floats, bins: int, around: bool = False) -> Floats:
    """(..., bins): each value, in units of bins, shared between the two nearest."""
    apart = np.abs(
        (values % bins if around else values).astype(np.float32)[..., None] - np.arange(bins, dtype=np.float32)
    )
    return np.maximum(1 - (np.minimum(apart, bins - apart) if around else apart), 0)


def _gridded(places: Array, amounts: Floats, cells: int) -> Floats:
    """(columns, rows, ...): the roots of the shares of (m, ...) amounts, on a grid from -1 - i to 1 + i."""
    middles = np.arange(cells) - (cells - 1) / 2
    across, down = (
        np.exp(-(((x[:, None] * cells / 2 - middles) / _CELL_BLUR) ** 2) / 2) for x in (places.real, places.imag)
    )
    totals = _joint(across, down).reshape(len(places), -1).T @ amounts.reshape(len(places), -1)
    return np.sqrt(totals / totals.sum()).reshape(cells, cells, *amounts.shape[1:])
