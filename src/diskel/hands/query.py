"""What is compared with the model: a hand's outline and the edges inside it, in the database's frame."""

from dataclasses import dataclass

import contourpy
import numpy as np
from PIL import Image
from scipy import ndimage

from diskel.arrays import Booleans, Floats
from diskel.hands._capsules import NORMAL_X, NORMAL_Y, WEIGHT, X, Y
from diskel.hands.ground import Box
from diskel.hands.segmentation import segment
from diskel.hands.views import MIDDLE, SIDE, SPACING, SPREAD, bring_to_frame
from diskel.retrieval.edge_images import EdgeImages

_EDGE_BLUR = 1.0
_EDGE_MARGIN = 3.0
_DARK = 30.0
_FAINTEST_EDGE = 0.02
_CLEAR_EDGE = 0.08
_MOST_INNER_POINTS = 128
_CLEAR_WEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class Query:
    """A hand found in a photo, centred and scaled as the database's hands are.

    Attributes
    ----------
    points : (6, n) array
        A table of edge points, from the frame's middle.
    center : (2,) array
        The frame's middle, in the photo's pixels.
    zoom : float
        Pixels of the frame to one of the photo.
    """

    points: Floats
    center: Floats
    zoom: float

    @classmethod
    def find(cls, photo: Image.Image, mask: Image.Image | None, box: Box) -> "Query | None":
        """Trace what stands out in a box of a photo, or what a mask covers there, if anything does."""
        close_up = segment(photo, mask, box)
        if close_up is None:
            return None
        silhouette = close_up.cover > 0.5
        zoom = SPREAD / float(np.sqrt(np.var(np.nonzero(silhouette), axis=1).sum()))
        outline, inner = _outline(close_up.cover, SPACING / zoom), _inner_edges(close_up.colors, silhouette, zoom)
        points = np.concatenate([outline, inner])
        points[:, :2] = close_up.to_photo(points[:, :2])
        table = np.vstack([points.T, np.arange(len(points)) >= len(outline)]).astype(np.float32, order="C")
        x, y, photo_zoom = bring_to_frame(table)
        return cls(table, np.array([x, y]), photo_zoom)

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
        points = np.linspace(*self.strokes.swapaxes(0, 1), 5) * (-1 if mirrored else 1, 1)
        return EdgeImages.from_point_sets(points.reshape(1, -1, 2) + MIDDLE, (SIDE, SIDE))[0]


def _outline(cover: Floats, spacing: float) -> Floats:
    """Evenly spaced points around the hand and its holes, with normals that point off the hand."""
    rings = []
    for line in contourpy.contour_generator(z=np.pad(cover, 1)).lines(0.5):
        ring = np.asarray(line) - 1
        travelled = np.concatenate([[0], np.hypot(*np.diff(ring, axis=0).T).cumsum()])
        places = np.linspace(0, travelled[-1], max(round(travelled[-1] / spacing), 3), endpoint=False)
        x, y = (
            np.interp(places + [[0], [-spacing / 2], [spacing / 2]], travelled, each, period=travelled[-1])
            for each in ring.T
        )
        heading = np.arctan2(y[2] - y[1], x[2] - x[1])
        rings.append(np.column_stack([x[0], y[0], np.sin(heading), -np.cos(heading), np.ones(len(places))]))
    return np.concatenate(rings)


def _inner_edges(colors: Floats, silhouette: Booleans, zoom: float) -> Floats:
    """Crests of the gradient of log brightness, which does not depend on the skin's tone: the strongest in each cell."""
    brightness = colors.mean(axis=0)
    logarithm = np.log(brightness / (brightness[silhouette].mean() + 1) + _DARK / 128)
    slope_y, slope_x = np.gradient(ndimage.gaussian_filter(logarithm, _EDGE_BLUR / zoom, truncate=3))
    strength = np.hypot(slope_x, slope_y) / zoom
    inside = ndimage.minimum_filter(silhouette, 2 * round(_EDGE_MARGIN / zoom) + 1, mode="constant")
    inside[[0, -1]] = inside[:, [0, -1]] = False
    y, x = np.nonzero(inside & (strength > _FAINTEST_EDGE))
    normals = np.column_stack([slope_x[y, x], slope_y[y, x]]) / (zoom * strength[y, x, None])
    step_x, step_y = np.rint(normals).astype(int).T
    crests = np.flatnonzero(
        strength[y, x] >= np.maximum(strength[y + step_y, x + step_x], strength[y - step_y, x - step_x])
    )
    crests = crests[np.argsort(-strength[y, x][crests], kind="stable")]
    cells = (y[crests] * zoom // SPACING) * SIDE**2 + x[crests] * zoom // SPACING
    kept = crests[np.sort(np.unique(cells, return_index=True)[1])[:_MOST_INNER_POINTS]]
    return np.column_stack([x[kept], y[kept], normals[kept], np.minimum(strength[y, x][kept] / _CLEAR_EDGE, 1)])
