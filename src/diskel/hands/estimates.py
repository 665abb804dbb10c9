"""What is said of a hand in a photo."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Booleans, Floats, as_points
from diskel.hands.detection import Detection
from diskel.hands.fitting._descent import AMOUNTS, SCALE, SHIFT, posed_balls
from diskel.hands.fitting.evidence import Evidence
from diskel.hands.model.bones import ANGLE_LIMITS, JOINT_NAMES
from diskel.hands.model.rendering import Rendering, Side
from diskel.hands.model.variation import VariableHands
from diskel.hands.photos import Photo

SIDES: tuple[Side, Side] = ("right", "left")


@dataclass(frozen=True, eq=False)
class Match:
    """One pose of the database, fitted to a photo.

    Attributes
    ----------
    hand_shape : str
    hand : "right" or "left"
    distance : float
        The cost of the fit, which ranks the matches of one photo. Lower is better; it may be negative.
    index : int
        The pose of the database that the fit started from. For a left hand, that is its mirror image.
    angles : (20,) array
        Degrees, in the order of `ANGLE_NAMES`, within the joints' limits.
    rendering : Rendering
        The fitted hand where it lies in the photo, to be drawn at the photo's size.

    Examples
    --------
    >>> from diskel.hands import HandDatabase, render
    >>> found = HandDatabase.build(["2", "5"], viewpoints=20, turns=24).estimate(render("5").shaded())
    >>> found.matches[0].angles.shape
    (20,)
    """

    hand_shape: str
    hand: Side
    distance: float
    index: int
    angles: Floats = field(repr=False)
    rendering: Rendering = field(repr=False)
    _rotation: Floats = field(repr=False)

    @property
    def orientation(self) -> Rotation:
        """The turn from palm to the camera and fingers up, as `render` takes it."""
        return Rotation.from_matrix(self._rotation)

    @property
    def joints(self) -> Floats:
        """(21, 3), in the order of `JOINT_NAMES`: x and y in the photo's pixels, and depth behind the wrist."""
        return self.rendering.joints


@dataclass(frozen=True, eq=False)
class Estimate(Match):
    """The best match, with its rivals.

    Attributes
    ----------
    confidence : float
        From 0 to 1, the chance that this is a hand. It compares between photos.
    matches : tuple of Match
        Best first.

    Examples
    --------
    >>> from diskel.hands import HandDatabase, render
    >>> found = HandDatabase.build(["2", "5"], viewpoints=20, turns=24).estimate(render("5").shaded())
    >>> found.hand_shape, found.confidence > 0.5
    ('5', True)
    """

    confidence: float
    matches: tuple[Match, ...] = field(repr=False)
    _evidence: Evidence = field(repr=False)

    @property
    def edges(self) -> Floats:
        """(n, 2, 2): the ends of short lines along the outline and the clear inner edges, in the photo's pixels."""
        return self._evidence.strokes / self._evidence.zoom + as_points(np.array(self._evidence.center))

    @property
    def edge_image(self) -> Booleans:
        """The `edges` centred, scaled and, for a left hand, mirrored: a query for the database's `index`."""
        return self._evidence.edge_image(mirrored=self.hand == "left")


def estimate_from(detection: Detection, hands: VariableHands, names: list[str], photo: Photo) -> Estimate:
    """Take ranked fits from the frame back to the whole photo."""
    fits, evidence = detection.fits, replace(detection.evidence, center=detection.evidence.center + photo.corner)
    states, distances = fits.states, fits.costs.sum(axis=1)
    flips = np.ones((len(states), 3))
    flips[:, 0] -= 2 * fits.sides
    scales = states[:, SCALE] / evidence.zoom
    balls = np.stack(
        [
            posed_balls(state, hands.balls[style], hands.ball_modes[style])
            for state, style in zip(states, fits.styles, strict=True)
        ]
    )
    balls[..., :2] *= flips[:, None, :2]
    balls[..., :2] += (
        (states[:, SHIFT:AMOUNTS] * flips[:, :2] / evidence.zoom + as_points(np.array(evidence.center)))
        / scales[:, None]
    )[:, None]
    balls[..., 2] -= balls[:, [JOINT_NAMES.index("wrist")], 2]
    rotations = flips[:, :, None] * fits.rotations * flips[:, None]
    angles = hands.angles[fits.styles] + (hands.angle_modes[fits.styles] @ states[:, AMOUNTS:, None])[..., 0]
    angles = angles.clip(*ANGLE_LIMITS.T)
    matches = tuple(
        Match(
            names[fits.shapes[row]],
            SIDES[fits.sides[row]],
            float(distances[row]),
            int(fits.poses[row]),
            angles[row],
            Rendering(balls[row], float(scales[row]), photo.size),
            rotations[row],
        )
        for row in range(len(distances))
    )
    return Estimate(**vars(matches[0]), confidence=detection.confidence, matches=matches, _evidence=evidence)
