"""From sightings to fitted hands, and how likely each is to be a hand at all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from diskel.core.arrays import Booleans, Floats
from diskel.hands.confidence import Cues
from diskel.hands.finding.crop_network import Sighting
from diskel.hands.finding.scanning import find_sightings, sighting_in_mask
from diskel.hands.finding.squares import Square
from diskel.hands.fitting.fits import BRIEF_ROUNDS, ROUNDS, Fits, fit_hands, starts_for
from diskel.hands.fitting.observation import Observation, observe
from diskel.hands.fitting.searches import Search
from diskel.hands.model.shapes import HAND_SHAPES
from diskel.hands.photos import Photo

#: From this confidence up, a hand is claimed.
LEAST_CONFIDENCE = 0.5
#: And from this, nothing better is looked for.
SURE = 0.8

# What a shape pays in the fit for each unit of log odds by which the crop network prefers another, and for how many.
_SHAPE_COST, _MOST_SHAPE_ODDS = 12.0, 8.0
# Taken off the cost of the last frame's shape, so that near ties do not flicker.
_HYSTERESIS = 25.0
_BUILT_IN = {angles: place for place, angles in enumerate(HAND_SHAPES.values())}


@dataclass(frozen=True, eq=False)
class Detection:
    """One observed hand, the best fits to it, and the cues to whether it is a hand at all."""

    observation: Observation
    fits: Fits
    cues: Cues

    @property
    def confidence(self) -> float:
        """The chance that it is a hand."""
        return self.cues.confidence

    @property
    def square(self) -> Square:
        """Where it is."""
        return self.observation.sighting.square


@dataclass(frozen=True, eq=False)
class Detector:
    """A search, the (2, shapes) sides and shapes that it may give, and how many fits to keep of each hand."""

    search: Search
    allowed: Booleans
    k: int

    def first(self, photo: Photo) -> Detection | None:
        """The first hand that is sure, or else the likeliest. The user's mask vouches for a hand, however unlikely."""
        if photo.mask is not None:
            return self.detected(photo, sighting) if (sighting := sighting_in_mask(photo.pixels, photo.mask)) else None
        return next(iter(self._found(photo, (), until_sure=True)), None)

    def all(self, photo: Photo, known: Iterable[Square] = ()) -> list[Detection]:
        """Every hand outside the `known` squares, likeliest first."""
        return self._found(photo, known, until_sure=False)

    def detected(self, photo: Photo, sighting: Sighting) -> Detection | None:
        """The fits to a sighting, or None if it has no outline."""
        observation = observe(photo, sighting)
        return None if observation is None else self._detection(observation, self._searched(observation))

    def refitted(self, observation: Observation, earlier: Detection, with_new_starts: bool) -> Detection:
        """Carry on from the same hand's fit of a moment ago. Search too if asked, or if its shape is doubted."""
        # The canonical frame follows the hand, so the earlier fit is already about in place.
        penalties, starts = self._penalties(observation.sighting), earlier.fits[:1]
        penalties[starts.sides, starts.shapes] -= _HYSTERESIS
        if with_new_starts or penalties[starts.sides, starts.shapes] > 0:
            starts = starts.followed_by(self.search.starts(observation, penalties, BRIEF_ROUNDS[0].hands - 1))
        fits = fit_hands(starts, self.search.poses.hands, observation, penalties, self.k, BRIEF_ROUNDS)
        return self._detection(observation, fits)

    def on_side(self, side: int) -> "Detector":
        """The same, but for right hands alone (0) or left ones (1)."""
        return replace(self, allowed=self.allowed & (np.arange(2) == side)[:, None])

    def right_hand_lead(self, observation: Observation) -> float:
        """How much less the best right hand costs than the best left one. It is infinite if only one is allowed."""
        right, left = map(np.any, self.allowed)
        if not (right and left):
            return np.inf if right else -np.inf
        costs = [self.on_side(side)._searched(observation).costs[0].sum() for side in (0, 1)]
        return float(costs[1] - costs[0])

    def _searched(self, observation: Observation) -> Fits:
        penalties = self._penalties(observation.sighting)
        starts = self.search.starts(observation, penalties, starts_for(self.k))
        return fit_hands(starts, self.search.poses.hands, observation, penalties, self.k, ROUNDS)

    def _detection(self, observation: Observation, fits: Fits) -> Detection:
        return Detection(observation, fits, Cues.of(observation, fits[:1], self.search.poses.hands))

    def _found(self, photo: Photo, known: Iterable[Square], until_sure: bool) -> list[Detection]:
        """Only a sure hand closes its part of the photo to the search. Of others that overlap, the likeliest stays."""
        taken, likely = [*known], []
        for sighting in find_sightings(photo.pixels, taken):
            if (found := self.detected(photo, sighting)) is None or found.confidence < LEAST_CONFIDENCE:
                continue
            likely.append(found)
            if found.confidence >= SURE:
                taken.append(found.square)
                if until_sure:
                    break
        hands: list[Detection] = []
        for found in sorted(likely, key=lambda each: -each.confidence):
            if not any(found.square.overlaps(other.square) for other in hands):
                hands.append(found)
        return hands

    def _penalties(self, sighting: Sighting) -> Floats:
        """The crop network knows only the built-in shapes, so a user's own pay nothing."""
        angles = self.search.poses.hands.angles[: self.allowed.shape[1]]
        places = [_BUILT_IN.get(tuple(each), -1) for each in angles.tolist()]
        shortfalls = -np.append(sighting.shapes, 0)[places]
        shortfalls = np.minimum(shortfalls - shortfalls[self.allowed.any(axis=0)].min(), _MOST_SHAPE_ODDS)
        return np.where(self.allowed, _SHAPE_COST * shortfalls, np.inf)
