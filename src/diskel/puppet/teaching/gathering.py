"""Examples from a video: its labelled frames, and crops found by tracking between them."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from diskel.core.arrays import Array
from diskel.core.batch import progress
from diskel.errors import InputError
from diskel.io.pictures import PictureLike
from diskel.io.video import Frames, frames_of
from diskel.puppet.appearance.scoring import Appearance
from diskel.puppet.appearance.training import learn_appearance
from diskel.puppet.following import moved_to, next_state
from diskel.puppet.frames import as_rgb
from diskel.puppet.teaching.frame_labels import FrameLabel, LabelSource, read_labels
from diskel.puppet.training_set import TrainingSet, choose_examples, cut_patch, cut_scene, spread_out

_WANTED_EXAMPLES = 200  # With fewer labels, crops between them are added.
_SCENES = 12
_ARRIVAL = 0.25  # box sides from the next label, within which a track counts as having held the hand
_LEAST_SCORE = 0.3


def gather_examples(video: Frames, labels: LabelSource | None) -> TrainingSet:
    """Read the video a few times, holding one frame and a bounded number of crops at a time."""
    frames = frames_of(video)
    if isinstance(frames, Iterator):
        raise InputError("training reads the frames more than once: give a path or a list, not an iterator")
    names, rows = read_labels(_own_labels(frames) if labels is None else labels)
    examples = _labelled_examples(frames, names, rows)
    wanted = _WANTED_EXAMPLES - len(rows)
    if wanted <= 0 or rows[-1].frame - rows[0].frame < len(rows):
        return examples
    patches = [*_tracked_patches(frames, rows, learn_appearance(examples), examples.size, wanted)]
    return replace(
        examples,
        patches=np.array([*examples.patches, *patches]),
        poses=np.pad(examples.poses, ((0, len(patches)), (0, 0)), constant_values=np.nan),
    )


def _own_labels(frames: Iterable[PictureLike]) -> list[dict[str, float]]:
    """The hand tracker's labels. Where it is unsure it often misplaces the hand, so a first puppet gives the box.

    Such frames are worth keeping for their poses: a fist is seldom sure to be a hand.
    """
    from diskel.puppet.teaching.tracker_labels import tracker_labels  # Only this needs the hand tracker.

    rows, unsure = tracker_labels(frames)
    if not unsure:
        return rows
    examples = _labelled_examples(frames, *read_labels(rows))
    appearance, state, row_of = learn_appearance(examples), None, {int(row["frame"]): row for row in unsure}
    for number, frame in enumerate(progress(itertools.islice(frames, max(row_of) + 1), "tracking", max(row_of) + 1)):
        state = next_state(appearance, examples.size, state, as_rgb(frame))
        if state.hand and number in row_of:
            rows.append(row_of[number] | state.hand.box._asdict())
    return rows


def _labelled_examples(frames: Iterable[PictureLike], names: tuple[str, ...], labels: list[FrameLabel]) -> TrainingSet:
    poses = np.array([label.pose for label in labels])
    chosen = choose_examples(poses)
    kept = {labels[index].frame for index in chosen}
    with_scene = {labels[index].frame for index in spread_out(np.arange(len(labels)), _SCENES)}
    usual_size = float(np.median([label.box.size for label in labels]))
    patches, scenes, shapes = [], [], set()
    for _, frame, label in _with_labels(frames, labels, "reading"):
        if label is None:
            continue
        shapes.add(frame.shape)
        if len(shapes) > 1:
            raise label.error(f"frame {label.frame} is not of the same size as the frames before it")
        label.check_within(frame.shape[1], frame.shape[0])
        if label.frame in kept:
            patches.append(cut_patch(frame, label.box))
        if label.frame in with_scene:
            scenes.append(cut_scene(frame, label.box, usual_size))
    pictures, boxes = map(np.array, zip(*scenes, strict=True))
    return TrainingSet(np.array(patches), names, poses[chosen], usual_size / min(shapes.pop()[:2]), pictures, boxes)


def _tracked_patches(
    frames: Iterable[PictureLike], labels: list[FrameLabel], appearance: Appearance, usual_size: float, count: int
) -> Iterator[Array]:
    """Follow the hand from each label to the next. A track that does not arrive there gives nothing."""
    stride = -(-(labels[-1].frame - labels[0].frame - len(labels) + 1) // count)
    state, unlabelled = None, itertools.count()
    pending: list[Array] = []
    for number, frame, label in _with_labels(frames, labels, "tracking"):
        if number < labels[0].frame:
            continue
        state = next_state(appearance, usual_size, state, frame)
        hand = state.hand
        if label:
            if hand and np.hypot(hand.box.x - label.box.x, hand.box.y - label.box.y) < _ARRIVAL * label.box.size:
                yield from pending
            state, pending = moved_to(appearance, state, frame, label.box), []
        elif next(unlabelled) % stride == 0 and hand and hand.score > _LEAST_SCORE:
            pending.append(cut_patch(frame, hand.box))


def _with_labels(
    frames: Iterable[PictureLike], labels: list[FrameLabel], task: str
) -> Iterator[tuple[int, Array, FrameLabel | None]]:
    """The numbered frames up to the last label."""
    label_of, last, number = {label.frame: label for label in labels}, labels[-1].frame, -1
    for number, frame in enumerate(progress(frames, task, last + 1)):
        yield number, as_rgb(frame), label_of.get(number)
        if number == last:
            return
    late = next(label for label in labels if label.frame > number)
    raise late.error(f"frame {late.frame} is past the end: the video has {number + 1} frames, counted from 0")
