"""The class of each file: from a table, or else from its folders or its name."""

import os
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise, product
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from diskel.errors import InputError
from diskel.io.table import Table, read_table

Labels: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any] | Callable[[Path], object]
_Names = tuple[str, ...]

# Folders that say what form their files have, or what they are for, rather than what they show.
_FORM = re.compile(
    r"(mask|image|img|label|annotation|ann|gt|ground.?truth|seg|segmentation|silhouette|outline|contour|shape|roi|map"
    r"|binary|rgb|png|jpe?g|tiff?|svg|csv|json|data|raw|pred|prediction|train|training|val|valid|validation|test|testing)"
    r"s?([-_ ]?(mask|set|data|class|object)s?|[-_ ]?\d+)?",
    re.IGNORECASE,
)
_FILE_COLUMNS = ("file", "filename", "file_name", "path", "image", "mask", "name", "id")
_NO_VALUE = ("", "NA", "NaN", "n/a", "N/A", "#N/A")
_LABEL_COLUMNS = ("label", "class", "category", "species", "kind")


def tidied(name: str) -> str:
    """A name with its accents and spaces in one form, however they were typed or stored."""
    return unicodedata.normalize("NFC", name).replace("\u00a0", " ")


def class_in_name(path: Path) -> str:
    """A file's name up to its last dash or a closing number."""
    name = path.stem.rpartition("-")[0] or re.sub(r"[_ ]*\(?\d+\)?$", "", path.stem)
    return name.strip() or path.stem


def classes_by_folder(files: Sequence[Path]) -> tuple[list[str], str]:
    """The class of each of the files under one folder, given their paths from there, and a warning if it is unsure.

    It is the innermost folder that names a kind. Where two levels cross, as in ``cat/side`` and ``dog/side``, it is
    the one that the file is named for, or else both.
    """
    kinds = _kinds_in({file.parent.parts for file in files})
    paths = defaultdict(set)
    for names in filter(None, kinds.values()):
        paths[names[-1]].add(names[-2:])
    classes, warning = [], ""
    for file in files:
        names = kinds[file.parent.parts][-2:]
        if len(names) < 2 or len(paths[names[-1]]) == 1:
            classes.append(names[-1] if names else _class_without_folder(file))
        elif len(named := [name for name in names if _plain(name) == _plain(class_in_name(file))]) == 1:
            classes.append(named[0])
        else:
            classes.append("/".join(names))
            warning = warning or (
                f"folders called {names[1]} lie in several others, so either level could be the class."
                f" Both were taken, as in {classes[-1]}; set labels to choose"
            )
    return classes, warning


def _kinds_in(chains: set[_Names]) -> dict[_Names, _Names]:
    """For each chain of folders, those that may name a kind.

    One like ``masks`` or ``train`` does not, nor one whose name all the chains share. One of a numbered series like
    ``object1`` does only if no other does.
    """
    children = defaultdict(set)
    for chain in chains:
        for depth, name in enumerate(chain):
            children[chain[:depth]].add(name)
    shared = set.intersection(*map(set, chains)) if len(chains) > 1 else set()
    series = {above for above, names in children.items() if _is_series(names)}
    has_only_forms = all(map(_FORM.fullmatch, children[()]))
    kinds = {}
    for chain in chains:
        is_kind = len(chain) == 1 and not has_only_forms  # as with a folder of masks beside one of gloves
        own = [name.removeprefix(above).lstrip("-_ ") for above, name in pairwise(("", *chain))]  # cat/cat_masks
        kept = [
            depth
            for depth, name in enumerate(chain)
            if name not in shared and (is_kind or not _FORM.fullmatch(own[depth]))
        ]
        kinds[chain] = tuple(
            chain[depth] for depth in [each for each in kept if chain[:each] not in series] or kept[:1]
        )
    return kinds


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
        self._rows: dict[_Names, set[tuple[str, str] | None]] = defaultdict(set)
        for cell, (its_label, group) in zip(table.text(key), values, strict=True):
            names = tuple(map(_plain, PurePosixPath(cell.replace("\\", "/")).parts))
            is_filled = (not label or its_label not in _NO_VALUE) and (not self.has_groups or group not in _NO_VALUE)
            for start in range(max(len(names) - 1, 1)):
                self._rows[names[start:]].add((its_label, group) if is_filled else None)
        self._folders: dict[_Names, set[_Names]] = defaultdict(set)
        for path in paths:
            folders = _folders_of(path)
            for start in range(len(folders) + 1):
                self._folders[*folders[start:], _plain(path.stem)].add(folders)

    def row_of(self, path: Path, shape_name: str) -> tuple[str, str]:
        """The label, which is empty in a table of groups alone, and the group. The row that says most counts."""
        folders = _folders_of(path)
        own = [f"{path.name}:{shape_name}", shape_name] if shape_name != path.stem else []
        for name, start in product(map(_plain, [*own, path.name, path.stem]), range(len(folders) + 1)):
            if found := self._rows.get((*folders[start:], name)):
                if len(found) > 1 or len(self._folders[*folders[start:], _plain(path.stem)]) > 1:
                    raise InputError(
                        f"{path}: its name is not enough to tell its row in {self.name}; add its folder there"
                    )
                if values := next(iter(found)):
                    return values
        raise InputError(f"{path}: has no row in {self.name}, or an empty cell there")


def _folders_of(path: Path) -> _Names:
    return tuple(map(_plain, path.absolute().parent.parts))


def _is_series(names: set[str]) -> bool:
    """Whether some names differ only in their numbers. The ten digits are kinds."""
    stems = {re.sub(r"[-_ ]*\(?\d+\)?", "0", name.casefold()) for name in names}
    return len(stems) == 1 and "0" in min(stems) and names != {*string.digits}


def _class_without_folder(file: Path) -> str:
    name = class_in_name(file)
    return (
        file.parent.name if file.parent.name and (name.isdecimal() or not _FORM.fullmatch(file.parent.name)) else name
    )


def _plain(name: str) -> str:
    """A name as it is compared. Spreadsheets drop leading zeros."""
    return name.lstrip("0") or "0" if name.isdecimal() else tidied(name).casefold()
