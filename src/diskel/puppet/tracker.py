"""The puppet: taught once, then fed frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from diskel.core.arrays import Floats
from diskel.io.outputs import FilePath
from diskel.io.pictures import PictureLike
from diskel.io.video import Frames, frames_of
from diskel.puppet.appearance.colors import hand_chance
from diskel.puppet.appearance.pose_reader import learn_pose_reader
from diskel.puppet.appearance.training import learn_appearance
from diskel.puppet.following import TrackState, next_state
from diskel.puppet.frames import Box, as_rgb
from diskel.puppet.saving import Learned, load_puppet, save_puppet
from diskel.puppet.teaching.crops import CropSource, PoseSource, crop_examples
from diskel.puppet.teaching.frame_labels import LabelSource
from diskel.puppet.teaching.gathering import gather_examples
from diskel.puppet.training_set import TrainingSet


@dataclass(frozen=True)
class Hand:
    """The hand in one frame.

    Attributes
    ----------
    x, y, size : float
        The centre and the side of its box, in pixels.
    pose : dict of str to float
        Each pose value that was taught.
    score : float
        Likeness to the examples: about 1 for them, and 0 for their surroundings.

    Examples
    --------
    >>> Hand(40, 30, 20, {"yaw": 5}, 0.9).box
    Box(x=40, y=30, size=20)
    """

    x: float
    y: float
    size: float
    pose: dict[str, float]
    score: float

    @property
    def box(self) -> Box:
        """The centre and the side together."""
        return Box(self.x, self.y, self.size)


class Puppet:
    """A tracker for one hand. Make it with `train`, `from_crops` or `load`.

    Attributes
    ----------
    examples : TrainingSet
        What it was taught from.

    Examples
    --------
    >>> from diskel.puppet import Footage
    >>> clip = Footage(length=4, size=(160, 120))
    >>> puppet = Puppet.train(clip, map(clip.label, range(4)))
    >>> sorted(puppet.track(next(iter(clip))).pose)
    ['pitch', 'yaw']
    """

    def __init__(self, examples: TrainingSet, learned: Learned | None = None) -> None:
        if learned is None:
            appearance = learn_appearance(examples)
            learned = appearance, learn_pose_reader(examples, appearance)
        self.examples = examples
        self._appearance, self._pose_reader = learned
        self._state: TrackState | None = None

    @classmethod
    def train(cls, video: Frames, labels: LabelSource | None = None) -> Self:
        """Learn from a video: from the labels of a few frames and the crops between them, or all by itself.

        Parameters
        ----------
        video : path, or frames
            A video file, a folder of frames, or anything that yields the same frames each time.
        labels : path, or dictionaries, optional
            Rows with ``frame`` (from 0), ``x`` and ``y`` (the centre of the hand's box) and ``size`` (its side).
            Other columns are pose values, whose cells may be empty. A dozen rows are usually enough.
            Without labels, the hand tracker gives them, with the pose values ``yaw``, ``pitch`` and ``open``.

        Returns
        -------
        Puppet
        """
        return cls(gather_examples(video, labels))

    @classmethod
    def from_crops(cls, crops: CropSource, poses: PoseSource = None) -> Self:
        """Learn from pictures that are cut to the hand's box.

        Parameters
        ----------
        crops : folder, or list of pictures
        poses : path, or mapping of name to values, optional
            A CSV with the column ``file``, or a value for each crop with NaN for none.

        Returns
        -------
        Puppet
        """
        return cls(crop_examples(crops, poses))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved puppet.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        Puppet
        """
        return cls(*load_puppet(path))

    def save(self, path: FilePath) -> None:
        """Write the puppet to one file, which includes its crops and a few reduced frames.

        Parameters
        ----------
        path : str or path
        """
        save_puppet(path, self.examples, (self._appearance, self._pose_reader))

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the pose values."""
        return self.examples.names

    @property
    def cutouts(self) -> Floats:
        """(n, 48, 48): the brightness of each example's crop, faded to black where its colours are not the hand's."""
        return self.examples.crops.mean(axis=-1) * hand_chance(self.examples.crops, self._appearance.colors)

    def track(self, frame: PictureLike) -> Hand | None:
        """The hand in the next frame of a video, or None where it is lost.

        The puppet remembers where the hand was and what moved, so for several videos at once use `track_all`, or a
        ``copy.copy`` for each.

        Parameters
        ----------
        frame : PIL image, or array of (height, width) or (height, width, 3)

        Returns
        -------
        Hand or None
        """
        self._state = state = next_state(self._appearance, self.examples.size, self._state, as_rgb(frame))
        if state.hand is None:
            return None
        return Hand(*state.hand.box, self._pose_reader.pose(state.hand), state.hand.score)

    def track_all(self, frames: Frames) -> Iterator[Hand | None]:
        """Track a whole video from a fresh start, a frame at a time. What `track` remembers is left alone.

        Parameters
        ----------
        frames : path of a video or of a folder of frames, or iterable of frames

        Returns
        -------
        iterator of Hand or None
        """
        return map(type(self)(self.examples, (self._appearance, self._pose_reader)).track, frames_of(frames))

    def reset(self) -> None:
        """Forget the frames so far, before another video."""
        self._state = None

    def __repr__(self) -> str:
        return f"<Puppet: {len(self.examples.patches)} examples; {', '.join(self.names) or 'no pose values'}>"
