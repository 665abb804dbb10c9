"""Following hands through video. Each frame's search and fit start from the last frame's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, as_complex
from diskel.hands.detection import LEAST_CONFIDENCE, SURE, Detection, Detector
from diskel.hands.estimates import Estimate, estimate_from
from diskel.hands.finding.crop_network import Sighting, look_at
from diskel.hands.finding.squares import Square
from diskel.hands.photos import Photo
from diskel.io.outputs import FilePath
from diskel.io.pictures import PictureLike
from diskel.io.video import frames_of

Frames = FilePath | Iterable[PictureLike]

# A hand that was just there needs far less evidence than a new one, but not for long.
_LEAST_ODDS, _DOUBTED_BELOW, _DOUBTFUL_FRAMES = -1.5, 0.1, 15
# Every so many frames the database is searched for a better pose, and the whole frame for more hands or a surer one.
_NEW_STARTS_EVERY, _SEARCH_EVERY = 3, 8
# A hand whose joints move by this share of its span is not smoothed. A still one takes this share of each new frame.
_BRISK, _LEAST_SHARE = 0.06, 0.25


@dataclass(frozen=True, eq=False)
class _Track:
    """One hand as of the last frame: as fitted, as given, how it moved, and for how many frames it was doubted."""

    detection: Detection
    estimate: Estimate
    velocity: complex = 0j
    doubted: int = 0


class Tracker:
    """Follows one hand, or every hand, through frames that come one at a time."""

    def __init__(self, detector: Detector, names: list[str], box: ArrayLike | None, just_one: bool) -> None:
        self._detector, self._names, self._box, self._just_one = detector, names, box, just_one
        self._tracks: dict[int, _Track] = {}
        self._numbers = count(1)

    def follow(self, frames: Frames) -> Iterator[dict[int, Estimate]]:
        """For each frame, the hands by their numbers."""
        for index, frame in enumerate(frames_of(frames)):
            photo, earlier, self._tracks = Photo.read(frame, box=self._box, name=f"frame {index}"), self._tracks, {}
            for number, track in earlier.items():
                self._carry_on(number, track, photo, with_new_starts=index % _NEW_STARTS_EVERY == 0)
            if len(self._tracks) < max(len(earlier), 1) or index % _SEARCH_EVERY == 0:
                self._look_for_more(photo)
            yield {number: track.estimate for number, track in self._tracks.items()}

    def _carry_on(self, number: int, track: _Track, photo: Photo, with_new_starts: bool) -> None:
        sighting = _sighted_again(photo, track)
        if sighting.odds < _LEAST_ODDS or any(map(sighting.square.overlaps, self._squares())):
            return
        if found := self._detector.refitted(photo, sighting, track.detection, with_new_starts):
            doubted = track.doubted + 1 if found.confidence < _DOUBTED_BELOW else 0
            estimate = _smoothed(self._estimate(found, photo), track.estimate, found.square.span)
            if doubted < _DOUBTFUL_FRAMES:
                self._tracks[number] = _Track(
                    found, estimate, found.square.middle - track.detection.square.middle, doubted
                )

    def _look_for_more(self, photo: Photo) -> None:
        """One hand that is doubted gives way to a sure one, so that a false start does not last."""
        if not self._just_one:
            found = self._detector.all(photo, self._squares())
        elif any(track.detection.confidence >= LEAST_CONFIDENCE for track in self._tracks.values()):
            found = []
        else:
            best = self._detector.first(photo)
            found = [best] if best and (best.confidence >= SURE or not self._tracks) else []
            self._tracks = {} if found else self._tracks
        self._tracks |= {next(self._numbers): _Track(each, self._estimate(each, photo)) for each in found}

    def _squares(self) -> list[Square]:
        return [track.detection.square for track in self._tracks.values()]

    def _estimate(self, found: Detection, photo: Photo) -> Estimate:
        return estimate_from(found, self._detector.search.poses.hands, self._names, photo)


def _sighted_again(photo: Photo, track: _Track) -> Sighting:
    expected = Square.around(track.detection.observation.sighting.joints + track.velocity / 2)
    sighting = look_at(photo.pixels, expected)
    return sighting if expected.is_nearly(better := sighting.better_square) else look_at(photo.pixels, better)


def _smoothed(new: Estimate, old: Estimate, span: float) -> Estimate:
    """Part of the way from the old to the new: the more it has moved, the more of the way."""
    moved = np.abs(as_complex(new.joints - old.joints)).mean() / span
    share = float(np.interp(moved, (0, _BRISK), (_LEAST_SHARE, 1))) if new.hand == old.hand else 1.0
    scale = new.rendering.scale
    balls = share * new.rendering.balls + (1 - share) * old.rendering.scale / scale * old.rendering.balls
    match = replace(
        new.matches[0],
        angles=share * new.angles + (1 - share) * old.angles,
        rendering=replace(new.rendering, balls=balls),
        _rotation=_nearest_rotation(share * new._rotation + (1 - share) * old._rotation),
    )
    return replace(new, **vars(match), matches=(match,))


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    left[:, -1] *= np.sign(np.linalg.det(left @ right))
    return left @ right
