"""What a disconnected skeleton is made of."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers, as_complex
from diskel.core.forks import cached_property
from diskel.shape import Shape
from diskel.skeleton import exports
from diskel.skeleton.branches import Branch
from diskel.skeleton.fields.field import Field
from diskel.skeleton.holes import is_line_drawing
from diskel.skeleton.outline import Outline
from diskel.skeleton.parts.builder import PartBuilder
from diskel.skeleton.parts.cuts import Cut, find_cuts
from diskel.skeleton.parts.part import Part
from diskel.skeleton.parts.sections import Section

if TYPE_CHECKING:
    import networkx


class SkeletonOptions(NamedTuple):
    """The options of `skeletonize`."""

    rho: float = np.inf
    prune: float = 0.05
    holes: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton:
    """The disconnected skeleton of a shape, as `skeletonize` makes it. It can be given wherever a shape is taken.

    Attributes
    ----------
    shape : Shape
    centers : (k, 2) array
        One centre, or two for a dumbbell.
    branches : tuple of Branch
        Clockwise on the screen, from the protrusion that reaches farthest. The two kinds alternate.
    field : Field
        The function in which the branches were traced. ``field(points)`` gives its value at (n, 2) points.
    options : SkeletonOptions
        The `rho`, `prune` and `holes` with which it was found.

    Examples
    --------
    >>> import diskel
    >>> person = diskel.skeletonize(diskel.samples.figure("person"))
    >>> len(person.protrusions), len(person.parts)
    (5, 6)
    """

    shape: Shape
    centers: Floats
    branches: tuple[Branch, ...]
    field: Field
    reach: Floats  # how far each sample of the outline lies from the centre, or a dumbbell's neck, inside the shape
    inner_nodes: Integers  # the node of the field beside each sample
    options: SkeletonOptions

    @property
    def outline(self) -> Outline:
        """The samples of the outline on which the skeleton was found. They run round the holes that count, too.

        :meta private:
        """
        return self.field.outline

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

    @cached_property
    def region(self) -> shapely.Polygon:
        """What the parts tile: the shape's polygon, filled if it is a line drawing or holes do not count.

        :meta private:
        """
        polygon = self.shape.polygon
        return polygon if self.options.holes and not is_line_drawing(self.shape) else shapely.Polygon(polygon.exterior)

    @cached_property
    def cuts(self) -> list[Cut]:
        """The limbs that grow from the body, as stretches of the `outline`. `parts` is made from these.

        :meta private:
        """
        return find_cuts(self.outline, self.protrusions, float(self.field.depth.max()))

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The body, and then the limbs, each before its children. They tile the shape."""
        holed = shapely.get_num_interior_rings(self.region) > 0
        return PartBuilder(self.field, self.reach, self.inner_nodes, self.region if holed else None).parts(self.cuts)

    def parts_at(self, limbs: Iterable[ArrayLike]) -> tuple[Part, ...]:
        """Cut the shape where you say, rather than where `parts` would.

        Parameters
        ----------
        limbs : iterable of (3, 2) arrays
            For each limb, three points in clockwise order: where it starts, its tip, and where it ends.
            Each is moved to the nearest point of the outline.

        Returns
        -------
        tuple of Part
            The body, and then a part for each limb in the order given.
        """
        samples, cuts = as_complex(self.outline.exact), []
        for limb in limbs:
            start, tip, end = np.abs(as_complex(np.asarray(limb, float))[:, None] - samples).argmin(axis=1).tolist()
            # A corner that lands just past the tip leaves that side empty, and does not go all round the shape.
            back, ahead = (step % len(samples) for step in (tip - start, end - tip))
            if back + ahead >= len(samples):
                back, ahead = (0, ahead) if back > ahead else (back, 0)
            cut = Cut((tip - back) % len(samples), (tip - back) % len(samples) + back + ahead, tip)
            held = [branch for branch in self.protrusions if cut.holds(branch.sample, len(samples))]
            cuts.append(replace(cut, branch=max(held, key=lambda branch: branch.bulk, default=None)))
        return PartBuilder(self.field, self.reach, self.inner_nodes, self.region).parts(cuts, as_given=True)

    def label_image(self) -> Integers:
        """The parts on the grid of ``shape.mask``: 0 on the ground, and ``i + 1`` on ``parts[i]``.

        Returns
        -------
        (rows, columns) array of uint16
        """
        return exports.label_image(self.parts, replace(self.shape, polygon=self.region).mask, self.shape.origin)

    def to_networkx(self, *, parts: bool = False) -> "networkx.Graph":
        """The branches, or the parts, as a graph whose nodes have ``pos``.

        Parameters
        ----------
        parts : bool

        Returns
        -------
        networkx.Graph
            An edge for each branch, from ``("tip", i)`` to ``("end", i)`` or, if it is major, ``("center", k)``,
            with ``kind``, ``length``, ``major`` and ``path``. With `parts`, a directed tree whose node i holds
            ``parts[i].to_dict()``.
        """
        if parts:
            return exports.part_graph(self.shape.name, self.parts)
        return exports.branch_graph(self.shape.name, self.centers, self.branches)

    def to_dict(self) -> dict[str, Any]:
        """The skeleton and its parts as plain lists and numbers.

        Returns
        -------
        dict
            With ``name``, ``centers``, ``protrusions``, ``indentations``, ``sections`` and ``parts``.
        """
        parents = exports.parent_numbers(self.parts)
        return {
            "name": self.shape.name,
            "centers": self.centers.tolist(),
            "protrusions": [*map(exports.branch_record, self.protrusions)],
            "indentations": [*map(exports.branch_record, self.indentations)],
            "sections": [{"frame": one.frame, "coordinates": one.coordinates.tolist()} for one in self.sections],
            "parts": [{"parent": parent} | part.to_dict() for parent, part in zip(parents, self.parts, strict=True)],
        }

    def to_json(self) -> str:
        """`to_dict` as JSON text.

        Returns
        -------
        str
        """
        return json.dumps(self.to_dict())

    def __repr__(self) -> str:
        return f"Skeleton({self.shape.name!r}, centers={len(self.centers)}, protrusions={len(self.protrusions)})"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, draw_skeleton

        return canvas.as_png(draw_skeleton, self, (3.5, 3.5))
