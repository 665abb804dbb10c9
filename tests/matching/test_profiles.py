import numpy as np
import pytest
import shapely

import diskel
from diskel.matching import SKELETON, describe
from diskel.matching.describing.profiles import PROFILES, measure_skeleton

# A square body with a limb 80 long and 12 wide.
PAN = shapely.box(0, 0, 100, 100) | shapely.box(100, 44, 180, 56)


def test_a_point_on_a_limb_knows_the_limbs_size():
    skeleton = diskel.skeletonize(PAN)
    ring, outline = measure_skeleton(skeleton)[0].ring, skeleton.outline
    on_limb = np.abs(outline.to_pixels(ring[:, :2]) - (150, 44)).sum(axis=1).argmin()
    length, base = (np.exp(ring[on_limb, 2 + [*PROFILES].index(name)]) for name in ("part length", "part base"))
    assert (length - 8) * outline.cell == pytest.approx(80 + 12 / 2, abs=6)
    assert (base - 4) * outline.cell == pytest.approx(12, abs=4)


def test_the_parts_change_the_skeleton_view_alone():
    uncut = diskel.skeletonize(PAN)
    vars(uncut)["cuts"] = []
    changes = np.abs(describe(uncut).values().astype(int) - describe(PAN).values()).mean(axis=(0, 2, 3))
    assert changes[SKELETON] > 2
    assert not changes[:SKELETON].any()
