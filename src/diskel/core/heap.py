"""A binary heap for kernels, kept in an array of keys and one of items. The least key is at 0."""

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel

_ONE = np.uint64(1)  # Unsigned indexes need no test for wrapping around.


@leaf_kernel
def push(keys: Floats, heap: Integers, size: int, key: float, item: int) -> int:
    """Add an item, and give the new size."""
    place = np.uint64(size)
    while place:
        parent = (place - _ONE) >> _ONE
        if keys[parent] <= key:
            break
        keys[place], heap[place] = keys[parent], heap[parent]
        place = parent
    keys[place], heap[place] = key, item
    return size + 1


@leaf_kernel
def pop(keys: Floats, heap: Integers, size: int) -> int:
    """Remove ``heap[0]``, and give the new size."""
    last = np.uint64(size - 1)
    place, child, key = np.uint64(0), _ONE, keys[last]
    while child < last:
        child += np.uint64(keys[child + _ONE] < keys[child])
        if key <= keys[child]:
            break
        keys[place], heap[place] = keys[child], heap[child]
        place, child = child, child + child + _ONE
    keys[place], heap[place] = key, heap[last]
    return size - 1
