from functools import cache

import pytest

from diskel import ArticulationPrior, skeletonize
from diskel.samples import postures, random_figure


@pytest.fixture(scope="session")
def drawn():
    """``drawn(kind, count)``: the first scrambled figures of a kind, and their skeletons."""

    @cache
    def one(kind, seed):
        figure = random_figure(kind, seed, size=140, scramble=True)
        return figure, skeletonize(figure)

    return lambda kind, count: [[*items] for items in zip(*(one(kind, seed) for seed in range(count)), strict=True)]


@pytest.fixture(scope="session")
def people():
    """The skeletons of the postures A to T."""
    return {letter: skeletonize(figure) for letter, figure in postures().items()}


@pytest.fixture(scope="session")
def prior_of(people):
    """``prior_of("ABC")``: the prior of some postures, with its sections named."""
    tips = postures()["A"].tips

    @cache
    def fit(letters, **options):
        prior = ArticulationPrior.fit([people[letter] for letter in letters], **{"mirror": False, **options})
        return prior.name_after(people["A"], tips)

    return fit
