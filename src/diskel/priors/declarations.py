"""Priors set from outside, which the paper calls semantics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.io.table import read_table
from diskel.priors.gaussian import Gaussian
from diskel.skeleton.parts.sections import FRAME_NAMES, FrameName

Kind = Literal["learned", "rigid", "free", "given"]

_NUMBERS = ("mean_a", "mean_b", "var_a", "cov_ab", "var_b")


@dataclass(frozen=True)
class Declaration:
    """What a section may do, whatever the examples show.

    Attributes
    ----------
    kind : "rigid", "free", "given" or "learned"
        A rigid section stays at the examples' mean, and a free one may take any pose. "learned" declares nothing.
    gaussian : Gaussian or None
        The poses of a "given" section.
    frame : "affine", "bookstein", "bookstein-before", "bookstein-after" or None
        By default, the frame that suits the examples.

    Examples
    --------
    >>> Declaration("rigid", frame="bookstein").kind
    'rigid'
    """

    kind: Kind = "learned"
    gaussian: Gaussian | None = None
    frame: FrameName | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"a section is rigid, free, learned or given by a Gaussian, not {self.kind!r}")
        if self.frame is not None and self.frame not in FRAME_NAMES:
            raise InputError(f"the frame must be one of {', '.join(FRAME_NAMES)}, not {self.frame!r}")
        if (self.kind == "given") != isinstance(self.gaussian, Gaussian):
            raise InputError("a mean and a covariance go with the kind 'given', and with no other")
        if self.gaussian is not None and len(self.gaussian.mean) != 2:
            raise InputError(f"a section has 2 coordinates, not {len(self.gaussian.mean)}")

    def to_dict(self) -> dict[str, Any]:
        """As plain values.

        Returns
        -------
        dict
        """
        spread = self.gaussian and [self.gaussian.mean.tolist(), self.gaussian.covariance.tolist()]
        return {"kind": self.kind, "gaussian": spread, "frame": self.frame}

    @staticmethod
    def from_dict(values: Mapping[str, Any]) -> "Declaration":
        """The reverse of `to_dict`.

        :meta private:

        Returns
        -------
        Declaration
        """
        return Declaration(values["kind"], values["gaussian"] and Gaussian(*values["gaussian"]), values["frame"])


Declared = Declaration | Gaussian | Kind


def as_declaration(declared: Declared) -> Declaration:
    """A declaration from any of its short forms."""
    if isinstance(declared, Declaration):
        return declared
    return Declaration("given", declared) if isinstance(declared, Gaussian) else Declaration(declared)


def read_declarations(path: FilePath) -> dict[str, Declaration]:
    r"""Read a table with the columns ``section`` and ``kind``.

    A "given" section also needs ``mean_a``, ``mean_b``, ``var_a``, ``cov_ab`` and ``var_b``. ``frame`` is optional.

    Parameters
    ----------
    path : path

    Returns
    -------
    dict of Declaration

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("limbs.csv").write_text("section,kind\nhead,rigid")
    >>> read_declarations("limbs.csv")["head"].kind
    'rigid'
    """
    table = read_table(path, expected=("section", "kind"))
    names, kinds = table.text("section"), [kind.casefold() for kind in table.text("kind")]
    frames = table.text("frame") if "frame" in table.names else [""] * len(table)
    numbers = np.full((len(table), len(_NUMBERS)), np.nan)
    if "given" in kinds or set(_NUMBERS) <= set(table.names):
        numbers = np.column_stack([table.numbers(column, allow_empty=True) for column in _NUMBERS])
    declarations: dict[str, Declaration] = {}
    for row, name in enumerate(names):
        try:
            if not name or name in declarations:
                raise InputError(f"{name} is declared twice" if name else "the section's name is missing")
            values = {"kind": kinds[row], "gaussian": _spread(*numbers[row]), "frame": _frame(frames[row])}
            declarations[name] = Declaration.from_dict(values)
        except InputError as error:
            raise table.error(row, str(error)) from None
    return declarations


def _spread(*numbers: float) -> list[Any] | None:
    lacking = [column for column, number in zip(_NUMBERS, numbers, strict=True) if np.isnan(number)]
    if len(lacking) == len(numbers):
        return None
    if lacking:
        raise InputError(f"there is no number for {', '.join(lacking)}")
    mean_a, mean_b, var_a, cov_ab, var_b = numbers
    return [[mean_a, mean_b], [[var_a, cov_ab], [cov_ab, var_b]]]


def _frame(cell: str) -> str | None:
    return None if cell.casefold() in ("", "-", "na", "n/a") else cell.casefold()
