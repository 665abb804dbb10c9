"""The bare cost of aligning one shape with each of many."""

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, read_only
from diskel.core.compiled import leaf_kernel
from diskel.core.lanes import prefetch
from diskel.matching.aligning._alignment import (
    FIRST,
    MIRRORED,
    PLAIN,
    SECOND,
    UNTRACED,
    Workspace,
    align,
    cheapest_start,
    fill_costs,
    take_shape,
    workspace,
)

_CACHE_LINE = 64  # bytes


def align_with_many(
    codes: Integers, others: Integers, rows: Integers, wanted: Booleans, stride: int = 1, mirror: bool = True
) -> Floats:
    """(rows, views): the least total cost between (views, bytes) codes and some rows of (n, views, bytes) others.

    It is 0 where it is not `wanted`. With a `stride` of 2, only every other point is aligned.
    """
    totals = np.zeros(wanted.shape, np.float32)
    _align_with_many(read_only(codes), read_only(others), rows, wanted, stride, mirror, workspace(), totals)
    return totals


@leaf_kernel
def _align_with_many(
    codes: Integers,
    others: Integers,
    rows: Integers,
    wanted: Booleans,
    stride: int,
    mirror: bool,
    work: Workspace,
    totals: Floats,
) -> None:
    for view in range(len(codes)):
        take_shape(work, FIRST, codes[view])
        for k in range(len(rows)):
            if wanted[k, view]:
                coming = (rows[min(k + 1, len(rows) - 1)] * len(codes) + view) * codes.shape[1]
                for offset in range(0, codes.shape[1], _CACHE_LINE):
                    prefetch(others, coming + offset)
                take_shape(work, SECOND, others[rows[k], view])
                fill_costs(work, stride)
                align(work, stride, UNTRACED)
                totals[k, view] = min(cheapest_start(work, PLAIN), cheapest_start(work, MIRRORED if mirror else PLAIN))
