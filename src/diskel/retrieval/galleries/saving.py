"""A gallery as the values and arrays of a file, and back."""

from typing import Any

from diskel.core.arrays import Array
from diskel.io.storage import Stored
from diskel.matching import Comparison, StoredShapes
from diskel.matching.stored import is_current
from diskel.retrieval.galleries.catalog import Catalog
from diskel.retrieval.galleries.neighbors import Neighborhood
from diskel.retrieval.galleries.reranking import NeighborGraph
from diskel.retrieval.galleries.segments import Segment
from diskel.retrieval.galleries.spectra import Spectra


def pack(catalog: Catalog, neighborhood: Neighborhood | None) -> Stored:
    """The neighbourhood, if any, is that of this very catalogue, and without a prior."""
    whole = Segment.join(catalog.segments)
    values: dict[str, Any] = {"labels": [*whole.labels], "next_index": catalog.next_index}
    arrays: dict[str, Array] = {"indexes": catalog.indexes}
    arrays |= {"harmonics": whole.spectra.harmonics, "summaries": whole.spectra.summaries}
    if neighborhood is not None:
        values["neighbors"] = neighborhood.comparison.settings()
        arrays |= {"neighbor_indexes": neighborhood.graph.indexes, "neighbor_distances": neighborhood.graph.distances}
    return Stored(values, whole.shapes.to_arrays() | arrays)


def unpack(stored: Stored) -> tuple[Catalog, Neighborhood | None]:
    """Whatever came from another release's descriptions is left behind with them."""
    values, arrays = stored.values, stored.arrays
    shapes, spectra, neighborhood = StoredShapes.from_arrays(arrays), None, None
    if is_current(arrays):
        if "summaries" in arrays:
            spectra = Spectra(arrays["harmonics"], arrays["summaries"])
        if "neighbors" in values:
            graph = NeighborGraph(arrays["neighbor_indexes"], arrays["neighbor_distances"])
            neighborhood = Neighborhood(Comparison(**values["neighbors"]), arrays["indexes"], graph)
    segment = Segment.of(shapes, values["labels"], spectra)
    return Catalog((segment,), arrays["indexes"], values["next_index"]), neighborhood
