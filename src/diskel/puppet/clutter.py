"""A made-up busy ground: overlapping shapes whose sizes are spread as in photographs."""

import numpy as np
from PIL import Image, ImageDraw

from diskel.core.arrays import Array

_SHAPES = 260
_RADII = (0.02, 0.3)  # of the longer side
_MOST_SATURATION = 0.7


def clutter(size: tuple[int, int], rng: np.random.Generator, palette: Array | None = None) -> Array:
    """A (height, width, 3) picture in random colours, or in those of an (n, 3) palette."""
    if palette is None:
        greys, hues = rng.uniform(20, 235, (_SHAPES, 1)), rng.uniform(0, 255, (_SHAPES, 3))
        palette = greys + rng.uniform(0, _MOST_SATURATION, (_SHAPES, 1)) * (hues - greys)
    colors = [tuple(color) for color in rng.choice(palette, _SHAPES).astype(int).tolist()]
    picture = Image.new("RGB", size, colors[0])
    pen = ImageDraw.Draw(picture)
    radii = max(size) / np.sort(rng.uniform(1 / _RADII[1], 1 / _RADII[0], _SHAPES))
    for radius, color in zip(radii, colors, strict=True):
        x, y = rng.uniform(0, size).tolist()
        if (sides := int(rng.integers(2, 6))) == 2:
            reach = rng.normal(0, 2 * radius, 2)
            pen.line([x, y, x + reach[0], y + reach[1]], color, max(round(radius / 4), 1))
        elif sides == 5:
            pen.circle((x, y), radius, color)
        else:
            pen.regular_polygon((x, y, radius), sides, rng.uniform(0, 360), color)
    return np.asarray(picture)
