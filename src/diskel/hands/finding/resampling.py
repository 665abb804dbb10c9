"""Small pictures of any part of a photo, at any turn."""

import numpy as np

from diskel.core.arrays import Array, Floats, read_only
from diskel.core.compiled import leaf_vector_kernel

_MOST_SAMPLES = 4  # along each side of a pixel
_FRACTION_BITS = 32  # Places are stepped in fixed point, which spares a conversion at every sample.


def resampled(pixels: Array, corner: complex, step: complex, shape: tuple[int, int], beyond: Floats) -> Array:
    """A picture of some (rows, columns) from (height, width, 3) bytes, which have the colour `beyond` past their edge.

    Its outer corner lies at x + y j = `corner`, and one of its pixels to the right is `step`.
    """
    picture = np.empty((*shape, 3), np.uint8)
    source, samples = read_only(pixels), min(int(abs(step) + 0.7), _MOST_SAMPLES)
    if samples > 1:
        _average(source, complex(corner), complex(step) / samples, samples, beyond, picture)
    else:
        _interpolate(source, complex(corner), complex(step), beyond, picture)
    return picture


def border_color(pixels: Array) -> Floats:
    """The median colour along the edge of a photo. It continues a plain ground, and draws no finger out."""
    height, width, _ = pixels.shape
    rows, columns = pixels[:: height - 1 or 1, :: width // 16 + 1], pixels[:: height // 16 + 1, :: width - 1 or 1]
    border = np.sort(np.concatenate([rows.reshape(-1, 3), columns.reshape(-1, 3)]), axis=0)
    return border[len(border) // 2].astype(np.float32)


@leaf_vector_kernel
def _average(pixels: Array, corner: complex, step: complex, samples: int, beyond: Floats, picture: Array) -> None:
    """Each pixel is the mean of those nearest to `samples` by `samples` points, a `step` apart."""
    height, width = np.uint64(pixels.shape[0]), np.uint64(pixels.shape[1])
    unit = float(1 << _FRACTION_BITS)
    first, share = (corner + (0.5 + 0.5j) * (1 + step)) * unit, 1 / samples**2
    dx, dy = int(step.real * unit), int(step.imag * unit)
    for row in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            red = green = blue = missing = 0
            for down in range(row * samples, (row + 1) * samples):
                place_x = int(first.real) + column * samples * dx - down * dy
                place_y = int(first.imag) + column * samples * dy + down * dx
                for _ in range(samples):
                    x, y = np.uint64(place_x >> _FRACTION_BITS), np.uint64(place_y >> _FRACTION_BITS)
                    if x < width and y < height:
                        red += pixels[y, x, 0]
                        green += pixels[y, x, 1]
                        blue += pixels[y, x, 2]
                    else:
                        missing += 1
                    place_x += dx
                    place_y += dy
            picture[row, column, 0] = (red + missing * beyond[0]) * share + 0.5
            picture[row, column, 1] = (green + missing * beyond[1]) * share + 0.5
            picture[row, column, 2] = (blue + missing * beyond[2]) * share + 0.5


@leaf_vector_kernel
def _interpolate(pixels: Array, corner: complex, step: complex, beyond: Floats, picture: Array) -> None:
    height, width, _ = pixels.shape
    for row in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            place = corner + complex(column + 0.5, row + 0.5) * step
            x, y = min(max(place.real, 0.0), width - 1.0), min(max(place.imag, 0.0), height - 1.0)
            is_inside = max(abs(x - place.real), abs(y - place.imag)) <= 0.5
            left, top = np.uint64(int(x)), np.uint64(int(y))
            right, bottom = np.uint64(min(int(x) + 1, width - 1)), np.uint64(min(int(y) + 1, height - 1))
            across, down = x - int(x), y - int(y)
            for channel in range(3):
                upper = (1 - across) * pixels[top, left, channel] + across * pixels[top, right, channel]
                lower = (1 - across) * pixels[bottom, left, channel] + across * pixels[bottom, right, channel]
                picture[row, column, channel] = upper + down * (lower - upper) + 0.5 if is_inside else beyond[channel]
