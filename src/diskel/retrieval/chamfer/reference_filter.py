"""The filter of Athitsos and Sclaroff's two-step search: each image's chamfer distances to a few references."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.retrieval.chamfer.distance import chamfer_distance, chamfer_matrix
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.lipschitz.embedding import LipschitzEmbedding

REFERENCES = 128


@dataclass(frozen=True, eq=False)
class ReferenceFilter:
    """The references of least average distortion, and the (images, references) distances to them."""

    references: EdgeImages
    vectors: Floats

    @classmethod
    def build(cls, images: EdgeImages) -> "ReferenceFilter":
        """Choose references from a collection, and embed it."""
        count = min(REFERENCES, len(images))
        embedding = LipschitzEmbedding.choose(chamfer_distance, images, count, table=chamfer_matrix)
        return cls(EdgeImages.of(embedding.references), embedding.transform(images).astype(np.float32, copy=False))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "ReferenceFilter":
        """The reverse of `to_arrays`."""
        packed = {"points": arrays["reference_points"], "starts": arrays["reference_starts"], "shape": arrays["shape"]}
        return cls(EdgeImages.from_arrays(packed), arrays["reference_distances"])

    def to_arrays(self) -> dict[str, Array]:
        """What to store beside the collection."""
        points, starts = self.references.points, self.references.starts
        return {"reference_points": points, "reference_starts": starts, "reference_distances": self.vectors}

    def rough_distances(self, query: EdgeImages) -> Floats:
        """The L1 distance from the query's embedding to each image's."""
        return LipschitzEmbedding.distances(query.distance_matrix(self.references)[0], self.vectors)
