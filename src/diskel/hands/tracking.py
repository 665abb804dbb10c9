"""Following hands through video. Each frame's search and fit start from the last frame's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats, as_complex
from diskel.hands.detection import LEAST_CONFIDENCE, SURE, Detection, Detector
from diskel.hands.estimates import Estimate, estimate_from
from diskel.hands.finding.crop_network import Sighting, look_at
from diskel.hands.finding.resampling import resampled
from diskel.hands.finding.squares import Square
from diskel.hands.fitting.observation import observe
from diskel.hands.photos import Photo
from diskel.io.video import Frames, frames_of

# A hand that was just there needs far less evidence than a new one, but not for long.
_LEAST_ODDS, _DOUBTED_BELOW, _DOUBTFUL_FRAMES = -1.5, 0.1, 15
# Every so many frames the database is searched for a better pose, and the whole frame for more hands or a surer one.
_NEW_STARTS_EVERY, _SEARCH_EVERY = 3, 8
# A right palm is much like a left back, so the side goes by the sum of many frames' leads in cost. Each counts for
# this much at most. Once the sum reaches the second, it is only added to every so many frames.
_MOST_LEAD, _SETTLED_LEAD, _SIDE_EVERY = 40.0, 120.0, 30
# A hand whose joints move by this share of its span is not smoothed. A still one takes this share of each new frame.
_BRISK, _LEAST_SHARE = 0.06, 0.25
# A frame has changed if a pixel of its thumbnail has, by this many levels.
_THUMBNAIL_SIDE, _CHANGE = 48, 10


@dataclass(frozen=True, eq=False)
class _Track:
    """One hand as of the last frame.

    Attributes
    ----------
    detection, estimate
        As it was fitted, and as it was given after smoothing.
    right_hand_lead : float
        The evidence so far that it is a right hand, or if negative a left one.
    velocity : complex
        Pixels a frame.
    doubted : int
        For how many frames in a row its confidence has been very low.
    """

    detection: Detection
    estimate: Estimate
    right_hand_lead: float
    velocity: complex = 0j
    doubted: int = 0


class Tracker:
    """Follows one hand, or every hand, through frames that come one at a time."""

    def __init__(self, detector: Detector, names: list[str], box: ArrayLike | None, just_one: bool) -> None:
        self._detector, self._names, self._box, self._just_one = detector, names, box, just_one
        self._tracks: dict[int, _Track] = {}
        self._numbers = count(1)
        self._searched_thumbnail: Array = np.zeros(1, int)

    def follow(self, frames: Frames) -> Iterator[dict[int, Estimate]]:
        """For each frame, the hands by their numbers."""
        for index, frame in enumerate(frames_of(frames)):
            photo, earlier, self._tracks = Photo.read(frame, box=self._box, name=f"frame {index}"), self._tracks, {}
            for number, track in earlier.items():
                if carried := self._carried_on(track, photo, index):
                    self._tracks[number] = carried
            is_due = index % _SEARCH_EVERY == 0 or len(self._tracks) < len(earlier)
            if is_due or (not self._tracks and self._has_changed(photo)):
                self._look_for_more(photo)
            yield {number: track.estimate for number, track in self._tracks.items()}

    def _carried_on(self, track: _Track, photo: Photo, index: int) -> _Track | None:
        sighting = _sighted_again(photo, track)
        if sighting.odds < _LEAST_ODDS or any(map(sighting.square.overlaps, self._squares())):
            return None
        if (observation := observe(photo, sighting)) is None:
            return None
        lead = track.right_hand_lead
        if index % (_NEW_STARTS_EVERY if abs(lead) < _SETTLED_LEAD else _SIDE_EVERY) == 0:
            # Earlier evidence is capped, in case the track has passed to the other hand.
            lead = _clipped(lead, 2 * _SETTLED_LEAD) + _clipped(self._detector.right_hand_lead(observation), _MOST_LEAD)
        detector = self._detector.on_side(int(lead < 0))
        found = detector.refitted(observation, track.detection, with_new_starts=index % _NEW_STARTS_EVERY == 0)
        doubted = track.doubted + 1 if found.confidence < _DOUBTED_BELOW else 0
        if doubted == _DOUBTFUL_FRAMES:
            return None
        estimate = _smoothed(self._estimate(found, photo), track.estimate, found.square.span)
        return _Track(found, estimate, lead, found.square.middle - track.detection.square.middle, doubted)

    def _has_changed(self, photo: Photo) -> bool:
        """Since the last search. One of an empty room would only find nothing again."""
        return bool(np.abs(_thumbnail(photo) - self._searched_thumbnail).max() > _CHANGE)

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
        for each in found:
            lead = _MOST_LEAD / 2 * (1 - 2 * int(each.fits.sides[0]))
            self._tracks[next(self._numbers)] = _Track(each, self._estimate(each, photo), lead)
        self._searched_thumbnail = _thumbnail(photo)

    def _squares(self) -> list[Square]:
        return [track.detection.square for track in self._tracks.values()]

    def _estimate(self, found: Detection, photo: Photo) -> Estimate:
        return estimate_from(found, self._detector.search.poses.hands, self._names, photo)


def _sighted_again(photo: Photo, track: _Track) -> Sighting:
    expected = Square.around(track.detection.observation.sighting.joints + track.velocity / 2)
    sighting = look_at(photo.pixels, expected)
    return sighting if expected.is_nearly(better := sighting.better_square) else look_at(photo.pixels, better)


def _thumbnail(photo: Photo) -> Array:
    height, width, _ = photo.pixels.shape
    step = max(height, width) / _THUMBNAIL_SIDE
    return resampled(photo.pixels, 0j, step, (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), np.zeros(3, np.float32)).astype(int)


def _clipped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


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
