"""Using a second core on a first run: while a command compiles the skeleton, another process compiles what follows.

Numba compiles one thing at a time in a process. The two share their work through its cache on disk.
"""

import atexit
import gc
import subprocess
import sys
from contextlib import suppress
from functools import cache

import joblib
import numpy as np

from diskel.core.compiled import FirstCompile, is_cached
from diskel.matching import VIEWS, Comparison, Descriptions
from diskel.matching.aligning.batches import align_with_many
from diskel.matching.describing.features import measure_outline

_EARLY_PACKAGES = ("diskel.shape.", "diskel.skeleton.")


@cache
def expect_matching() -> None:
    """Call this before reading shapes that will be compared. It costs nothing if the skeleton is compiled already."""
    if joblib.cpu_count() > 1 and is_cached(measure_outline):
        FirstCompile(_EARLY_PACKAGES, _start_helper).listen()


def compile_matching() -> None:
    """Call, with next to no work, those of matching's kernels that need no skeleton."""
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    measure_outline(32 * np.column_stack([np.cos(angles), np.sin(angles)]), VIEWS[0].simplification, 0.0, True)
    shapes, no_pairs = Descriptions.join([]), np.empty((0, 2), int)
    align_with_many(np.empty((0, 0), np.int8), shapes.codes, np.arange(0), np.empty((0, 0), bool))
    Comparison().distances(shapes, no_pairs)
    Comparison().correspond(shapes, no_pairs)


def _start_helper() -> None:
    silent = subprocess.DEVNULL
    with suppress(OSError):  # Then the command does all of it.
        # -P keeps files in the working folder from being taken for modules.
        helper = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=silent, stdout=silent, stderr=silent)
        atexit.register(_stop, helper)


def _stop(helper: subprocess.Popen[bytes]) -> None:
    helper.terminate()
    helper.wait()


if __name__ == "__main__":
    gc.disable()  # The process is brief, and nearly all that compiling makes lasts.
    compile_matching()
