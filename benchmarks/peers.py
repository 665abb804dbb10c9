"""Other ways from masks to a distance matrix. Only `run_dino` needs more than the benchmarks extra."""

import numpy as np
from PIL import Image
from scipy.spatial.distance import cdist

from benchmarks import idsc

Masks = list[np.ndarray]


def run_idsc(masks: Masks) -> np.ndarray:
    """Each pair is matched once, so the peer pays for no more pairs than a symmetric method."""
    described = np.stack([idsc.describe(mask) for mask in masks])
    distance = np.zeros((len(masks), len(masks)))
    for i in range(len(masks) - 1):
        distance[i, i + 1 :] = idsc.distances(described[i : i + 1], described[i + 1 :])[0]
    return distance + distance.T


def run_fourier(masks: Masks) -> np.ndarray:
    """Magnitudes of normalised coefficients: their signs flip with the start point."""
    from pyefd import elliptic_fourier_descriptors

    rings = [idsc.outline(mask, 200) for mask in masks]
    features = [elliptic_fourier_descriptors(np.r_[r, r[:1]], order=20, normalize=True).ravel() for r in rings]
    return cdist(np.sqrt(np.abs(features)), np.sqrt(np.abs(features)))


def square(mask: np.ndarray, side: int) -> np.ndarray:
    """The shape centred in a square of greys from 0 to 1."""
    image = Image.fromarray(mask.astype("u1") * 255)
    image = image.crop(image.getbbox())
    canvas = Image.new("L", (round(max(image.size) * 1.1),) * 2)
    canvas.paste(image, ((canvas.width - image.width) // 2, (canvas.height - image.height) // 2))
    return np.asarray(canvas.resize((side, side), Image.BILINEAR), "f4") / 255


def dino_features(masks: Masks) -> np.ndarray:
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    batches = (masks[i : i + 16] for i in range(0, len(masks), 16))
    pictures = (np.stack([[(square(mask, 224) - 0.45) / 0.226] * 3 for mask in batch]) for batch in batches)
    with torch.inference_mode():
        return torch.cat([model(torch.from_numpy(batch)).pooler_output for batch in pictures]).numpy()


def run_dino(masks: Masks) -> np.ndarray:
    features = dino_features(masks)
    return cdist(features, features, "cosine")
