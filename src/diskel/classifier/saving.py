"""What a classifier has learned, as the values and arrays of a file, and back."""

from collections.abc import Mapping
from typing import Any, get_type_hints

import numpy as np

from diskel.classifier.evidence.posing import ClassPriors
from diskel.classifier.model import Model
from diskel.core.arrays import Array
from diskel.io.storage import Stored
from diskel.matching.stored import is_current
from diskel.priors import ArticulationPrior

# Raise this whenever traits or the model change. Files that hold an older one then learn again from their examples.
MODEL_VERSION = 1


def pack(model: Model, priors: ClassPriors | None) -> Stored:
    """Each array is named by its path, such as ``model.lookup.classes`` or ``prior.0.vertices``."""
    values: dict[str, Any] = {}
    arrays = _flattened(model, "model") | {"model_version": np.array(MODEL_VERSION)}
    if priors is not None:
        stored = [prior.to_stored() for prior in priors.priors]
        values = {"priors": [one.values for one in stored], "prior_weight": priors.weight}
        arrays |= {f"prior.{i}.{name}": array for i, one in enumerate(stored) for name, array in one.arrays.items()}
    return Stored(values, arrays)


def unpack(stored: Stored) -> tuple[Model, ClassPriors | None] | None:
    """The reverse of `pack`, or None if the model is not of this release."""
    values, arrays = stored.values, stored.arrays
    if not is_current(arrays) or arrays.get("model_version") != MODEL_VERSION:
        return None
    parts = [Stored(own, {}) for own in values.get("priors", ())]
    for path, array in arrays.items():
        if path.startswith("prior."):
            _, number, name = path.split(".", 2)
            parts[int(number)].arrays[name] = array
    priors = ClassPriors([*map(ArticulationPrior.from_stored, parts)], values["prior_weight"]) if parts else None
    return _rebuilt(Model, arrays, "model"), priors


def _flattened(value: Any, path: str) -> dict[str, Array]:
    if not isinstance(value, tuple):
        return {path: value}
    parts = (_flattened(part, f"{path}.{name}") for name, part in value._asdict().items())  # type: ignore[attr-defined]
    return {name: array for part in parts for name, array in part.items()}


def _rebuilt(kind: Any, arrays: Mapping[str, Array], path: str) -> Any:
    if path in arrays:
        return arrays[path]
    return kind._make(_rebuilt(part, arrays, f"{path}.{name}") for name, part in get_type_hints(kind).items())
