"""Learn src/diskel/retrieval/spectra.diskel from generated shapes alone: python -m tools.learn_spectra

It keeps the directions in which shapes differ most, for how much two variations of one shape differ.
Run this after any change to descriptions, and raise DESCRIPTION_VERSION.
"""

import numpy as np
from scipy.linalg import eigh

from diskel.io import storage
from diskel.matching import describe_all
from diskel.retrieval.galleries import spectra
from tools.creatures import random_places, vary

SHAPES = 2000
SHRINKAGE = 0.2

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    shapes = [random_places(rng) for _ in range(SHAPES)]
    first, second = (spectra.wave_strengths(describe_all([vary(one, rng) for one in shapes])) for _ in range(2))
    means = first.mean(axis=0)
    total, within = np.cov(np.vstack(first - means).T), np.cov(np.vstack(first - second).T) / 2
    within = within / (SHRINKAGE * np.linalg.eigvalsh(within)[-1]) + np.eye(len(within))
    components = eigh(total, within)[1][:, ::-1][:, : spectra.COMPONENTS]
    storage.save(spectra.PATH, "spectra", {}, {"means": means, "components": components.astype(np.float16)})
