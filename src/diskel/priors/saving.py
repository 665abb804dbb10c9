"""A prior's examples and plan as arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.storage import Stored
from diskel.priors.examples import Examples
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.body import BodyPlan
from diskel.priors.plan.contours import Contours
from diskel.priors.plan.limbs import Limbs
from diskel.shape import Shape

_POLYGONS = ("polygon_vertices", "polygon_ring_starts", "polygon_starts")
_ATLAS = ("places", "examples", "mirrored", "turns")


def pack(examples: Examples, plan: BodyPlan) -> Stored:
    """What `unpack` needs."""
    _, vertices, starts = shapely.to_ragged_array([shape.polygon for shape in examples.shapes])
    arrays = dict(zip(_POLYGONS, (vertices, *starts), strict=True))
    arrays |= {f"example_{name}": getattr(examples, name) for name in Examples._fields[1:]}
    arrays |= {f"atlas_{name}": getattr(plan.atlas, name) for name in _ATLAS}
    arrays |= {f"limb_{name}": array for name, array in plan.limbs._asdict().items()}
    names = [shape.name for shape in examples.shapes]
    return Stored({"names": names, "upright": plan.upright, "symmetric": plan.symmetric}, arrays)


def holds_plan(arrays: Mapping[str, Array]) -> bool:
    """False for the files of release 0.1, whose priors had none."""
    return "atlas_places" in arrays


def unpack(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> tuple[Examples, BodyPlan]:
    """The reverse of `pack`."""
    vertices, *starts = (np.asarray(arrays[name]) for name in _POLYGONS)
    shapes = map(Shape, shapely.from_ragged_array(shapely.GeometryType.POLYGON, vertices, starts), values["names"])
    examples = Examples([*shapes], *(arrays[f"example_{name}"] for name in Examples._fields[1:]))
    atlas = Atlas.of(Contours.of(examples.outlines).traits, *(arrays[f"atlas_{name}"] for name in _ATLAS))
    limbs = Limbs._make(arrays[f"limb_{name}"] for name in Limbs._fields)
    may_mirror = values["mirror"] and not values["symmetric"]
    return examples, BodyPlan(atlas, limbs, may_mirror, values["upright"], values["symmetric"])
