"""One step of tracking: from what was known after the last frame, to what is known after this one."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Array, Booleans, Floats
from diskel.puppet.appearance.scoring import Appearance, Candidate
from diskel.puppet.appearance.windows import CELLS, Region
from diskel.puppet.frames import Box, shrink_frame

# The scores that a box needs to be picked up, and to be kept. What is not seen to move may be clutter, and needs more.
_FIND_SCORE, _FIND_STILL_SCORE = 0.45, 0.55
_KEEP_SCORE, _KEEP_STILL_SCORE = 0.3, 0.4
# A box with a sure score is only refined. After a slight drop in its score the boxes around it are tried too, and
# after a sudden one the whole frame, which is otherwise searched every so many frames.
_SURE_SCORE, _SLIGHT_DROP, _SUDDEN_DROP, _LOOK_AROUND_EVERY = 0.75, 0.1, 0.2, 8
# Another box must beat one that moves by the first, and may fall short of a still one by the second.
_SWITCH_MARGIN, _STILL_HANDICAP = 0.05, 0.2
# The hand stays held through a gap of so many frames, if it is then within so many box sides.
_LONGEST_GAP, _LONGEST_JUMP = 30, 0.5

_NEARBY = np.ones((9, 9), bool)
_SLIGHT_MOVE = 0.05  # box sides
_NEARBY_STEPS = 2
_FAR_STEPS = 3
_MOST_GAIN = 0.2  # in score, that refining a box may be hoped to bring

_SIZE_RATIO = 1.3
_SIZE_RUNGS = 4  # on either side of the taught size
_SMALLEST_SIZE = 1 / 9  # of the frame's shorter side, unless a smaller hand was taught
_ODD_SIZE_COST = 0.15  # for each factor of e from the taught size

_THUMBNAIL_SIDE = 40
_RENEWAL, _RENEWAL_UNDER_HAND = 0.1, 0.005  # the share of each new thumbnail in the average
_CHANGE = 16  # from which a pixel moves, summed over R, G and B
_MOVING_SHARE, _MIDDLE = 0.04, 2 / 3  # A box moves if that share of the pixels do in this middle part of its side.
_OVERHANG = 0.1  # box sides by which the centre may lie outside the frame


class Held(NamedTuple):
    """When and where a box was held to be the hand."""

    frame_count: int
    box: Box


@dataclass(frozen=True, eq=False)
class TrackState:
    """All that is carried from one frame to the next.

    Attributes
    ----------
    frame_shape : tuple
    ground : array
        A fading average of thumbnails, which all but stops under the hand. Frames are differenced against it, so slow
        motion adds up until it shows, and a hand that stops still counts as having moved.
    candidate : Candidate or None
        The box that is most like the hand. It is followed even while in doubt.
    size : float
        The side of the last box that was followed.
    count : int
        Frames so far.
    last_held : Held or None
    """

    frame_shape: tuple[int, ...]
    ground: Floats
    candidate: Candidate | None
    size: float
    count: int
    last_held: Held | None = None

    @property
    def hand(self) -> Candidate | None:
        """The candidate, if it is held to be the hand."""
        return self.candidate if self.last_held and self.last_held.frame_count == self.count else None


def next_state(appearance: Appearance, usual_size: float, state: TrackState | None, frame: Array) -> TrackState:
    """Look for the hand in the next frame. `usual_size` is a share of the frame's shorter side."""
    side = min(frame.shape[:2])
    thumbnail = shrink_frame(frame, side / _THUMBNAIL_SIDE)
    if state is None or state.frame_shape != frame.shape:
        search = _Search(appearance, frame, usual_size * side, np.ones(thumbnail.shape[:2], bool))
        hand = search.anywhere(search.sizes, _FIND_STILL_SCORE)
        return _judged(
            appearance, TrackState(frame.shape, thumbnail, hand, hand.box.size if hand else search.usual_size, 1)
        )

    change = thumbnail - state.ground
    search = _Search(appearance, frame, usual_size * side, np.abs(change) @ np.ones(3, np.float32) > _CHANGE)
    hand = search.follow(state)
    renewal = np.full((*thumbnail.shape[:2], 1), _RENEWAL, np.float32)
    if hand:
        renewal[search.in_thumbnail(hand.box, 1)] = _RENEWAL_UNDER_HAND
    ground = state.ground + renewal * change
    size = hand.box.size if hand else state.size
    return _judged(appearance, TrackState(frame.shape, ground, hand, size, state.count + 1, state.last_held))


def moved_to(appearance: Appearance, state: TrackState, frame: Array, box: Box) -> TrackState:
    """What is known once a label has said where the hand is."""
    return replace(state, candidate=appearance.candidate(frame, box), size=box.size, last_held=Held(state.count, box))


def _judged(appearance: Appearance, state: TrackState) -> TrackState:
    """A box is held to be the hand if it is near where that just was, or if it is recognised."""
    if state.candidate is None:
        return state
    box, goes_on = state.candidate.box, False
    if state.last_held:
        count, last = state.last_held
        goes_on = state.count - count <= _LONGEST_GAP and math.dist(box[:2], last[:2]) < _LONGEST_JUMP * last.size
    return (
        replace(state, last_held=Held(state.count, box)) if goes_on or appearance.recognizes(state.candidate) else state
    )


class _Search:
    """The ways to search one frame, given which pixels of its thumbnail move."""

    def __init__(self, appearance: Appearance, frame: Array, usual_size: float, moving: Booleans) -> None:
        self.appearance, self.frame, self.usual_size, self.moving = appearance, frame, usual_size, moving
        side = min(frame.shape[:2])
        ladder = (usual_size * _SIZE_RATIO**rung for rung in range(-_SIZE_RUNGS, _SIZE_RUNGS + 1))
        least, most = min(_SMALLEST_SIZE * side, usual_size), max(side, usual_size)
        self.sizes = [size for size in ladder if least <= size <= most]
        self.thumbnail_step = side / _THUMBNAIL_SIDE

    def follow(self, state: TrackState) -> Candidate | None:
        """The hand near where it was, unless something that moves is clearly more like it."""
        hand = state.candidate and self._nearby(state.candidate)
        moved = hand is not None and self._moves(hand.box)
        if hand and not self._is_hand(hand, _KEEP_SCORE if moved else _KEEP_STILL_SCORE):
            hand = None
        if hand and state.candidate and hand.score > max(_SURE_SCORE, state.candidate.score - _SUDDEN_DROP):
            sizes = [] if state.count % _LOOK_AROUND_EVERY else [max(state.size, self.sizes[0])]
        else:
            # Other sizes take turns, so that no frame costs much.
            sizes = [self.usual_size, self.sizes[state.count % len(self.sizes)]]
        to_beat = self._merit(hand) + (_SWITCH_MARGIN if moved else -_STILL_HANDICAP) if hand else _FIND_SCORE
        return self.anywhere(sizes, max(to_beat, _FIND_SCORE)) or hand

    def anywhere(self, sizes: list[float], least_merit: float) -> Candidate | None:
        """The best box of these sizes whose middle moves, if it is good enough."""
        rough = (hand for hand in map(self._among_moving, sizes) if hand and hand.score > least_merit - _MOST_GAIN)
        found = (self.appearance.refined(self.frame, hand, self.usual_size, _FAR_STEPS) for hand in rough)
        return max((hand for hand in found if self._is_hand(hand, least_merit)), key=self._merit, default=None)

    def in_thumbnail(self, box: Box, share: float) -> tuple[slice, slice]:
        """The pixels of the thumbnail under the middle `share` of a box's side."""
        reach = share * box.size / 2
        top, bottom, left, right = (
            max(int((center + side) / self.thumbnail_step), 0) for center in (box.y, box.x) for side in (-reach, reach)
        )
        return slice(top, bottom + 1), slice(left, right + 1)

    def _nearby(self, last: Candidate) -> Candidate:
        hand = self.appearance.candidate(self.frame, last.box)
        # Most often the hand has hardly moved, and the boxes around it need no look.
        if hand.score < max(_SURE_SCORE, last.score - _SLIGHT_DROP) or math.hypot(*hand.offset[:2]) > _SLIGHT_MOVE:
            region = Region.around(self.frame, self.appearance.colors, last.box, *_NEARBY.shape)
            hand = self.appearance.best(region, _NEARBY)
        return self.appearance.refined(self.frame, hand, self.usual_size, _NEARBY_STEPS)

    def _moves(self, box: Box) -> bool:
        middle = self.moving[self.in_thumbnail(box, _MIDDLE)]
        return bool(np.count_nonzero(middle) > _MOVING_SHARE * middle.size)

    def _among_moving(self, size: float) -> Candidate | None:
        step = self.thumbnail_step
        moves = ndimage.uniform_filter(self.moving, int(_MIDDLE * size / step) | 1, np.float32) > _MOVING_SHARE
        if not moves.any():
            return None
        ((down, across),) = ndimage.find_objects(moves.view(np.uint8))
        middle = Box((across.start + across.stop) / 2 * step, (down.start + down.stop) / 2 * step, size)
        rows, columns = (int((span.stop - span.start) * step * CELLS / size) + 1 for span in (down, across))
        region = Region.around(self.frame, self.appearance.colors, middle, rows, columns)
        xs, ys = ((centers / step).astype(int) for centers in region.centers())
        wanted = moves.take(ys, axis=0, mode="clip").take(xs, axis=1, mode="clip")
        return self.appearance.best(region, wanted) if wanted.any() else None

    def _merit(self, candidate: Candidate) -> float:
        return candidate.score - _ODD_SIZE_COST * abs(math.log(candidate.box.size / self.usual_size))

    def _is_hand(self, candidate: Candidate, least_merit: float) -> bool:
        height, width, _ = self.frame.shape
        return candidate.box.overhang(width, height) < _OVERHANG and self._merit(candidate) >= least_merit
