"""The loops that run on every frame."""

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import leaf_vector_kernel, vector_kernel

CHANNELS = 8
LEVELS = 16
TINTS = 64

_DARK = np.float32(24)  # added to sums of R, G and B, so that noise in shadows does not count as contrast or colour
_FAINT_CONTRAST = np.float32(0.2)
_CLUTTER_WEIGHT = np.float32(0.2)
_ROOT_2 = np.float32(np.sqrt(2))


@leaf_vector_kernel
def bin_colors(pixels: Floats, out: Integers) -> None:
    """Number each of (n, 3) colours by its brightness, its red against blue, and its green against both."""
    for index in range(len(pixels)):
        red, green, blue = pixels[index, 0], pixels[index, 1], pixels[index, 2]
        total = red + green + blue + _DARK
        level = min(int(np.sqrt(total / (np.float32(765) + _DARK)) * np.float32(LEVELS)), LEVELS - 1)
        warmth = int(np.float32(TINTS / 2) + np.float32(TINTS) * (red - blue) / total)
        greenness = int(np.float32(TINTS / 2) + np.float32(0.75 * TINTS) * (green + green - red - blue) / total)
        out[index] = (level * TINTS + min(max(warmth, 0), TINTS - 1)) * TINTS + min(max(greenness, 0), TINTS - 1)


@vector_kernel
def sum_cells(pixels: Floats, hand: Floats, out: Floats) -> None:
    """Describe each square of 2 x 2 pixels, leaving out a border of one. `hand` is each colour's chance of being hand.

    The channels are the hand's share (0) and its slope (1, 2), the shading on the hand (3, 4), and the strength and
    direction of edges whichever side is the brighter (5 to 7).
    """
    rows, columns = hand.shape
    light = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            light[y, x] = pixels[y, x, 0] + pixels[y, x, 1] + pixels[y, x, 2] + _DARK
    quarter = np.float32(0.25)
    for y in range(2 * out.shape[0]):
        for x in range(2 * out.shape[1]):
            west, east, north, south = light[y + 1, x], light[y + 1, x + 2], light[y, x + 1], light[y + 2, x + 1]
            around = quarter * (west + east + north + south)
            dx, dy = (east - west) / around, (south - north) / around
            contrast = np.sqrt(dx * dx + dy * dy) + np.float32(1e-6)
            share = hand[y + 1, x + 1]
            west, east, north, south = hand[y + 1, x], hand[y + 1, x + 2], hand[y, x + 1], hand[y + 2, x + 1]
            nearby = max(share, quarter * (west + east + north + south))
            gain = (nearby + _CLUTTER_WEIGHT * (np.float32(1) - nearby)) / (contrast + _FAINT_CONTRAST)
            row, column = y >> 1, x >> 1
            out[row, column, 0] += share
            out[row, column, 1] += east - west
            out[row, column, 2] += south - north
            out[row, column, 3] += dx * gain * share
            out[row, column, 4] += dy * gain * share
            out[row, column, 5] += dx * dx * gain / contrast
            out[row, column, 6] += dy * dy * gain / contrast
            out[row, column, 7] += dx * dy * gain / contrast * _ROOT_2


@leaf_vector_kernel
def cut_windows(cells: Floats, weights: Floats, places: Integers, out: Floats) -> None:
    """The weighted window of `cells` at each row and column, over its length. Rows are laid out as below."""
    for place in range(len(places)):
        window, energy = out[place], np.float32(1)
        for line in range(weights.shape[0]):
            values = cells[places[place, 0] + line, places[place, 1] * CHANNELS :]
            for index in range(weights.shape[1]):
                window[line, index] = value = values[index] * weights[line, index]
                energy += value * value
        scale = np.float32(1) / np.sqrt(energy)
        for line in range(weights.shape[0]):
            for index in range(weights.shape[1]):
                window[line, index] *= scale


@leaf_vector_kernel
def pattern_products(cells: Floats, pattern: Floats, weights: Floats, wanted: Array, out: Floats) -> None:
    """At each wanted place, the product of `pattern` with the window of `cells`, over the window's weighted length.

    Each array holds a row of cells as one run of numbers.
    """
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            if wanted[row, column]:
                product, energy = np.float32(0), np.float32(1)
                for line in range(pattern.shape[0]):
                    values = cells[row + line, column * CHANNELS :]
                    for index in range(pattern.shape[1]):
                        value = values[index] * weights[line, index]
                        product += value * pattern[line, index]
                        energy += value * value
                out[row, column] = product / np.sqrt(energy)
