"""What a disconnected skeleton is made of."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from diskel.core.arrays import Floats
from diskel.shape import Shape
from diskel.skeleton.outline import Outline
from diskel.skeleton.sections import Section

if TYPE_CHECKING:
    import networkx

Kind = Literal["protrusion", "indentation"]


@dataclass(frozen=True, eq=False)
class Branch:
    """A local symmetry axis that runs from the outline inward.

    Attributes
    ----------
    kind : "protrusion" or "indentation"
    path : (n, 2) array
        From the tip to the end point, in pixels.
    major : bool
        Whether it reaches a centre.
    sample : int
        Which of the skeleton's outline samples is its tip.
    """

    kind: Kind
    path: Floats
    major: bool
    sample: int

    @property
    def tip(self) -> Floats:
        """Where the branch starts, on the outline."""
        return self.path[0]

    @property
    def end(self) -> Floats:
        """Where the branch ceases, which for a limb is near its joint."""
        return self.path[-1]

    @property
    def length(self) -> float:
        """The length of the path, in pixels."""
        return float(np.hypot(*np.diff(self.path, axis=0).T).sum())

    def __repr__(self) -> str:
        tip, end = (f"({x:.1f}, {y:.1f})" for x, y in (self.tip, self.end))
        return f"Branch({'major ' * self.major}{self.kind} from {tip} to {end}, length {self.length:.1f})"


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The disconnected skeleton of a shape, as `skeletonize` makes it.

    Attributes
    ----------
    shape : Shape
    centers : (k, 2) array
        One centre, or two for a dumbbell.
    branches : tuple of Branch
        Clockwise on the screen, from the protrusion that reaches farthest. The two kinds alternate.
    outline : Outline
        The samples of the outer outline on which the skeleton was found.
    reach : (m,) array
        How far each sample lies from the centre, or a dumbbell's neck, by the shortest way inside; in pixels.
    """

    shape: Shape
    centers: Floats
    branches: tuple[Branch, ...]
    outline: Outline = field(repr=False)
    reach: Floats = field(repr=False)

    @property
    def protrusions(self) -> tuple[Branch, ...]:
        """The branches that run along limbs."""
        return self.branches[0::2]

    @property
    def indentations(self) -> tuple[Branch, ...]:
        """The branches between limbs; each follows the protrusion of the same index."""
        return self.branches[1::2]

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """One section for each protrusion, in the same order."""
        return tuple(
            Section(limb.end, self.indentations[i - 1].tip, self.indentations[i].tip, limb.tip)
            for i, limb in enumerate(self.protrusions)
        )

    def to_networkx(self) -> "networkx.Graph":
        """A graph with an edge for each branch, from ``("tip", i)`` to ``("end", i)`` or, if major, ``("center", k)``.

        Nodes have ``pos``. Edges have ``kind``, ``length``, ``major`` and ``path``.
        """
        import networkx

        graph = networkx.Graph(name=self.shape.name)
        graph.add_nodes_from((("center", k), {"pos": tuple(center)}) for k, center in enumerate(self.centers.tolist()))
        for i, branch in enumerate(self.branches):
            end = ("center", int(np.hypot(*(self.centers - branch.end).T).argmin())) if branch.major else ("end", i)
            graph.add_node(("tip", i), pos=tuple(branch.tip.tolist()))
            graph.add_node(end, pos=tuple(branch.end.tolist()))
            graph.add_edge(
                ("tip", i), end, kind=branch.kind, length=branch.length, major=branch.major, path=branch.path
            )
        return graph

    def to_dict(self) -> dict[str, Any]:
        """The skeleton as plain lists and numbers."""
        return {
            "name": self.shape.name,
            "centers": self.centers.tolist(),
            "protrusions": [*map(_branch_record, self.protrusions)],
            "indentations": [*map(_branch_record, self.indentations)],
            "sections": [{"frame": part.frame, "coordinates": part.coordinates.tolist()} for part in self.sections],
        }

    def to_json(self) -> str:
        """`to_dict` as JSON text."""
        return json.dumps(self.to_dict())

    def __repr__(self) -> str:
        return f"Skeleton({self.shape.name!r}, centers={len(self.centers)}, protrusions={len(self.protrusions)})"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, draw_skeleton

        return canvas.as_png(draw_skeleton, self, (3.5, 3.5))


def _branch_record(branch: Branch) -> dict[str, Any]:
    path = branch.path.tolist()
    return {"tip": path[0], "end": path[-1], "length": branch.length, "major": branch.major, "path": path}
