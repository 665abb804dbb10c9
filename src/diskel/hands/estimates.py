"""What is said of a hand in a photo."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Booleans, Floats, as_points
from diskel.hands.detection import Detection
from diskel.hands.fitting._descent import AMOUNTS, SCALE, SHIFT, posed_balls
from diskel.hands.fitting.observation import Observation
from diskel.hands.model.bones import ANGLE_LIMITS, WRIST
from diskel.hands.model.rendering import Rendering, Side
from diskel.hands.model.variation import VariableHands
from diskel.hands.photos import Photo

SIDES: tuple[Side, Side] = ("right", "left")


@dataclass(frozen=True, eq=False)
class PoseMatch:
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
class Estimate(PoseMatch):
    """The best match, with its rivals.

    Attributes
    ----------
    confidence : float
        From 0 to 1, the chance that this is a hand. It compares between photos.
    matches : tuple of PoseMatch
        Best first.

    Examples
    --------
    >>> from diskel.hands import HandDatabase, render
    >>> found = HandDatabase.build(["2", "5"], viewpoints=20, turns=24).estimate(render("5").shaded())
    >>> found.hand_shape, found.confidence > 0.5
    ('5', True)
    """

    confidence: float
    matches: tuple[PoseMatch, ...] = field(repr=False)
    _observation: Observation = field(repr=False)

    @property
    def edges(self) -> Floats:
        """(n, 2, 2): the ends of short lines along the outline and the clear inner edges, in the photo's pixels."""
        return self._observation.strokes / self._observation.zoom + as_points(np.array(self._observation.center))

    @property
    def edge_image(self) -> Booleans:
        """The `edges` centred, scaled and, for a left hand, mirrored: a query for the database's `index`."""
        return self._observation.edge_image(mirrored=self.hand == "left")


def estimate_from(detection: Detection, hands: VariableHands, names: list[str], photo: Photo) -> Estimate:
    """Take ranked fits from the canonical frame back to the whole photo."""
    observation = replace(detection.observation, center=detection.observation.center + photo.corner)
    fits, matches = detection.fits, []
    for row, (state, style, side) in enumerate(zip(fits.states, fits.styles, fits.sides, strict=True)):
        # A left hand was fitted as a right one, to the photo's mirror image.
        flip, scale = np.array([1 - 2 * side, 1, 1]), float(state[SCALE] / observation.zoom)
        middle = state[SHIFT:AMOUNTS] * flip[:2] / observation.zoom + (observation.center.real, observation.center.imag)
        balls = posed_balls(state, hands.balls[style], hands.ball_modes[style])
        balls[:, :3] = balls[:, :3] * flip + (*middle / scale, -balls[WRIST, 2])
        angles = hands.angles[style] + hands.angle_modes[style] @ state[AMOUNTS:]
        match = PoseMatch(
            hand_shape=names[fits.shapes[row]],
            hand=SIDES[side],
            distance=float(fits.costs[row].sum()),
            index=int(fits.poses[row]),
            angles=angles.clip(*ANGLE_LIMITS.T),
            rendering=Rendering(balls, scale, photo.size),
            _rotation=np.outer(flip, flip) * fits.rotations[row].astype(float),
        )
        matches.append(match)
    return Estimate(**vars(matches[0]), confidence=detection.confidence, matches=(*matches,), _observation=observation)
