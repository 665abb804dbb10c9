"""Pictures in which a known shape or crop lies at a known place, made from scikit-image's sample photos."""

import io
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import data, measure
from skimage.transform import SimilarityTransform, warp

WIDTH, HEIGHT, LENGTH = 640, 480, 150
SCALES = (0.7, 1.4)
PHOTOS = ("astronaut", "coffee", "chelsea", "rocket", "brick", "gravel", "camera", "immunohistochemistry")


class Scene(NamedTuple):
    template: np.ndarray
    picture: np.ndarray
    truth: SimilarityTransform


@cache
def photo(name: str) -> Image.Image:
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def backdrop(rng: np.random.Generator) -> np.ndarray:
    turned = photo(rng.choice(PHOTOS)).rotate(90 * rng.integers(4), expand=True)
    return np.asarray(turned.resize((WIDTH, HEIGHT)), float)


def sized(mask: np.ndarray) -> np.ndarray:
    image = Image.fromarray(mask.astype("u1") * 255)
    image = image.crop(image.getbbox())
    size = [max(1, side * LENGTH // max(image.size)) for side in image.size]
    return np.pad(np.asarray(image.resize(size, Image.Resampling.BOX)) > 127, 4)


def outline(mask: np.ndarray) -> np.ndarray:
    return np.vstack(measure.find_contours(mask, 0.5))[:, ::-1]


def placing(template: np.ndarray, centre: np.ndarray, scale: float, turn: float) -> SimilarityTransform:
    to_origin = SimilarityTransform(translation=-np.array(template.shape[1::-1]) / 2)
    return to_origin + SimilarityTransform(scale=scale, rotation=turn, translation=centre)


def any_placing(template: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> SimilarityTransform:
    return placing(template, centre, 0.7 * 2 ** rng.random(), rng.uniform(0, 2 * np.pi))


def laid(mask: np.ndarray, move: SimilarityTransform) -> np.ndarray:
    return warp(mask.astype(float), move.inverse, output_shape=(HEIGHT, WIDTH))


def cluttered(masks: list[np.ndarray], count: int, present: bool = True) -> Iterator[Scene]:
    """The shape and four others, cut from photos and laid on another. In every second scene a quarter is hidden."""
    rng = np.random.default_rng(0)
    for index in range(count):
        *others, template = (sized(masks[each]) for each in rng.choice(len(masks), 5, replace=False))
        layers = [laid(mask, any_placing(mask, rng.uniform(0, (WIDTH, HEIGHT)), rng)) for mask in others]
        centre = rng.uniform(110, (WIDTH - 110, HEIGHT - 110))
        truth = any_placing(template, centre, rng)
        target = laid(template, truth)
        layers.append(target * present)
        if index % 2 and present:
            covers = [laid(others[0], any_placing(others[0], centre + rng.normal(0, 50, 2), rng)) for _ in range(20)]
            layers.append(min(covers, key=lambda cover: abs((cover * target).sum() / target.sum() - 0.25)))
        picture = backdrop(rng)
        for layer in layers:
            picture += layer[..., None] * (backdrop(rng) / 2 + rng.uniform(0, 127, 3) - picture)
        yield Scene(template, (picture + rng.normal(0, 3, picture.shape)).clip(0, 255).astype("u1"), truth)


def clean(masks: list[np.ndarray], count: int) -> Iterator[Scene]:
    """The shape alone, light on dark."""
    rng = np.random.default_rng(0)
    for index in rng.choice(len(masks), count):
        template = sized(masks[index])
        truth = any_placing(template, rng.uniform(160, (WIDTH - 160, HEIGHT - 160)), rng)
        yield Scene(template, np.rint(50 + 150 * laid(template, truth)).astype("u1"), truth)


def retaken(photos: list[np.ndarray], side: int, count: int) -> Iterator[Scene]:
    """A crop of a photo, and the photo as if taken again: turned, zoomed, lit otherwise, noisy and compressed.

    Each crop is the one with the most detail of three, since nobody would look for a patch of sky.
    """
    rng = np.random.default_rng(side)
    for index in range(count):
        pixels = photos[index % len(photos)]
        corners = rng.integers(np.array(pixels.shape[1::-1]) - side, size=(3, 2))
        crops = [pixels[y : y + side, x : x + side] for x, y in corners]
        best = np.argmax([ndimage.gaussian_gradient_magnitude(crop.mean(axis=2), 1.5).mean() for crop in crops])
        truth = any_placing(crops[best], rng.uniform(side, (WIDTH - side, HEIGHT - side)), rng)
        move = SimilarityTransform(translation=-corners[best]) + truth
        picture = warp(pixels, move.inverse, output_shape=(HEIGHT, WIDTH), mode="edge") ** (2 ** rng.uniform(-0.6, 0.6))
        picture = 255 * picture * rng.uniform(0.6, 1) * rng.uniform(0.85, 1, 3) + rng.normal(0, 3, picture.shape)
        Image.fromarray(picture.clip(0, 255).astype("u1")).save(file := io.BytesIO(), "JPEG", quality=75)
        yield Scene(crops[best], np.asarray(Image.open(file)), truth)
