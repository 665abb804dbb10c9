"""The class of each file, from its folders or its name."""

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

Names = tuple[str, ...]  # of folders, from the outermost

# Folders that say what form their files have, or what they are for, rather than what they show.
_FORM = re.compile(
    r"(mask|image|img|label|annotation|ann|gt|ground.?truth|seg|segmentation|silhouette|outline|contour|shape|roi|map"
    r"|binary|rgb|png|jpe?g|tiff?|svg|csv|json|data|raw|pred|prediction|train|training|val|valid|validation|test|testing)"
    r"s?([-_ ]?(mask|set|data|class|object)s?|[-_ ]?\d+)?",
    re.IGNORECASE,
)


def tidied(name: str) -> str:
    """A name with its accents and spaces in one form, however they were typed or stored."""
    return unicodedata.normalize("NFC", name).replace("\u00a0", " ")


def class_in_name(path: Path) -> str:
    """A file's name up to its last dash or a closing number."""
    name = path.stem.rpartition("-")[0] or re.sub(r"[_ ]*\(?\d+\)?$", "", path.stem)
    return name.strip() or path.stem


def classes_by_folder(files: Sequence[Path], depth: int) -> tuple[list[str], str]:
    """The class of each of the files under a folder whose path has `depth` parts, and a warning if it is unsure.

    It is the innermost folder that names a kind. Where two levels cross, as in ``cat/side`` and ``dog/side``, it is
    the one that the file is named for, or else both.
    """
    chains = [file.parts[depth:-1] for file in files]
    kinds = _kinds_in({*chains})
    with_parents = defaultdict(set)
    for names in filter(None, kinds.values()):
        with_parents[names[-1]].add(names[-2:])
    classes, warning = [], ""
    for file, chain in zip(files, chains, strict=True):
        names = kinds[chain][-2:]
        if len(names) < 2 or len(with_parents[names[-1]]) == 1:
            classes.append(names[-1] if names else _class_without_kind(file, chain[-1] if chain else ""))
        elif len(named := [name for name in names if plain_name(name) == plain_name(class_in_name(file))]) == 1:
            classes.append(named[0])
        else:
            classes.append("/".join(names))
            warning = warning or (
                f"folders called {names[1]} lie in several others, so either level could be the class."
                f" Both were taken, as in {classes[-1]}; set labels to choose"
            )
    return classes, warning


def _kinds_in(chains: set[Names]) -> dict[Names, Names]:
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


def _is_series(names: set[str]) -> bool:
    """Whether some names differ only in their numbers. The ten digits are kinds."""
    stems = {re.sub(r"[-_ ]*\(?\d+\)?", "0", name.casefold()) for name in names}
    return len(stems) == 1 and "0" in min(stems) and names != {*string.digits}


def _class_without_kind(file: Path, folder: str) -> str:
    name = class_in_name(file)
    return folder if folder and (name.isdecimal() or not _FORM.fullmatch(folder)) else name


def plain_name(name: str) -> str:
    """A name as it is compared. Spreadsheets drop leading zeros."""
    return name.lstrip("0") or "0" if name.isdecimal() else tidied(name).casefold()
