"""Compiled painting: lit figures of capsules, flat patches, and a camera. Pictures are (height, width, 3), 0 to 1."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.hands.model._capsules import MISSED, front_depths

#: What a capsule is. Trunks and arms are smoothed into one surface, and only an arm is cut.
TRUNK, LIMB, ARM = range(3)
TILE = 256  # the side of textures and grounds, which repeat


class Material(NamedTuple):
    """How a figure's surface looks. Lengths are pixels."""

    color: Floats
    light: Floats
    ambient: float
    gloss: float
    #: How dark hollows and cast shadows are, and how much redder than lit parts.
    hollows: float
    shadows: float
    redness: float
    #: The change of log colour as the surface faces right, faces down and turns away: what other lights add.
    tints: Floats
    #: How much the texture roughens the surface.
    relief: float
    #: How much deeper than is natural a camera makes the shade.
    harshness: float
    smoothing: float
    #: The change of log colour for each unit of the texture, and the (2, 3) map from pixels to the texture.
    mottle: Floats
    mapping: Floats
    #: The shadow on whatever is behind: its shift in x and y, and its strength.
    drop: Floats


@vector_kernel
def blurred(image: Floats, radius: int) -> Floats:
    """The sum over a square about each pixel, over the square's area."""
    height, width = image.shape
    down, result = np.zeros_like(image), np.zeros_like(image)
    share = np.float32(1 / (2 * radius + 1) ** 2)
    for y in range(height):
        for other in range(max(y - radius, 0), min(y + radius + 1, height)):
            for x in range(width):
                down[y, x] += image[other, x]
        for shift in range(-radius, radius + 1):
            for x in range(max(-shift, 0), min(width - shift, width)):
                result[y, np.uint64(x)] += share * down[y, np.uint64(x + shift)]
    return result


@vector_kernel
def _smoothed(depth: Floats, radius: int) -> Floats:
    """Depths averaged over the covered pixels near each. Notches fill in."""
    covered = (depth < MISSED).astype(np.float32)
    total, weight = blurred(depth * covered, radius), blurred(covered, radius)
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            total[y, x] = total[y, x] / weight[y, x] if covered[y, x] or weight[y, x] > 0.6 else MISSED
    return total


@vector_kernel
def _surface(
    balls: Floats, capsules: Integers, cut: Floats, smoothing: float, height: int, width: int
) -> tuple[Floats, Floats]:
    """The depth at each pixel, and 1 where more than an arm covers it."""
    layers, body = np.full((2, height, width), MISSED, np.float32), np.zeros((height, width), np.float32)
    xs, ys, depths = np.empty((3, height * width), np.float32)
    for first, second, kind in capsules:
        a, b = balls[first], balls[second]
        left, right = max(int(min(a[0] - a[3], b[0] - b[3])), 0), min(int(max(a[0] + a[3], b[0] + b[3])) + 1, width)
        top, bottom = max(int(min(a[1] - a[3], b[1] - b[3])), 0), min(int(max(a[1] + a[3], b[1] + b[3])) + 1, height)
        count = 0
        for y in range(top, bottom):
            for x in range(left, right):
                xs[count], ys[count] = x, y
                count += 1
        front_depths(balls, first, second, xs, ys, depths[:count])
        for point in range(count):
            if depths[point] < MISSED and (kind == LIMB or cut[0] * xs[point] + cut[1] * ys[point] <= cut[2]):
                x, y, layer = int(xs[point]), int(ys[point]), int(kind == LIMB)
                layers[layer, y, x] = min(layers[layer, y, x], depths[point])
                body[y, x] = max(body[y, x], kind != ARM)
    depth = _smoothed(_smoothed(layers[0], int(smoothing + 0.5)), int(smoothing / 2 + 0.5))
    for y in range(height):
        for x in range(width):
            if depth[y, x] < MISSED and layers[0, y, x] == MISSED:
                body[y, x] = body[max(y - 2, 0), x] or body[min(y + 2, height - 1), x]
            blend = max(1 - abs(depth[y, x] - layers[1, y, x]) / (2 * smoothing), 0)
            if min(depth[y, x], layers[1, y, x]) < MISSED:
                depth[y, x] = min(depth[y, x], layers[1, y, x]) - blend * blend * smoothing / 2
    return depth, body


@vector_kernel
def _stains(depth: Floats, marks: Floats) -> Floats:
    """The change of log colour from soft strokes: two ends in space, a radius, a reach in depth, and the change."""
    height, width = depth.shape
    stains = np.zeros((height, width, 3), np.float32)
    for x0, y0, z0, x1, y1, z1, radius, reach, red, green, blue in marks:
        soft = radius * 1.3 + 0.6
        for y in range(max(int(min(y0, y1) - soft), 0), min(int(max(y0, y1) + soft) + 1, height)):
            for x in range(max(int(min(x0, x1) - soft), 0), min(int(max(x0, x1) + soft) + 1, width)):
                t = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-3)
                t = min(max(t, 0), 1)
                if abs(depth[y, x] - z0 - t * (z1 - z0)) < reach:
                    away = math.sqrt((x - x0 - t * (x1 - x0)) ** 2 + (y - y0 - t * (y1 - y0)) ** 2)
                    share = min(max((soft - away) / (0.6 * radius + 1.2), 0), 1)
                    stains[y, x, 0] += share * red
                    stains[y, x, 1] += share * green
                    stains[y, x, 2] += share * blue
    return stains


@vector_kernel
def _exp(value: float) -> float:
    """Near enough, and several times quicker."""
    return max(1 + value / 8, 0) ** 8


@vector_kernel
def paint(
    picture: Floats,
    labels: Floats,
    label: float,
    balls: Floats,
    capsules: Integers,
    marks: Floats,
    cut: Floats,
    texture: Floats,
    material: Material,
) -> None:
    """Paint a figure over a picture, and `label` over `labels` where it is more than arm.

    Capsules are two balls and a kind. Only limbs show where ``cut[0] x + cut[1] y > cut[2]``.
    """
    height, width = labels.shape
    depth, body = _surface(balls, capsules, cut, material.smoothing, height, width)
    stains, around = _stains(depth, marks), _smoothed(depth, int(1.3 * material.smoothing) + 1)
    cast = blurred((depth < MISSED).astype(np.float32), int(abs(material.drop[0]) / 2) + 1)
    lx, ly, lz = material.light
    for y in range(height):
        for x in range(width):
            z = depth[y, x]
            if z == MISSED:
                from_y, from_x = min(max(y - int(material.drop[1]), 0), height - 1), x - int(material.drop[0])
                shade = 1 - material.drop[2] * cast[from_y, min(max(from_x, 0), width - 1)]
                for channel in range(3):
                    picture[y, x, channel] *= shade
                continue
            across = _slope(depth[y, max(x - 1, 0)], z, depth[y, min(x + 1, width - 1)])
            down = _slope(depth[max(y - 1, 0), x], z, depth[min(y + 1, height - 1), x])
            u = int(material.mapping[0, 0] * x + material.mapping[0, 1] * y + material.mapping[0, 2]) % TILE
            v = int(material.mapping[1, 0] * x + material.mapping[1, 1] * y + material.mapping[1, 2]) % TILE
            across, down = across + material.relief * texture[u, v], down + material.relief * texture[v - 99, u - 99]
            norm = 1 / math.sqrt(1 + across * across + down * down)
            facing = max((across * lx + down * ly - lz) * norm, 0)
            hidden = 0.0
            for step in (1.0, 2.0, 3.5):
                far = step * material.smoothing
                toward_x, toward_y = int(x + far * lx + 0.5), int(y + far * ly + 0.5)
                if 0 <= toward_x < width and 0 <= toward_y < height:
                    hidden += min(max((z + far * lz - depth[toward_y, toward_x]) / material.smoothing, 0), 0.5)
            direct = facing * (1 - material.shadows * min(hidden, 1))
            lit = material.ambient * (0.75 + 0.25 * norm) + (1 - material.ambient) * direct
            lit /= 1 + material.hollows * min(max(z - around[y, x], 0) / material.smoothing, 2)
            lit *= 1 + material.harshness * (min(lit, 1) - 0.65)
            shine = material.gloss * ((direct + norm) / 2) ** 12
            for channel in range(3):
                change = stains[y, x, channel] + material.mottle[channel] * texture[v, u]
                change += material.redness * min(channel, 1.2) * (lit - 0.8)
                change += norm * (material.tints[0, channel] * across + material.tints[1, channel] * down)
                change += (1 - norm) * material.tints[2, channel]
                picture[y, x, channel] = material.color[channel] * lit * _exp(change) + shine
            labels[y, x] = label * body[y, x]


@vector_kernel
def _slope(before: float, here: float, after: float) -> float:
    """The gentler side's, so that a step in depth is not lit as a wall."""
    one, other = here - before, after - here
    return min(max(one if abs(one) < abs(other) else other, -4), 4)


@vector_kernel
def lay_patch(
    picture: Floats, frame: Floats, power: float, hollow: float, bends: Floats, colors: Floats, texture: Floats
) -> None:
    """Paint a patch, from a diamond at `power` 1 to nearly a box at 8. Its inner share `hollow` is left out.

    `frame` is its x, y, turn, two radii, softness and the texture's zoom. `bends` is (2, side, side) shifts.
    `colors` is its own, then the change of the logarithm with the texture, along it, and toward its rim.
    """
    x0, y0, turn, long, short, softness, zoom = frame
    cosine, sine = math.cos(turn), math.sin(turn)
    wide, tall = abs(cosine) * long + abs(sine) * short + 8, abs(sine) * long + abs(cosine) * short + 8
    for y in range(max(int(y0 - tall), 0), min(int(y0 + tall), TILE)):
        for x in range(max(int(x0 - wide), 0), min(int(x0 + wide), TILE)):
            dx, dy = x - x0 + bends[0, y, x], y - y0 + bends[1, y, x]
            along, across = cosine * dx + sine * dy, cosine * dy - sine * dx
            u, v = abs(along) / long, abs(across) / short
            radius = u + v if power == 1 else math.sqrt(u * u + v * v) if power == 2 else max(u, v)
            share = min((1 - radius) * short / softness + 0.5, (radius - hollow) * short / softness + 0.5, 1)
            if share > 0:
                grain = texture[int(across * zoom + 4096) % TILE, int(along * zoom + 4096) % TILE]
                for c in range(3):
                    change = colors[1, c] * grain + colors[2, c] * along / long + colors[3, c] * radius * radius
                    picture[y, x, c] += share * (colors[0, c] * _exp(change) - picture[y, x, c])


@vector_kernel
def ground_square(ground: Floats, mapping: Floats, mixing: Floats, side: int) -> Floats:
    """A square of a ground that repeats in mirror image, through a (2, 3) map and a (3, 4) change of colour."""
    picture = np.empty((side, side, 3), np.float32)
    for y in range(side):
        for x in range(side):
            u = abs((mapping[0, 0] * x + mapping[0, 1] * y + mapping[0, 2]) / (TILE - 2) + 64)
            v = abs((mapping[1, 0] * x + mapping[1, 1] * y + mapping[1, 2]) / (TILE - 2) + 64)
            u, v = abs(u - 2 * int(u / 2) - 1) * (TILE - 2), abs(v - 2 * int(v / 2) - 1) * (TILE - 2)
            red, green, blue = _between(ground, u, v, 0), _between(ground, u, v, 1), _between(ground, u, v, 2)
            for c in range(3):
                picture[y, x, c] = mixing[c, 0] * red + mixing[c, 1] * green + mixing[c, 2] * blue + mixing[c, 3]
    return picture


@vector_kernel
def _between(picture: Floats, x: float, y: float, channel: int) -> float:
    left, top = np.uint32(x), np.uint32(y)
    right, bottom, across, down = np.uint32(left + 1), np.uint32(top + 1), x - left, y - top
    upper = picture[top, left, channel] + across * (picture[top, right, channel] - picture[top, left, channel])
    lower = picture[bottom, left, channel] + across * (picture[bottom, right, channel] - picture[bottom, left, channel])
    return upper + down * (lower - upper)


@vector_kernel
def photographed(
    picture: Floats,
    labels: Floats,
    places: Floats,
    taps: Floats,
    mixing: Floats,
    gains: Floats,
    contrast: float,
    noise: Floats,
) -> tuple[Array, Floats]:
    """Bytes and labels from the (2, side, side) places of a picture. Each tap is a shift and its weight."""
    side, last = places.shape[1], len(picture) - 1.001
    photo, cover = np.empty((side, side, 3), np.uint8), np.empty((side, side), np.float32)
    layers = labels.reshape((*labels.shape, 1))
    for y in range(side):
        for x in range(side):
            red = green = blue = 0.0
            for tap in range(len(taps)):
                u, v = (
                    min(max(places[0, y, x] + taps[tap, 0], 0), last),
                    min(max(places[1, y, x] + taps[tap, 1], 0), last),
                )
                red += taps[tap, 2] * _between(picture, u, v, 0)
                green += taps[tap, 2] * _between(picture, u, v, 1)
                blue += taps[tap, 2] * _between(picture, u, v, 2)
            for c in range(3):
                level = gains[y, x] * (mixing[c, 0] * red + mixing[c, 1] * green + mixing[c, 2] * blue) + mixing[c, 3]
                level = min(max(level, 0), 1)
                level += contrast * level * (1 - level) * (2 * level - 1)
                photo[y, x, c] = min(max(255 * level + noise[y, x, c], 0), 255)
            cover[y, x] = _between(layers, min(max(places[0, y, x], 0), last), min(max(places[1, y, x], 0), last), 0)
    return photo, cover
