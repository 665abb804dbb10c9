"""A puppet's file: its examples, and what was learned from them."""

from dataclasses import Field, fields, is_dataclass
from typing import Any

from diskel.core.arrays import Array
from diskel.errors import FormatError
from diskel.io import storage
from diskel.puppet.appearance.pose_reader import PoseReader
from diskel.puppet.appearance.scoring import Appearance
from diskel.puppet.training_set import TrainingSet

KIND = "puppet"
#: Raise it whenever windows or learning change. Older files then learn again from their examples.
RECIPE = 2

Learned = tuple[Appearance, PoseReader]


def save_puppet(path: storage.FilePath, examples: TrainingSet, learned: Learned | None) -> None:
    """Write the examples, and what was learned if that is given."""
    parts = _flattened(examples, "examples")
    if learned:
        parts |= _flattened(learned[0], "appearance") | _flattened(learned[1], "pose_reader") | {"recipe": RECIPE}
    arrays: dict[str, Array] = {name: parts.pop(name) for name in [*parts] if hasattr(parts[name], "shape")}
    storage.save(path, KIND, parts, arrays)


def load_puppet(path: storage.FilePath) -> tuple[TrainingSet, Learned | None]:
    """The examples, and what was learned if this release would learn the same."""
    stored = storage.load(path, KIND)
    parts = stored.values | stored.arrays
    try:
        examples = _rebuilt(TrainingSet, parts, "examples")
        if parts.get("recipe") != RECIPE:
            return examples, None
        return examples, (_rebuilt(Appearance, parts, "appearance"), _rebuilt(PoseReader, parts, "pose_reader"))
    except KeyError as error:
        raise FormatError(f"{path}: damaged: it lacks {error}") from error


def _key(prefix: str, field: Field[Any]) -> str:
    return f"{prefix}.{field.metadata.get('key', field.name)}"


def _flattened(record: Any, prefix: str) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for field in fields(record):
        name, value = _key(prefix, field), getattr(record, field.name)
        parts |= _flattened(value, name) if is_dataclass(value) else {name: value}
    return parts


def _rebuilt(kind: Any, parts: dict[str, Any], prefix: str) -> Any:
    values = []
    for field in fields(kind):
        name = _key(prefix, field)
        value = _rebuilt(field.type, parts, name) if is_dataclass(field.type) else parts[name]
        values.append(tuple(value) if isinstance(value, list) else value)
    return kind(*values)
