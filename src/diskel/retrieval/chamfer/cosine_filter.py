"""Short codes whose inner products rank edge images nearly as the chamfer distance does.

On a fixed grid the chamfer distance is an inner product, C(X, Y) = <e_X, D_Y> + <e_Y, D_X>, where e is the edge map
over its count and D the distance map. D is smooth, so the low cosine coefficients of both maps carry nearly all of the
sum. Those are then reduced to the few directions that matter most for the collection at hand, and rounded to bytes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.batch import batches, map_in_parallel
from diskel.core.blas import single_threaded_blas
from diskel.retrieval.chamfer.byte_vectors import ByteVectors
from diskel.retrieval.chamfer.edge_images import EdgeImages

FREQUENCIES = 20
CODE_LENGTH = 192

_SAMPLES_PER_FREQUENCY = 2
_TRAINING_IMAGES = 4096
_BLOCK_PIXELS = 1 << 22
_BLOCK_IMAGES = 1024
# Queries have gaps and clutter that the collection lacks, so every coefficient is allowed this much more variance.
_QUERY_NOISE = 0.2


@dataclass(frozen=True, eq=False)
class CosineFilter:
    """The codes of a collection, and the map that takes a query's coefficients to their space."""

    codes: ByteVectors
    query_map: Floats

    @classmethod
    def build(cls, images: EdgeImages, n_jobs: int | None = -1) -> "CosineFilter":
        """Encode a collection."""
        block = int(np.clip(_BLOCK_PIXELS // np.prod(images.shape), 1, _BLOCK_IMAGES))
        chosen = np.random.default_rng(0).permutation(len(images))[:_TRAINING_IMAGES]
        sample = EdgeImages.of(images[index] for index in chosen)
        sampled = np.concatenate([_coefficients(sample, run) for run in batches(len(sample), block)])
        mean, item_map, query_map = _reduction(sampled)

        def encode(run: Integers) -> ByteVectors:
            return ByteVectors.encode((_coefficients(images, run) - mean) @ item_map)

        with single_threaded_blas():
            parts = list(map_in_parallel(encode, batches(len(images), block), "indexing", n_jobs))
        codes, scales = np.concatenate([part.codes for part in parts]), np.concatenate([part.scales for part in parts])
        return cls(ByteVectors(codes, scales), query_map)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "CosineFilter":
        """The reverse of `to_arrays`."""
        return cls(ByteVectors(arrays["codes"], arrays["code_scales"]), arrays["query_map"])

    def to_arrays(self) -> dict[str, Array]:
        """What to store."""
        return {"codes": self.codes.codes, "code_scales": self.codes.scales, "query_map": self.query_map}

    def rough_distances(self, query: EdgeImages) -> Floats:
        """The chamfer distance to each image, roughly, and less a constant."""
        return self.codes.inner_products(_coefficients(query, np.arange(1))[0] @ self.query_map)


def _coefficients(images: EdgeImages, run: Integers) -> Floats:
    """For a run of images, the low cosine coefficients of the edge density and then of the distance map."""
    stride = max(min(images.shape) // (_SAMPLES_PER_FREQUENCY * FREQUENCIES), 1)
    (down, down_sampled), (across, across_sampled) = (_cosines(side, stride) for side in images.shape)
    of_edges = down @ images.densities(run).toarray().reshape(-1, *images.shape) @ across.T
    of_distances = down_sampled @ images.distance_maps(run, stride) @ across_sampled.T
    return np.concatenate([of_edges, of_distances], axis=1).reshape(len(run), -1)


@cache
def _cosines(side: int, stride: int) -> tuple[Floats, Floats]:
    """The matrices that give the low coefficients of a line of pixels: from all of it, and from every stride-th."""
    basis = fft.idct(np.eye(min(FREQUENCIES, side), side), norm="ortho")
    return basis.astype(np.float32), np.linalg.pinv(basis[:, ::stride].T).astype(np.float32)


def _reduction(coefficients: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean item, and the maps of items and of queries that keep their products best in the least-squares sense."""
    mean = coefficients.mean(axis=0)
    items = (coefficients - mean).astype(float)
    # A query's edges meet an item's distances, and its distances the item's edges.
    swap = np.roll(np.arange(len(mean)), len(mean) // 2)
    queries = coefficients[:, swap].astype(float)
    query_moments = queries.T @ queries + _QUERY_NOISE * np.diag((items**2).sum(axis=0)[swap])
    # Whitening the queries turns the error in the products into a plain error in the weighted items.
    powers, axes = np.linalg.eigh(query_moments / len(coefficients))
    roots = np.sqrt(np.maximum(powers, 1e-14 * powers[-1]))
    weighted = items @ axes * roots
    length = min(CODE_LENGTH, len(coefficients))
    strengths, directions = (each[..., ::-1][..., :length] for each in np.linalg.eigh(weighted.T @ weighted))
    # Rounding to bytes costs least when items and queries share each direction's strength evenly.
    shares = np.maximum(strengths, 1e-9 * strengths[0] + 1e-30) ** 0.25
    item_map, query_map = axes * roots @ directions / shares, axes / roots @ directions * shares
    return mean, item_map.astype(np.float32), query_map[swap].astype(np.float32)
