"""A classifier's answers, with their reasons."""

from dataclasses import dataclass, field

from diskel.matching import Match
from diskel.retrieval import Hit
from diskel.retrieval.class_labels import Label


@dataclass(frozen=True)
class Prediction:
    """One shape's class, and the reason for it.

    Attributes
    ----------
    label : text or number
        As `ShapeClassifier.predict` gives it.
    probability : float
        That of the likeliest class, even if `reject` refused that class.
    neighbor : Hit
        The nearest example of that class.
    hits : tuple of Hit
        The nearest examples of any class.
    partial : bool
        Whether the shape is taken for cut, hidden or joined, and is named by stretches of its outline.
        The distances are then those of ``match(..., partial=True)``.

    Examples
    --------
    >>> from diskel import ShapeClassifier
    >>> bar, wedge = [(0, 0), (90, 0), (90, 9), (0, 9)], [(0, 0), (9, 0), (0, 9)]
    >>> [answer] = ShapeClassifier().fit([bar, wedge], ["bar", "wedge"]).predictions([wedge])
    >>> answer.label, answer.neighbor.index, answer.partial
    ('wedge', 1, False)
    """

    label: Label
    probability: float
    neighbor: Hit
    hits: tuple[Hit, ...] = field(repr=False)
    partial: bool


@dataclass(frozen=True)
class Explanation(Prediction):
    """A `Prediction`, with how the shape matches its neighbour. It shows itself in a notebook.

    Attributes
    ----------
    match : Match
        Its `pairs` are the matched limbs, `matched` and `set_aside` are stretches of the shape's outline, and its
        distance is the neighbour's.
    """

    match: Match

    def _repr_png_(self) -> bytes:
        return self.match._repr_png_()
