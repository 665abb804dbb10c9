"""Masks as segmenters and crowded scenes spoil them."""

import numpy as np
from PIL import Image
from scipy import ndimage


def cut(mask: np.ndarray, rng: np.random.Generator, share: float = 0.25) -> np.ndarray:
    """A straight edge, such as the picture's frame, takes a share of the area."""
    turn = rng.uniform(0, 2 * np.pi)
    rows, columns = np.indices(mask.shape)
    along = columns * np.cos(turn) + rows * np.sin(turn)
    return mask & (along <= np.quantile(along[mask], 1 - share))


def hidden(mask: np.ndarray, other: np.ndarray, rng: np.random.Generator, share: float = 0.25) -> np.ndarray:
    """Another shape of the same area lies in front, and hides a share of this one."""
    mask, other = _slide_over(mask, other, rng, area=1.0, overlap=share)
    return _cropped(mask & ~other)


def joined(mask: np.ndarray, other: np.ndarray, rng: np.random.Generator, share: float = 0.25) -> np.ndarray:
    """Another shape, with a share of this one's area, touches it and is taken for part of it."""
    mask, other = _slide_over(mask, other, rng, area=share, overlap=0.15 * share)
    return _cropped(mask | other)


def tiny(mask: np.ndarray) -> np.ndarray:
    """The shape is 32 pixels long."""
    image = Image.fromarray(mask.astype("u1") * 255)
    size = [max(1, side * 32 // max(image.size)) for side in image.size]
    return np.pad(np.asarray(image.resize(size, Image.BOX)) > 100, 2)


def _slide_over(
    mask: np.ndarray, other: np.ndarray, rng: np.random.Generator, area: float, overlap: float
) -> tuple[np.ndarray, np.ndarray]:
    """Both on one canvas, the other brought in from a random side until it covers enough of the mask."""
    scale = np.sqrt(area * mask.sum() / other.sum())
    size = [max(2, round(side * scale)) for side in other.shape[::-1]]
    points = np.argwhere(np.asarray(Image.fromarray(other.astype("u1") * 255).resize(size, Image.BILINEAR)) > 127)
    points -= points.mean(axis=0).astype(int)
    margin = 2 * max(*size, *mask.shape)
    mask = np.pad(mask, margin)
    centre, turn = np.argwhere(mask).mean(axis=0), rng.uniform(0, 2 * np.pi)
    for distance in np.linspace(margin / 2, 0, 200):
        placed = tuple((points + centre + distance * np.array([np.sin(turn), np.cos(turn)])).astype(int).T)
        if mask[placed].sum() >= overlap / area * len(points):
            break
    canvas = np.zeros_like(mask)
    canvas[placed] = True
    return mask, canvas


def _cropped(mask: np.ndarray) -> np.ndarray:
    return np.pad(mask[ndimage.find_objects(mask.astype("u1"))[0]], 4)
