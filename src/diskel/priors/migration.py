"""Reading the priors of release 0.1, which knew a section by a few measures of its branch.

Their files hold each example's outline and a table of its branches, and each section's usual measures. Here the
branches get their names again, so that the sections can be marked on a plan.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy
import shapely

from diskel.core.arrays import Array, Floats, Integers, as_complex
from diskel.matching import StoredShapes
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples, read_series
from diskel.priors.learning import OldSections
from diskel.priors.plan.boundaries import POINTS, STEPS, sample_exteriors
from diskel.shape import Shape

# Columns of the branch table. Even rows are protrusions, and lengths are shares of the root of the area.
_POSITION, _TIP, _END, _REACH = 0, slice(3, 5), slice(5, 7), 8
_MEASURES = [0, 1, 8, 9, 11]  # two places in turns, and three lengths: the layout's first columns
_SOFTENING = 0.1  # was added to lengths before their logarithm
_FREEDOM = 4.0  # of each measure's Student law
_UNNAMED = 20.0  # the cost of a section that no branch gets
_CONSULTED = 60


class _Naming(NamedTuple):
    cost: float
    mirrored: bool
    protrusions: Integers
    sections: Integers


def read_first_release(
    values: Mapping[str, Any], arrays: Mapping[str, Array], declarations: Mapping[str, Declaration]
) -> tuple[Examples, OldSections]:
    """The examples of an old file, and where its sections lie on them."""
    shapes = read_series(StoredShapes.undescribed(arrays), None)
    tables = [arrays["branches"][start:end].astype(float) for start, end in pairwise(arrays["starts"])]
    centres, spreads = (arrays[f"layout_{name}"][:, : len(_MEASURES)] for name in ("centres", "spreads"))
    sides = (False, True)[: 1 + (values["mirror"] and not values["symmetric"])]
    limbed = [index for index, table in enumerate(tables) if len(table)]
    consulted = limbed[:: -(-len(limbed) // _CONSULTED)]

    corners, mirrored = np.full((len(consulted), len(centres), 4), np.nan, complex), []
    for row, index in enumerate(consulted):
        naming = min(
            (_name_branches(tables[index], centres, spreads, side) for side in sides), key=lambda one: one.cost
        )
        corners[row, naming.sections] = _corners(shapes[index], tables[index], naming.protrusions)
        mirrored.append(naming.mirrored)
    # The file's order is by size, which must not be taken for a sequence.
    examples = Examples.of(shapes)
    examples = replace(examples, runs=examples.keys)
    return examples.sample(), OldSections(examples.outlines[consulted], np.array(mirrored), corners, declarations)


def _name_branches(table: Floats, centres: Floats, spreads: Floats, mirrored: bool) -> _Naming:
    """Try each protrusion as each of the farthest-reaching sections, which fixes the turn, and assign the rest."""
    measures = table[::2, _MEASURES] * np.where([1, 1, 0, 0, 0], -1 if mirrored else 1, 1)
    measures[:, 2:] = np.log(abs(measures[:, 2:]) + _SOFTENING)
    errors, namings = measures[:, None] - centres, []
    for shift in errors[:, np.argsort(-centres[:, 2])[:3], :2].reshape(-1, 2):
        for _ in range(2):  # The anchor may itself have moved, so let all the pairs set the shift.
            shifted = np.dstack([(errors[..., :2] - shift + 0.5) % 1 - 0.5, errors[..., 2:]])
            costs = (_FREEDOM + 1) / 2 * np.log1p((shifted / spreads) ** 2 / _FREEDOM).sum(axis=2)
            rows, columns = scipy.optimize.linear_sum_assignment(costs.clip(max=_UNNAMED))
            shift = shift + np.median(shifted[rows, columns, :2], axis=0)
        named = costs[rows, columns] < max(_UNNAMED, costs[rows, columns].min() + 1)
        order = np.argsort(rows[named])
        cost = float((costs[rows, columns][named] - _UNNAMED).sum())
        namings.append(_Naming(cost, mirrored, rows[named][order], columns[named][order]))
    return min(namings, key=lambda one: one.cost)


def _corners(shape: Shape, table: Floats, named: Integers) -> Array:
    """(k, 4) in pixels: a section ran to the deepest notch between it and each named neighbour."""
    unit = shapely.Polygon(shape.polygon.exterior).area ** 0.5
    tips, ends = unit * as_complex(table[:, _TIP]), unit * as_complex(table[::2, _END])
    # Points were kept relative to a centre that was not. It is what puts the tips on the outline at their positions.
    steps = np.rint(table[:, _POSITION] * POINTS).astype(int)
    centres = sample_exteriors([shape.polygon])[0][(STEPS[:, None] + steps) % POINTS] - tips
    centre = centres[centres.var(axis=1).argmin()].mean()

    count, notches = len(ends), []
    for limb, following in zip(named, np.roll(named, -1), strict=True):
        between = (limb + np.arange((following - limb - 1) % count + 1)) % count
        notches.append(between[np.argsort(table[2 * between + 1, _REACH], kind="stable")])
    after = np.array([deepest[0] for deepest in notches])
    before = np.roll(after, 1) if len(named) > 1 else np.array([notches[0][min(1, count - 1)]])
    return centre + np.column_stack([tips[2 * before + 1], tips[2 * named], tips[2 * after + 1], ends[named]])
