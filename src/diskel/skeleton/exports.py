"""A skeleton as a graph, as plain data and as a label image."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.shape import rasterize
from diskel.skeleton.branches import Branch
from diskel.skeleton.parts.part import Part

if TYPE_CHECKING:
    import networkx


def branch_graph(name: str, centers: Floats, branches: Sequence[Branch]) -> "networkx.Graph":
    """See `Skeleton.to_networkx`."""
    import networkx

    graph = networkx.Graph(name=name)
    graph.add_nodes_from((("center", k), {"pos": tuple(center)}) for k, center in enumerate(centers.tolist()))
    for i, branch in enumerate(branches):
        end = ("center", int(np.hypot(*(centers - branch.end).T).argmin())) if branch.major else ("end", i)
        graph.add_node(("tip", i), pos=tuple(branch.tip.tolist()))
        graph.add_node(end, pos=tuple(branch.end.tolist()))
        graph.add_edge(("tip", i), end, kind=branch.kind, length=branch.length, major=branch.major, path=branch.path)
    return graph


def part_graph(name: str, parts: Sequence[Part]) -> "networkx.DiGraph":
    """See `Skeleton.to_networkx`."""
    import networkx

    graph = networkx.DiGraph(name=name)
    for number, (part, parent) in enumerate(zip(parts, parent_numbers(parts), strict=True)):
        graph.add_node(number, **part.to_dict() | {"pos": tuple(part.axis.mean(axis=0).tolist())})
        if parent is not None:
            graph.add_edge(parent, number)
    return graph


def parent_numbers(parts: Sequence[Part]) -> list[int | None]:
    """Where in the list each part's parent is; None for the body."""
    numbers: dict[Part | None, int] = {part: number for number, part in enumerate(parts)}
    return [numbers.get(part.parent) for part in parts]


def branch_record(branch: Branch) -> dict[str, Any]:
    """A branch as plain lists and numbers."""
    path = branch.path.tolist()
    return {"tip": path[0], "end": path[-1], "length": branch.length, "major": branch.major, "path": path}


def label_image(parts: Sequence[Part], mask: Booleans, origin: tuple[int, int]) -> Integers:
    """Each pixel of a mask as one more than the number of its part, and 0 on the ground."""
    labels = mask.astype(np.uint16)
    for number, part in enumerate(parts[1:], 2):
        left, top, right, bottom = np.subtract(part.polygon.bounds, origin * 2).clip(min=0)
        x, y = math.floor(left), math.floor(top)
        window = labels[y : math.ceil(bottom) + 1, x : math.ceil(right) + 1]
        window[rasterize(part.polygon, window.shape, (x + origin[0], y + origin[1])) & (window > 0)] = number
    return labels
