"""Which sections a kind of thing has, in what order, and how each is told from the others."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.priors._labelling import EXTRA, FREEDOM, Labelling, Terms, assign
from diskel.priors.limbs import FEATURES, PLACES, POSITION, REACH, Limbs

# How much each feature is taken to vary within a class before examples say more, and among all shapes.
_USUAL_SPREADS = np.array([0.025, 0.04, 0.13, 0.15, 0.15, 0.25, 0.25])
_WIDEST_SPREADS = np.array([0.25, 0.25, 0.5, 0.5, 0.4, 0.7, 0.7])
# However alike the examples are, a limb in a new pose must still be recognised.
_LEAST_SPREADS = _USUAL_SPREADS * np.array([0.35, 0.5, 0.35, 0.35, 0.5, 0.35, 0.35])
_ASSUMED_EXAMPLES = 2.0  # the weight of all that is assumed, in examples
_FICKLE_SIZE = 0.15  # limbs about this small come and go with the quality of a mask
_USUAL_EXTRAS = 0.3  # to a shape
_USUAL_MISFIT, _MISFIT_SPREAD = 1.4, 0.85  # of a sum of five log(1 + t^2 / 4), under Student's law
_EXTRA_TAIL = 6.0  # the exponent of the Pareto law of extra limbs' sizes


class Layout(NamedTuple):
    """A cyclic profile of m sections, in order around the outline."""

    centres: Floats  # (m, FEATURES)
    spreads: Floats  # (m, FEATURES)
    sizes: Floats  # (m,)
    absence: Floats  # (m,): the chance that each is missing
    extras: Floats  # (2,): how many extra limbs a shape has, and how large they are, on average

    @staticmethod
    def of(features: Floats, sizes: Floats) -> "Layout":
        """What some limbs suggest on their own."""
        spreads = np.tile(_USUAL_SPREADS, (len(sizes), 1))
        absence = _absence(sizes, np.zeros(len(sizes)), 1)
        return Layout(features, spreads, sizes, absence, np.array([_USUAL_EXTRAS, _FICKLE_SIZE]))

    @property
    def size(self) -> int:
        """The number of sections."""
        return len(self.sizes)

    def take(self, sections: Integers | Booleans) -> "Layout":
        """Some of the sections, in the order given."""
        return Layout._make([*(array[sections] for array in self[:-1]), self.extras])

    def joined(self, other: "Layout") -> "Layout":
        """The sections of both, in order."""
        both = Layout._make([*map(np.concatenate, zip(self[:-1], other[:-1], strict=True)), self.extras])
        return both.take(np.argsort(both.centres[:, POSITION] % 1, kind="stable"))

    def missing_surprise(self) -> Floats:
        """Minus the logarithm of the chance that each section is missing."""
        return -np.log(self.absence)

    def extra_surprise(self, sizes: Floats) -> Floats:
        """Minus the logarithm of the chance that a shape has an extra limb as large as each of these."""
        rate, usual = self.extras
        # Clean examples do not make a speck unlikely: the next mask may be rougher.
        rarity = np.log1p(1 / rate) * (1 - _fickleness(sizes))
        return rarity + _EXTRA_TAIL * np.log1p(sizes / (_EXTRA_TAIL * usual))

    def misfits(self, features: Floats, sections: Integers) -> Floats:
        """How unlike their sections some limbs' proportions are, in standard deviations over the usual."""
        errors = (features - self.centres[sections])[:, REACH:] / self.spreads[sections, REACH:]
        return (np.log1p(errors**2 / FREEDOM).sum(axis=1) - _USUAL_MISFIT) / _MISFIT_SPREAD

    def label(self, limbs: Limbs, mirror: bool) -> Labelling:
        """Find which section each limb is, with each shape as given and, if `mirror`, mirrored."""
        missing, stakes = self.missing_surprise(), self.extra_surprise(limbs.sizes)
        rewards = missing + np.log1p(-self.absence) + (np.log(_WIDEST_SPREADS / self.spreads) + 0.5).sum(axis=1)
        terms = Terms(np.ascontiguousarray(self.centres), 1 / (FREEDOM * self.spreads**2), rewards)
        count = limbs.shape_count
        found = Labelling(np.full((2, count), -np.inf), np.full((2, len(stakes)), EXTRA), np.zeros((2, count, 2)))
        assign(limbs.features, stakes, limbs.starts, 1 + mirror, terms, found)
        found.scores[:] -= missing.sum() + limbs.per_shape(stakes)
        return found

    def estimate(self, limbs: Limbs, labelling: Labelling, used: Booleans) -> "Layout":
        """The same sections, as the (2, n) `used` sides of the labelled shapes show them."""
        shares = (used / used.sum(axis=0).clip(1))[:, limbs.owners]  # a shape counts once, even if used both ways
        examples = int(used.any(axis=0).sum())
        side, limb = np.nonzero((shares > 0) & (labelling.sections != EXTRA))
        sections = labelling.sections[side, limb]
        members = (sections == np.arange(self.size)[:, None]) * shares[side, limb]
        counts = members.sum(axis=1)

        errors = aligned_features(limbs, labelling)[side, limb] - self.centres[sections]
        errors[:, PLACES] = wrapped(errors[:, PLACES])
        trust = (FREEDOM + 1) / (FREEDOM + (errors / self.spreads[sections]) ** 2)
        steps = members @ (trust * errors) / (members @ trust + 1e-9)
        squares = members @ (trust * (errors - steps[sections]) ** 2) + _ASSUMED_EXAMPLES * _USUAL_SPREADS**2
        spreads = np.sqrt(squares / ((counts - 1).clip(0) + _ASSUMED_EXAMPLES)[:, None])
        sizes = self.sizes + members @ (limbs.sizes[limb] - self.sizes[sections]) / (counts + 1e-9)

        spare = (shares * (labelling.sections == EXTRA)).sum(axis=0)
        rate = (spare.sum() + _ASSUMED_EXAMPLES * _USUAL_EXTRAS) / (examples + _ASSUMED_EXAMPLES)
        usual = (spare @ limbs.sizes + _ASSUMED_EXAMPLES * _FICKLE_SIZE) / (spare.sum() + _ASSUMED_EXAMPLES)
        return Layout(
            self.centres + steps,
            spreads.clip(_LEAST_SPREADS, _WIDEST_SPREADS),
            sizes,
            _absence(sizes, examples - counts, examples),
            np.array([rate, usual]),
        )


def aligned_features(limbs: Limbs, labelling: Labelling) -> Floats:
    """(2, p, FEATURES): the limbs' features, with their places reckoned as the layout's are."""
    shifts = np.zeros((2, len(limbs.sizes), FEATURES))
    shifts[..., PLACES] = labelling.shifts[:, limbs.owners]
    return limbs.features + shifts


def unlikeness(first: Floats, second: Floats) -> Floats:
    """(i, j): the mean square, in usual spreads, of the differences between two sets of aligned features."""
    errors = first[:, None] - second
    errors[..., PLACES] = wrapped(errors[..., PLACES])
    return ((errors / _USUAL_SPREADS) ** 2).mean(axis=2)


def wrapped(turns: Floats) -> Floats:
    """The same directions, from -1/2 to 1/2."""
    return turns - np.rint(turns)


def _absence(sizes: Floats, missed: Floats, examples: int) -> Floats:
    assumed = _fickleness(sizes) / 2
    return ((missed + _ASSUMED_EXAMPLES * assumed) / (examples + _ASSUMED_EXAMPLES)).clip(assumed / 4)


def _fickleness(sizes: Floats) -> Floats:
    """From 1 for a speck to 0 for a limb that no mask would lose."""
    return 1 / (1 + (sizes / _FICKLE_SIZE) ** 3)
