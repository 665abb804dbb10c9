"""What a classifier has learned, as the values and arrays of a file, and back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from diskel.classifier.model import Model
from diskel.core.arrays import Array
from diskel.io.storage import Stored
from diskel.matching.stored import is_current

if TYPE_CHECKING:
    from diskel.classifier.training.class_priors import ClassPriors

# Raise this whenever features or the model change. Files that hold an older one then learn again from their examples.
MODEL_VERSION = 1

# What files call the model's fields, where that differs.
_SAVED_NAMES = {
    "examples": "lookup",
    "scaler": "scales",
    "reducer": "projection",
    "reduced": "points",
    "local_scales": "crowding",
    "basis": "landmarks",
    "invariant": "any_turn",
    "oriented": "as_taught",
    "feature_weights": "trait_weights",
    "usual_misorientation": "usual_signs",
    "held_out_novelty": "strangeness",
}


def pack(model: Model, priors: "ClassPriors | None") -> Stored:
    """Each array is named by its path, such as ``model.lookup.classes`` or ``prior.0.vertices``."""
    values: dict[str, Any] = {}
    arrays = _flattened(model, "model") | {"model_version": np.array(MODEL_VERSION)}
    if priors is not None:
        stored = [prior.to_stored() for prior in priors.priors]
        values = {"priors": [one.values for one in stored], "prior_weight": priors.weight}
        arrays |= {f"prior.{i}.{name}": array for i, one in enumerate(stored) for name, array in one.arrays.items()}
    return Stored(values, arrays)


def unpack(stored: Stored) -> "tuple[Model, ClassPriors | None] | None":
    """The reverse of `pack`, or None if the model is not of this release."""
    arrays = stored.arrays
    if not is_current(arrays) or arrays.get("model_version") != MODEL_VERSION:
        return None
    return _rebuilt(Model, arrays, "model"), _unpack_priors(stored) if "priors" in stored.values else None


def _unpack_priors(stored: Stored) -> "ClassPriors":
    # A classifier without priors need not wait for these.
    from diskel.classifier.training.class_priors import ClassPriors
    from diskel.priors import ArticulationPrior

    parts = [Stored(values, {}) for values in stored.values["priors"]]
    for path, array in stored.arrays.items():
        if path.startswith("prior."):
            _, number, name = path.split(".", 2)
            parts[int(number)].arrays[name] = array
    return ClassPriors([*map(ArticulationPrior.from_stored, parts)], stored.values["prior_weight"])


def _flattened(value: Any, path: str) -> dict[str, Array]:
    """The arrays of nested named tuples, by their paths."""
    if not hasattr(value, "_fields"):
        return {path: value}
    parts = (_flattened(part, _child(path, name)) for name, part in value._asdict().items())
    return {name: array for part in parts for name, array in part.items()}


def _rebuilt(kind: Any, arrays: Mapping[str, Array], path: str) -> Any:
    """The reverse of `_flattened`."""
    if path in arrays:
        return arrays[path]
    return kind._make(_rebuilt(part, arrays, _child(path, name)) for name, part in get_type_hints(kind).items())


def _child(path: str, field: str) -> str:
    return f"{path}.{_SAVED_NAMES.get(field, field)}"
