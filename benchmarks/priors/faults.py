"""Masks as segmenters spoil them."""

import numpy as np
from PIL import Image
from scipy import ndimage


def swollen(mask: np.ndarray, rng: np.random.Generator, share: float = 0.12) -> np.ndarray:
    """A round blob, centred on the outline, is stuck on."""
    mask = np.pad(mask, max(mask.shape) // 2)
    return _cropped(mask | _disc_on_outline(mask, rng, share))


def bitten(mask: np.ndarray, rng: np.random.Generator, share: float = 0.12) -> np.ndarray:
    """The same blob is missing. What it cuts loose is lost too."""
    pieces, _ = ndimage.label(mask & ~_disc_on_outline(mask, rng, share))
    return _cropped(pieces == np.bincount(pieces[pieces > 0]).argmax())


def broken(mask: np.ndarray, rng: np.random.Generator, degrees: float = 90) -> np.ndarray:
    """The far end of the shape, a fifth of its length, is turned about its base."""
    mask = np.pad(mask, max(mask.shape) // 2)
    points, turn = np.argwhere(mask), rng.uniform(0, 2 * np.pi)
    tip = points[(points @ [np.sin(turn), np.cos(turn)]).argmax()]
    from_tip = np.hypot(*(np.indices(mask.shape) - tip[:, None, None]))
    radius = 0.2 * from_tip[mask].max()
    pieces, _ = ndimage.label(mask & (from_tip < radius))
    end = pieces == pieces[tuple(tip)]
    base = ndimage.binary_dilation(end) & mask & ~end
    pivot = np.argwhere(base if base.any() else end).mean(axis=0)
    image = Image.fromarray(end.astype("u1") * 255)
    ways = [
        np.asarray(image.rotate(angle, Image.BILINEAR, center=tuple(pivot[::-1]))) > 127
        for angle in (degrees, -degrees)
    ]
    joint = np.hypot(*(np.indices(mask.shape) - pivot[:, None, None])) <= max(1.5, base.sum() / 2)
    return _cropped((mask & ~end) | min(ways, key=lambda way: (way & mask).sum()) | (joint & mask))


def _disc_on_outline(mask: np.ndarray, rng: np.random.Generator, share: float) -> np.ndarray:
    centre = rng.choice(np.argwhere(mask & ~ndimage.binary_erosion(mask)))
    return np.hypot(*(np.indices(mask.shape) - centre[:, None, None])) < np.sqrt(share * mask.sum() / np.pi)


def _cropped(mask: np.ndarray) -> np.ndarray:
    return np.pad(mask[ndimage.find_objects(mask.astype("u1"))[0]], 4)
