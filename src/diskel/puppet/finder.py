"""How much a box looks like the hand, and which boxes of a region do so most."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diskel.arrays import Array, Booleans, Floats
from diskel.puppet.eigenimages import Eigenimages
from diskel.puppet.frames import Box
from diskel.puppet.windows import Region, window_of

_SHORTLIST = 12
_LARGEST_STEP = 0.2


class Candidate(NamedTuple):
    """A box that may hold the hand."""

    score: float
    box: Box
    window: Floats


@dataclass(frozen=True, eq=False)
class Finder:
    """What is known of the hand's looks.

    Attributes
    ----------
    colors : array
        The chance that each bin of colour is hand.
    eigenimages : Eigenimages
        Of windows on the hand.
    pattern : array, offset : float
        Fisher's discriminant: ``window . pattern - offset`` averages 1 on the hand and 0 elsewhere.
    aim : (3, n) array
        Takes a window less the mean to the way toward the hand: x and y in box sides, and the log of the zoom.
    """

    colors: Floats
    eigenimages: Eigenimages
    pattern: Floats
    offset: float
    aim: Floats

    def scores(self, windows: Floats) -> Floats:
        """Likeness to the hand: the discriminant, less the reconstruction error."""
        likeness = windows.reshape(len(windows), -1) @ self.pattern.ravel() - self.offset
        return likeness - self.eigenimages.error(windows)

    def best(self, region: Region, wanted: Booleans) -> Candidate:
        """The best of the wanted boxes, of which there must be one. Only the most promising are reconstructed."""
        promise = region.correlate(self.pattern, wanted).ravel()
        count = min(_SHORTLIST, int(wanted.sum()))
        rows, columns = np.unravel_index(np.argpartition(promise, -count)[-count:], region.shape)
        windows = np.array([region.window(*place) for place in zip(rows.tolist(), columns.tolist(), strict=True)])
        scores = self.scores(windows)
        best, (xs, ys) = scores.argmax(), region.centers()
        box = Box(float(xs[columns[best]]), float(ys[rows[best]]), region.middle.size)
        return Candidate(float(scores[best]), box, windows[best])

    def refined(self, frame: Array, candidate: Candidate, sizes: tuple[float, float]) -> Candidate:
        """The candidate moved and zoomed, within the range of sizes, to where its window says that the hand is."""
        way = self.aim @ (candidate.window - self.eigenimages.mean).ravel()
        right, down, zoom = way.clip(-_LARGEST_STEP, _LARGEST_STEP).tolist()
        x, y, size = candidate.box
        box = Box(x + right * size, y + down * size, min(max(size * float(np.exp(zoom)), sizes[0]), sizes[1]))
        return self.candidate(frame, box)

    def candidate(self, frame: Array, box: Box) -> Candidate:
        """One box, scored."""
        window = window_of(frame, self.colors, box)
        return Candidate(float(self.scores(window[None])[0]), box, window)
