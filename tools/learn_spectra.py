"""Learn src/diskel/retrieval/spectra.diskel from generated shapes alone: python -m tools.learn_spectra

Run this after any change to descriptions, and raise DESCRIPTION_VERSION.
"""

import numpy as np

from diskel import storage
from diskel.matching import describe_all
from diskel.retrieval import spectra
from tools.creatures import random_places, vary

SHAPES = 2000

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    strengths = spectra.wave_strengths(describe_all([vary(random_places(rng), rng) for _ in range(SHAPES)]))
    means = strengths.mean(axis=0)
    components = np.linalg.eigh(np.cov(np.vstack(strengths - means).T))[1][:, ::-1][:, : spectra.COMPONENTS]
    storage.save(spectra.PATH, "spectra", {}, {"means": means, "components": components.astype(np.float16)})
