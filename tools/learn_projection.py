"""Learn the projections that descriptions use, from generated shapes alone: python -m tools.learn_projection

Each shape is bent and warped twice. Points that were one before the warps should get the same values, and others not.
After running this, raise DESCRIPTION_VERSION.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, eigh
from scipy.spatial.distance import cdist

from diskel import skeletonize
from diskel.core.arrays import Array, Floats
from diskel.core.batch import progress
from diskel.io import storage
from diskel.matching import describe_all
from diskel.matching.aligning.layout import EVEN_VALUES, POINTS, TYPICAL_DISTANCE, VALUES
from diskel.matching.describing import projection
from diskel.matching.describing._context import RINGS, SECTORS
from diskel.matching.describing.description import measure_views
from diskel.matching.describing.features import PROFILE_BLURS, TURN_SPANS
from diskel.matching.describing.profiles import PROFILES
from diskel.matching.describing.variety import REFERENCES, intricacies
from diskel.matching.describing.views import SAMPLES, SKELETON, VIEWS, WHOLE
from diskel.retrieval.galleries._ranking import SUMMARY_VALUES
from diskel.retrieval.galleries.spectra import BASES_PATH, amplitudes
from tools.creatures import pose, random_places, vary

SHAPES = 1000
SHRINKAGE = 0.015  # keeps directions that the warps happen never to disturb from taking over
PROPORTION_SHRINKAGE = 0.1


class Group(NamedTuple):
    """Features that belong together."""

    mirroring: Floats  # the matrix that gives those of the mirror image
    emphasis: float


CONTEXT = np.kron(np.eye(RINGS), np.eye(SECTORS)[-np.arange(SECTORS)])
TURNING = np.eye(len(TURN_SPANS))
PROFILE = np.diag(np.repeat([1.0, -1.0], len(PROFILE_BLURS)))
TWO_PROFILES = block_diag(PROFILE, PROFILE)
PROFILE_EMPHASIS = dict.fromkeys(PROFILES, 0.5) | {
    "protrusion": 0.2,
    "indentation": 0.2,
    "part length": 0.35,
    "part base": 0.35,
    "axis": 0.3,
    "sweep": 0.7,
    "thickness": 0.7,
}

# For each kind of features: the view on which it is learned, and its groups, in the order in which they are measured.
KINDS = {
    "plain": (WHOLE, [Group(CONTEXT, 0.6), Group(TURNING, 0.8), Group(TWO_PROFILES, 1.1)]),
    "inner": (WHOLE, [Group(CONTEXT, 0.5), Group(TURNING, 0.6), Group(TWO_PROFILES, 1.2), Group(CONTEXT, 1.1)]),
    "skeleton": (SKELETON, [Group(PROFILE, PROFILE_EMPHASIS[name]) for name in PROFILES]),
}


class Twins(NamedTuple):
    """Two variations of one shape."""

    features: dict[int, Floats]  # (2, POINTS, features) for a view, with corresponding points in the same rows
    proportions: Floats  # (2, k), of two poses of one individual


def measure_twins(seed: int) -> Twins:
    rng = np.random.default_rng(seed)
    places = random_places(rng)
    warps = [vary(places, rng) for _ in range(2)]
    skeletons = [skeletonize(points) for points in warps]
    first, second = measured = [measure_views(skeleton)[0] for skeleton in skeletons]
    own, other = (
        skeleton.outline.to_pixels(one[WHOLE].ring[:: SAMPLES // POINTS])
        for skeleton, one in zip(skeletons, measured, strict=True)
    )
    partners = cdist(warps[1][cdist(own, warps[0]).argmin(axis=1)], other).argmin(axis=1)
    features = {
        view: np.array([first[view].features.T, second[view].features.T[partners]]) for view, _ in KINDS.values()
    }
    return Twins(features, np.array([measure_views(skeletonize(pose(places, rng)))[1] for _ in range(2)]))


def learn_values(first: Floats, second: Floats, groups: list[Group]) -> Floats:
    """Even and odd linear discriminants, scaled so that unrelated points are TYPICAL_DISTANCE apart."""
    mirroring = block_diag(*(group.mirroring for group in groups))
    first, second = first[:, : len(mirroring)], second[:, : len(mirroring)]
    sizes = [len(group.mirroring) for group in groups]
    spreads = np.sqrt(np.add.reduceat(first.var(axis=0), np.cumsum([0, *sizes[:-1]])))
    scales = np.repeat([group.emphasis for group in groups] / spreads, sizes)
    total, within = np.cov((first * scales).T), np.cov(((first - second) * scales).T) / 2
    within += SHRINKAGE * np.linalg.eigvalsh(within)[-1] * np.eye(len(within))

    parities, bases = np.linalg.eigh(mirroring)
    columns = []
    for parity, count in ((1, EVEN_VALUES), (-1, VALUES - EVEN_VALUES)):
        basis = bases[:, parities * parity > 0]
        columns.append(basis @ discriminants(basis.T @ total @ basis, basis.T @ within @ basis, count))
    matrix = scales[:, None] * np.hstack(columns)
    values = first @ matrix
    offset = -values.mean(axis=0) * (np.arange(VALUES) < EVEN_VALUES)
    typical = np.linalg.norm(values - np.random.default_rng(0).permutation(values), axis=1).mean()
    return np.vstack([matrix, offset]) * (TYPICAL_DISTANCE / typical)


def learn_proportions(first: Floats, second: Floats) -> Floats:
    """Linear discriminants, scaled so that the median two poses are 1 apart. Limbs that come to touch count little."""
    changes, weights = first - second, np.ones(len(first))
    for _ in range(5):
        within = (changes.T * weights) @ changes / weights.sum()
        within += PROPORTION_SHRINKAGE * np.trace(within) * np.eye(len(within))
        squares = (changes * np.linalg.solve(within, changes.T).T).sum(axis=1)
        weights = 1 / (squares + np.median(squares) / 2)
    matrix = discriminants(np.cov(first.T), within, projection.PROPORTIONS)
    return np.vstack([matrix, -first.mean(axis=0) @ matrix]) / np.median(np.linalg.norm(changes @ matrix, axis=1))


def discriminants(total: Floats, within: Floats, count: int) -> Floats:
    return eigh(total, within)[1][:, ::-1][:, :count]


def learn(twins: list[Twins]) -> dict[str, Floats]:
    matrices = {"proportions": learn_proportions(*np.stack([one.proportions for one in twins], axis=1))}
    for name, (view, groups) in KINDS.items():
        matrices[name] = learn_values(*np.concatenate([one.features[view] for one in twins], axis=1), groups)
    return {name: matrix.astype(np.float32) for name, matrix in matrices.items()}


def make_references() -> dict[str, Array]:
    """Shapes of every build, in each view, under the projections that were last saved."""
    rng = np.random.default_rng(SHAPES)
    codes, variances = np.empty((len(VIEWS), REFERENCES, POINTS * VALUES), np.int8), np.empty((len(VIEWS), REFERENCES))
    for k in range(REFERENCES):
        for view, measured in enumerate(measure_views(skeletonize(vary(random_places(rng), rng)))[0]):
            matrix = projection.learned_arrays()[VIEWS[view].features]
            variances[view, k] = projection.encode(measured.features, matrix, codes[view, k])
    return {"reference_codes": codes, "reference_intricacies": intricacies(variances)}


def save(matrices: dict[str, Floats]) -> None:
    storage.save(projection.PATH, "projection", {}, matrices)
    projection.learned_arrays.cache_clear()
    storage.save(projection.PATH, "projection", {}, matrices | make_references())
    projection.learned_arrays.cache_clear()


def save_summary_bases() -> None:
    """The principal components of each view's amplitudes, by which a gallery ranks its shapes first."""
    rng = np.random.default_rng(SHAPES + 1)
    bases = []
    for rows in amplitudes(describe_all(vary(random_places(rng), rng) for _ in range(SHAPES))).swapaxes(0, 1):
        basis = np.linalg.eigh(np.cov(rows.T))[1][:, ::-1][:, :SUMMARY_VALUES]
        bases.append(np.vstack([basis, -rows.mean(axis=0) @ basis]))
    storage.save(BASES_PATH, "projection", {}, {"bases": np.array(bases, np.float32)})


if __name__ == "__main__":
    save(learn([*map(measure_twins, progress(range(SHAPES), "shapes"))]))
    save_summary_bases()
