"""The puppet: taught once, then fed frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from diskel.core.arrays import Floats
from diskel.io.storage import FilePath
from diskel.puppet.colors import hand_chance
from diskel.puppet.crops import CropSource, PoseSource, crop_examples
from diskel.puppet.examples import Examples
from diskel.puppet.frames import Box, Frame, as_rgb
from diskel.puppet.gathering import gather_examples
from diskel.puppet.labels import LabelSource
from diskel.puppet.learning import learn_finder
from diskel.puppet.posing import learn_poser
from diskel.puppet.saving import Learned, load_puppet, save_puppet
from diskel.puppet.search import Knowledge, advance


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
    examples : Examples
        What it was taught from.
    """

    def __init__(self, examples: Examples, learned: Learned | None = None) -> None:
        if learned is None:
            finder = learn_finder(examples)
            learned = finder, learn_poser(examples, finder)
        self.examples = examples
        self._finder, self._poser = learned
        self._known: Knowledge | None = None

    @classmethod
    def train(cls, video: FilePath | Iterable[Frame], labels: LabelSource) -> Self:
        """Learn from a few labelled frames, and from crops that are gathered by tracking between them.

        Parameters
        ----------
        video : path, or frames
            A video file, a folder of frames, or anything that yields the same frames twice.
        labels : path, or dictionaries
            Rows with ``frame`` (from 0), ``x`` and ``y`` (the centre of the hand's box) and ``size`` (its side).
            Other columns are pose values, whose cells may be empty. A dozen rows are usually enough.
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
        """
        return cls(crop_examples(crops, poses))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved puppet."""
        return cls(*load_puppet(path))

    def save(self, path: FilePath) -> None:
        """Write the puppet to one file, which includes its crops and a few reduced frames."""
        save_puppet(path, self.examples, (self._finder, self._poser))

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the pose values."""
        return self.examples.names

    @property
    def cutouts(self) -> Floats:
        """(n, 48, 48): the brightness of each example's crop, faded to black where its colours are not the hand's."""
        return self.examples.crops.mean(axis=-1) * hand_chance(self.examples.crops, self._finder.colors)

    def track(self, frame: Frame) -> Hand | None:
        """The hand in the next frame of a video, or None where it is lost.

        The frame is an RGB or grey array, or a PIL image. The puppet remembers where the hand was and what moved,
        so for several videos at once use `track_all`, or a ``copy.copy`` for each.
        """
        self._known = known = advance(self._finder, self.examples.size, self._known, as_rgb(frame))
        if known.hand is None:
            return None
        return Hand(*known.hand.box, self._poser.pose(known.hand), known.hand.score)

    def track_all(self, frames: Iterable[Frame]) -> Iterator[Hand | None]:
        """Track a whole video from a fresh start, a frame at a time. What `track` remembers is left alone."""
        return map(type(self)(self.examples, (self._finder, self._poser)).track, frames)

    def reset(self) -> None:
        """Forget the frames so far, before another video."""
        self._known = None

    def __repr__(self) -> str:
        return f"<Puppet: {len(self.examples.patches)} examples; {', '.join(self.names) or 'no pose values'}>"
