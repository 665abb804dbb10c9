"""A prior's examples, plan and calibration as arrays."""

from collections.abc import Sequence

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.storage import Stored
from diskel.matching import Descriptions
from diskel.matching.describing.description import DESCRIPTION_VERSION
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples
from diskel.priors.judging.allowance import Allowance
from diskel.priors.judging.calibration import Calibration
from diskel.priors.judging.judge import Judge
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.body import BodyPlan
from diskel.priors.plan.limbs import Limbs
from diskel.shape import Shape

_POLYGONS = ("polygon_vertices", "polygon_ring_starts", "polygon_starts")
_ATLAS = ("places", "examples", "mirrored", "turns")
_CALIBRATION = ("profile", "shift", *Calibration._fields[1:])
_CALIBRATION_VERSION = 1  # Raise it whenever oddness changes. Older files are then calibrated again.


def store_plan(examples: Examples, plan: BodyPlan) -> Stored:
    """All that cannot be worked out again."""
    _, vertices, starts = shapely.to_ragged_array([shape.polygon for shape in examples.shapes])
    arrays = dict(zip(_POLYGONS, (vertices, *starts), strict=True))
    arrays |= {f"example_{name}": array for name, array in examples.arrays().items()}
    arrays |= {f"atlas_{name}": getattr(plan.atlas, name) for name in _ATLAS}
    arrays |= {f"limb_{name}": array for name, array in plan.limbs._asdict().items()}
    names = [shape.name for shape in examples.shapes]
    return Stored({"names": names, "upright": plan.upright, "symmetric": plan.symmetric}, arrays)


def calibration_arrays(calibration: Calibration) -> dict[str, Array]:
    """What spares a prior from placing its examples again when it is opened."""
    allowance, *rest = calibration
    named = zip((*_CALIBRATION, "version"), (*allowance, *rest, _CALIBRATION_VERSION), strict=True)
    return {f"calibration_{name}": np.asarray(value) for name, value in named}


def description_arrays(descriptions: Descriptions | None) -> dict[str, Array]:
    """What spares a prior from describing its marked examples again."""
    arrays = descriptions._asdict() | {"version": np.array(DESCRIPTION_VERSION)} if descriptions else {}
    return {f"marked_{name}": array for name, array in arrays.items()}


def restore_descriptions(stored: Stored) -> Descriptions | None:
    """The reverse of `description_arrays`, unless another release made them."""
    if stored.arrays.get("marked_version") != DESCRIPTION_VERSION:
        return None
    return Descriptions._make(stored.arrays[f"marked_{name}"] for name in Descriptions._fields)


def holds_plan(stored: Stored) -> bool:
    """False for the files of release 0.1, whose priors had none."""
    return "atlas_places" in stored.arrays


def restore_judge(stored: Stored, declarations: Sequence[Declaration]) -> Judge:
    """The reverse of `store_plan` and, if they are there, of `calibration_arrays`."""
    values, arrays = stored.values, stored.arrays
    vertices, *starts = (np.asarray(arrays[name]) for name in _POLYGONS)
    shapes = map(Shape, shapely.from_ragged_array(shapely.GeometryType.POLYGON, vertices, starts), values["names"])
    examples = Examples([*shapes], *(arrays[f"example_{name}"] for name in Examples.ARRAYS))
    atlas = Atlas.of(examples.boundaries.traits, *(arrays[f"atlas_{name}"] for name in _ATLAS))
    limbs = Limbs._make(arrays[f"limb_{name}"] for name in Limbs._fields)
    plan = BodyPlan(atlas, limbs, values["mirror"] and not values["symmetric"], values["upright"], values["symmetric"])
    if arrays.get("calibration_version") != _CALIBRATION_VERSION:
        return Judge(examples, plan, declarations)
    saved = (arrays[f"calibration_{name}"] for name in _CALIBRATION)
    profile, shift, *rest = (array if array.ndim else array.item() for array in saved)
    return Judge(examples, plan, declarations, Calibration._make([Allowance(profile, float(shift)), *rest]))
