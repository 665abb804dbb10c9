"""What is compared with the model: a hand's outline and the edges inside it, in the database's frame."""

from dataclasses import dataclass

import contourpy
import numpy as np
from scipy import ndimage

from diskel.core.arrays import Booleans, Floats
from diskel.core.compiled import kernel
from diskel.hands.finding.segmentation import CloseUp
from diskel.hands.model._capsules import NORMAL_X, NORMAL_Y, WEIGHT, X, Y
from diskel.hands.model.views import MIDDLE, SIDE, SPACING, SPREAD, bring_to_frame
from diskel.retrieval.chamfer.edge_images import EdgeImages

_EDGE_BLUR = 0.75
_EDGE_MARGIN = 3.0
_DARK = 0.25  # of the hand's brightness, below which noise would pass for edges
_FAINTEST_EDGE = 0.02
_CLEAR_EDGE = 0.12
_MOST_INNER_POINTS = 128
_CLEAR_WEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class HandEdges:
    """A hand found in a photo, centred and scaled as the database's hands are.

    Attributes
    ----------
    points : (6, n) array
        A table of edge points, from the frame's middle.
    center : (2,) array
        The frame's middle, in the photo's pixels.
    zoom : float
        Pixels of the frame to one of the photo.
    clutter : float
        The close-up's.
    """

    points: Floats
    center: Floats
    zoom: float
    clutter: float

    @classmethod
    def of(cls, close_up: CloseUp) -> "HandEdges":
        """Trace a close-up."""
        silhouette = close_up.cover > 0.5
        zoom = SPREAD / float(np.sqrt(np.var(np.nonzero(silhouette), axis=1).sum()))
        outline, inner = _outline(close_up.cover, SPACING / zoom), _inner_edges(close_up.colors, silhouette, zoom)
        points = np.concatenate([outline, inner])
        points[:, :2] = close_up.to_photo(points[:, :2])
        table = np.vstack([points.T, np.arange(len(points)) >= len(outline)]).astype(np.float32, order="C")
        x, y, photo_zoom = bring_to_frame(table)
        return cls(table, np.array([x, y]), photo_zoom, close_up.clutter)

    @property
    def both_sides(self) -> Floats:
        """The table as it is, and with left and right exchanged."""
        tables = np.stack([self.points, self.points])
        tables[1, [X, NORMAL_X]] *= -1
        return tables

    @property
    def strokes(self) -> Floats:
        """(n, 2, 2): the two ends of a short line through each point of the outline and of the clear inner edges."""
        points = self.points[:, self.points[WEIGHT] > _CLEAR_WEIGHT]
        half = SPACING / 2 * points[[NORMAL_Y, NORMAL_X]].T * (1, -1)
        return points[[X, Y]].T[:, None] + np.stack([-half, half], axis=1)

    def edge_image(self, mirrored: bool = False) -> Booleans:
        """The strokes, drawn as the database's edge images are."""
        starts, ends = self.strokes.swapaxes(0, 1)
        points = np.linspace(starts, ends, 5) * (-1 if mirrored else 1, 1)
        return EdgeImages.from_point_sets(points.reshape(1, -1, 2) + MIDDLE, (SIDE, SIDE))[0]


def _outline(cover: Floats, spacing: float) -> Floats:
    """Evenly spaced points around the hand and its holes: x, y, a normal that points off the hand, and a weight."""
    rings = []
    for line in contourpy.contour_generator(z=np.pad(cover, 1), line_type="Separate").lines(0.5):
        ring = (np.asarray(line) - 1) @ (1, 1j)
        travelled = np.concatenate([[0], np.abs(np.diff(ring)).cumsum()])
        count = max(round(travelled[-1] / spacing), 3)
        points, between = (
            np.interp(np.arange(2 * count) * travelled[-1] / (2 * count), travelled, ring).reshape(-1, 2).T
        )
        heading = np.angle(between - np.roll(between, 1))
        rings.append(np.column_stack([points.real, points.imag, np.sin(heading), -np.cos(heading), np.ones(count)]))
    return np.concatenate(rings)


def _inner_edges(colors: Floats, silhouette: Booleans, zoom: float) -> Floats:
    """The strongest edges inside the hand, in order. Slopes of log brightness do not depend on the skin's tone."""
    brightness = colors.sum(axis=0)
    logarithm = np.log(brightness / (brightness[silhouette].mean() + 1) + _DARK)
    blurred = ndimage.gaussian_filter(logarithm, _EDGE_BLUR / zoom, radius=min(round(2.5 * _EDGE_BLUR / zoom), 32))
    crests = _crests(blurred, silhouette, max(round(_EDGE_MARGIN / zoom), 2), max(SPACING / zoom, 1.0))
    strengths = crests[:, -1] / zoom
    crests[:, -1] = np.minimum(strengths / _CLEAR_EDGE, 1)
    return crests[np.argsort(-strengths)[: min((strengths > _FAINTEST_EDGE).sum(), _MOST_INNER_POINTS)]]


@kernel
def _crests(image: Floats, inside: Booleans, margin: int, cell: float) -> Floats:
    """For each square cell, its steepest crest of slope that is well inside: x, y, the normal and the slope."""
    height, width = image.shape
    slopes = np.zeros((3, height, width), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            across, down = image[y, x + 1] - image[y, x - 1], image[y + 1, x] - image[y - 1, x]
            slopes[0, y, x], slopes[1, y, x], slopes[2, y, x] = across, down, np.sqrt(across * across + down * down)
    columns = int(width / cell) + 1
    crests = np.zeros((columns * (int(height / cell) + 1), 5))
    for y in range(margin, height - margin):
        for x in range(margin, width - margin):
            slope, place = slopes[2, y, x], int(y / cell) * columns + int(x / cell)
            if not inside[y, x] or slope <= 2 * crests[place, 4]:
                continue
            normal_x, normal_y = slopes[0, y, x] / slope, slopes[1, y, x] / slope
            step_x, step_y = round(normal_x), round(normal_y)
            is_crest = slope >= max(slopes[2, y + step_y, x + step_x], slopes[2, y - step_y, x - step_x])
            for side_y in (-margin, 0, margin):
                for side_x in (-margin, 0, margin):
                    is_crest &= inside[y + side_y, x + side_x]
            if is_crest:
                crests[place, 0], crests[place, 1], crests[place, 4] = x, y, slope / 2
                crests[place, 2], crests[place, 3] = normal_x, normal_y
    return crests
