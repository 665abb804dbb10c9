"""What the model is compared with: a hand's outline, the edges inside it, and where its joints seem to be."""

from dataclasses import dataclass

import contourpy
import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_complex, as_points
from diskel.core.forks import cached_property
from diskel.hands.finding.crop_network import Sighting
from diskel.hands.finding.segmentation import SEGMENTED_SIDE, Segmentation
from diskel.hands.model._capsules import INNER, NORMAL_X, NORMAL_Y, WEIGHT, X, Y
from diskel.hands.model.canonical import MIDDLE, SIDE, SPACING, SPREAD, make_canonical
from diskel.hands.photos import Photo
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.maps import DirectionMaps, PointTemplates

_EDGE_MARGIN = 3.0  # pixels of the canonical frame inside the outline
_DARK = 0.25  # of the hand's brightness, below which noise would pass for edges
_LEVELS = 100  # grey levels to a unit of log brightness
_FAINTEST_EDGE, _CLEAR_EDGE = 4, 23  # as `DirectedEdges` measures them
_MOST_INNER_POINTS = 128
_CLEAR_WEIGHT = 0.7
_CELL = 4  # pixels of the segmentation
_MIDDLE_CELL = SEGMENTED_SIDE // _CELL // 2


@dataclass(frozen=True, eq=False)
class Observation:
    """A hand of a photo, centred and scaled as the database's hands are, but not turned.

    Attributes
    ----------
    points : (6, n) array
        A table of edge points, in the canonical frame and from its middle.
    center : complex
        That middle, in the photo's pixels.
    zoom : float
        Pixels of the canonical frame to one of the photo.
    sighting : Sighting
    edges : DirectedEdges
        All those in the sighting's square, and the outline.
    """

    points: Floats
    center: complex
    zoom: float
    sighting: Sighting
    edges: DirectedEdges

    @classmethod
    def of(cls, segmentation: Segmentation) -> "Observation":
        """Trace a segmented hand."""
        silhouette, square = segmentation.cover > 0.5, segmentation.sighting.square
        zoom = SPREAD / float(np.sqrt(np.var(np.nonzero(silhouette), axis=1).sum()))
        edges = DirectedEdges.of(
            np.dstack(
                [_log_brightness(segmentation.pixels, silhouette), (_LEVELS * segmentation.cover).astype(np.uint8)]
            )
        )
        outline, inner = _outline(segmentation.cover, SPACING / zoom), _inner_edges(edges, silhouette, zoom)
        places, normals, weights = np.concatenate([outline, inner], axis=1)
        places, normals = square.to_photo(places, SEGMENTED_SIDE), normals * square.across / abs(square.across)
        is_inner = np.arange(len(places)) >= outline.shape[1]
        table = np.array([places.real, places.imag, normals.real, normals.imag, weights.real, is_inner], np.float32)
        x, y, photo_zoom = make_canonical(table)
        return cls(table, complex(x, y), photo_zoom, segmentation.sighting, edges)

    @cached_property
    def both_sides(self) -> Floats:
        """(2, 6, n): the table as it is, and with left and right exchanged."""
        tables = np.stack([self.points, self.points])
        tables[1, [X, NORMAL_X]] *= -1
        return tables

    @cached_property
    def joints(self) -> Floats:
        """(2, 21, 3): for both sides, each joint's x and y as the crop network saw it, and how far off that may be."""
        places, spreads = (self.sighting.joints - self.center) * self.zoom, self.sighting.spreads * self.zoom
        return np.array([np.column_stack([side * places.real, places.imag, spreads]) for side in (1, -1)], np.float32)

    def chamfer_scores(self, contours: Floats, sides: Integers) -> Floats:
        """How well the photo's edges bear out each of (n, 4, points) canonical contours, by directed chamfer."""
        square, flips = self.sighting.square, 1 - 2 * sides[:, None]
        places = (flips * contours[:, X] + 1j * contours[:, Y]) / self.zoom + self.center
        normals = np.arctan2(contours[:, NORMAL_Y], flips * contours[:, NORMAL_X]) - np.angle(square.across)
        cells = as_points(square.from_photo(places, SEGMENTED_SIDE)) / _CELL - _MIDDLE_CELL
        templates = PointTemplates.of(cells, normals)
        maps = DirectionMaps.of(self.edges, _CELL, templates.reach)
        return maps.scores_at(templates, _MIDDLE_CELL + np.mgrid[-1:2, -1:2].reshape(2, -1).T).max(axis=0)

    @property
    def outline_length(self) -> float:
        """In pixels of the canonical frame."""
        return SPACING * np.count_nonzero(self.points[INNER] == 0)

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


def observe(photo: Photo, sighting: Sighting) -> Observation | None:
    """Segment and trace a sighted hand. None if too little of its square is hand."""
    segmentation = Segmentation.of(photo, sighting)
    return None if segmentation is None else Observation.of(segmentation)


def _outline(cover: Floats, spacing: float) -> Array:
    """Evenly spaced points around the hand and its holes, as complex rows: place, outward normal and weight."""
    rings = []
    for line in contourpy.contour_generator(z=np.pad(cover, 1), line_type="Separate").lines(0.5):
        ring = as_complex(np.asarray(line) - 1)
        travelled = np.concatenate([[0], np.abs(np.diff(ring)).cumsum()])
        count = max(round(travelled[-1] / spacing), 3)
        points, between = (
            np.interp(np.arange(2 * count) * travelled[-1] / (2 * count), travelled, ring).reshape(-1, 2).T
        )
        rings.append([points, -1j * np.exp(1j * np.angle(between - np.roll(between, 1))), np.ones(count)])
    return np.concatenate(rings, axis=1)


def _log_brightness(pixels: Array, silhouette: Booleans) -> Array:
    """As bytes. Its slopes do not depend on the skin's tone."""
    brightness = pixels[..., 0].astype(np.float32) + pixels[..., 1] + pixels[..., 2]
    levels = _LEVELS * np.log(brightness / (_DARK * (brightness[silhouette].mean() + 1)) + 1)
    return np.minimum(levels, 255).astype(np.uint8)


def _inner_edges(edges: DirectedEdges, silhouette: Booleans, zoom: float) -> Array:
    """The strongest edge of each small cell well inside the hand, strongest first, in the rows of `_outline`."""
    margin = max(round(_EDGE_MARGIN / zoom), 2)
    inside = np.pad(silhouette, margin)
    inside = inside[: -2 * margin] & inside[margin:-margin] & inside[2 * margin :]
    inside = inside[:, : -2 * margin] & inside[:, margin:-margin] & inside[:, 2 * margin :]
    chosen = np.flatnonzero(inside.ravel()[edges.pixels] & (edges.contrasts > _FAINTEST_EDGE))
    chosen = chosen[np.argsort(~edges.contrasts[chosen], kind="stable")]
    cells = (edges.points[chosen] * (zoom / SPACING)).astype(int) @ (1, SEGMENTED_SIDE)
    chosen = chosen[np.sort(np.unique(cells, return_index=True)[1])[:_MOST_INNER_POINTS]]
    weights = np.minimum(edges.contrasts[chosen] / _CLEAR_EDGE, 1)
    return np.array([as_complex(edges.points[chosen]), np.exp(1j * edges.normals[chosen]), weights])
