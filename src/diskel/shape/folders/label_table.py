"""Classes and groups that the user gives in a table."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from diskel.errors import InputError
from diskel.io.table import Table, read_table
from diskel.shape.folders.classes import Names, plain_name

Labels: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any] | Callable[[Path], object]

_FILE_COLUMNS = ("file", "filename", "file_name", "path", "image", "mask", "name", "id")
_NO_VALUE = ("", "NA", "NaN", "n/a", "N/A", "#N/A")
_LABEL_COLUMNS = ("label", "class", "category", "species", "kind")


class LabelTable:
    """The label and group of each file or shape that a table names."""

    def __init__(self, labels: Any, paths: Iterable[Path]) -> None:
        if isinstance(labels, str | os.PathLike):
            table = read_table(labels, expected=("file", "label"))
        elif hasattr(labels, "columns"):
            table = Table.from_frame(labels)
        elif hasattr(labels, "items"):
            table = Table.from_records([{"file": name, "label": label} for name, label in labels.items()])
        else:
            raise InputError("labels must be a table's path, a data frame, a dict from file to label, or a function")
        self.name = table.path
        key = next((name for name in _FILE_COLUMNS if name in table.names), None)
        others = [name for name in table.names if name and name not in (key, "group")]
        label = next((name for name in _LABEL_COLUMNS if name in others), others[0] if len(others) == 1 else None)
        self.has_groups = "group" in table.names
        if key is None or (label is None and not self.has_groups):
            raise InputError(f"{self.name}: a table of labels needs a header with the columns file, and label or group")
        blanks = [""] * len(table)
        values = zip(
            table.text(label) if label else blanks, table.text("group") if self.has_groups else blanks, strict=True
        )
        # A row is found by any end of its path, since the table may have been made where the files lay elsewhere.
        self._rows: dict[Names, set[tuple[str, str] | None]] = defaultdict(set)
        for cell, (its_label, group) in zip(table.text(key), values, strict=True):
            names = tuple(map(plain_name, PurePosixPath(cell.replace("\\", "/")).parts))
            is_filled = (not label or its_label not in _NO_VALUE) and (not self.has_groups or group not in _NO_VALUE)
            for start in range(max(len(names) - 1, 1)):
                self._rows[names[start:]].add((its_label, group) if is_filled else None)
        self._folders: dict[Names, set[Names]] = defaultdict(set)
        for path in paths:
            folders = _folders_of(path)
            for start in range(len(folders) + 1):
                self._folders[*folders[start:], plain_name(path.stem)].add(folders)

    def row_of(self, path: Path, shape_name: str) -> tuple[str, str]:
        """The label, which is empty in a table of groups alone, and the group. The row that says most counts."""
        folders = _folders_of(path)
        own = [f"{path.name}:{shape_name}", shape_name] if shape_name != path.stem else []
        for name, start in product(map(plain_name, [*own, path.name, path.stem]), range(len(folders) + 1)):
            if found := self._rows.get((*folders[start:], name)):
                if len(found) > 1 or len(self._folders[*folders[start:], plain_name(path.stem)]) > 1:
                    raise InputError(
                        f"{path}: its name is not enough to tell its row in {self.name}; add its folder there"
                    )
                if values := next(iter(found)):
                    return values
        raise InputError(f"{path}: has no row in {self.name}, or an empty cell there")


def _folders_of(path: Path) -> Names:
    return tuple(map(plain_name, path.absolute().parent.parts))
