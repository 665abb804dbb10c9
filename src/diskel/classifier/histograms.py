"""Histograms of an outline: how it bends, and which way it runs in each part of its box."""

import numpy as np
from scipy import fft

from diskel.core.arrays import Array, Floats, as_complex
from diskel.skeleton.outline import arc_lengths, resample

SAMPLES = 512

_SPANS = 2 ** np.arange(1, 8)  # in samples
_TURN_BINS = 8
_SLIGHT_TURN = 0.4  # radians; bins are even up to this, and wider beyond
_SHARP_TURN = 2.5
_STEP_BLUR = 0.7  # in pixels: what takes the staircase out of a traced outline

_BOX_CELLS, _BOX_HEADINGS = 6, 12
_CURVE_CELLS, _CURVE_HEADINGS, _CURVE_SPAN = 4, 8, 14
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


def upright_histograms(rings: list[Array]) -> tuple[Floats, Floats]:
    """Which way the rings run and curve in each cell of a grid: what a flip from left to right keeps, and negates."""
    points, steps = np.concatenate(rings), np.concatenate([np.roll(ring, -1) - np.roll(ring, 1) for ring in rings])
    low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
    side = 0.55 * max((high - low).real, (high - low).imag)
    edges = _shared_out(np.angle(steps) / (2 * np.pi) * _BOX_HEADINGS, _BOX_HEADINGS, around=True)
    box = _gridded((points - (low + high) / 2) / side, edges[:, None] * np.abs(steps)[:, None, None], _BOX_CELLS)

    # This grid follows the outline's spread rather than its extremes, and stretches half way to its proportions.
    outline = rings[0] - rings[0].mean()
    spreads = np.array([outline.real.std(), outline.imag.std()]) + 1e-9 * side
    width, height = 1.7 * np.sqrt(spreads * spreads.max())
    ahead, behind = np.roll(outline, -_CURVE_SPAN) - outline, outline - np.roll(outline, _CURVE_SPAN)
    headings = _shared_out(np.angle(ahead + behind) / (2 * np.pi) * _CURVE_HEADINGS, _CURVE_HEADINGS, around=True)
    bends = _shared_out(np.angle(ahead * behind.conj()).clip(-1, 1) + 1, 3)
    curves = _gridded(
        outline.real / width + 1j * outline.imag / height, bends[..., None] * headings[:, None], _CURVE_CELLS
    )

    lefts = np.concatenate([grid[: len(grid) // 2].ravel() for grid in (box, curves)])
    flipped = [grid[::-1][: len(grid) // 2, ..., -np.arange(grid.shape[-1])] for grid in (box, curves)]
    rights = np.concatenate([grid.ravel() for grid in flipped])
    return lefts + rights, lefts - rights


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
    totals = (across[:, :, None] * down[:, None]).reshape(len(places), -1).T @ amounts.reshape(len(places), -1)
    return np.sqrt(totals / totals.sum()).reshape(cells, cells, *amounts.shape[1:])
