"""What is looked for in pictures: the edges of a shape or a crop, at each level of detail."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError
from diskel.retrieval.finding.pyramid import Pyramid, from_level
from diskel.retrieval.finding.shading import Shading
from diskel.retrieval.finding.template_image import TemplateImage
from diskel.shape import ShapeLike
from diskel.shape.sources import path_of

_MEASURED_SIDE = 64  # the centre and the radius come from the smallest level with a side this long
_BORDER = 2  # the gradient is unsure within this many pixels of a crop's frame
_FAINTEST = 0.2  # of the contrast of a template's strong edges; fainter ones would not survive a change of light
_LEAST_EDGES = 12
_LEAST_ACROSS = 8  # pixels


class EdgeSample(NamedTuple):
    """Some of a template's edges: complex places from its centre, in radii, and the angles of their normals."""

    points: Array
    normals: Floats
    smooth_normals: Floats


class Template:
    """A shape or a crop of a picture, prepared for `find`. Make one to look for the same thing in many pictures.

    Parameters
    ----------
    source : anything that `read_shape` takes, or a picture
        A picture that shows nothing but one silhouette is that shape. Any other is a crop, and all its edges count.
    box : (left, top, right, bottom), optional
        Take this part of a picture as the crop. Places are still given in the whole picture's pixels.

    Attributes
    ----------
    polygon : shapely.Polygon
        The shape, or the frame of the crop.
    center : (2,) array
        The mean ``(x, y)`` of the edges.
    radius : float
        The root mean square distance of the edges from `center`.

    Raises
    ------
    InputError
        If the source cannot be read, or has no edges.

    Examples
    --------
    >>> Template([(0, 0), (60, 0), (60, 40), (0, 40)]).center.round()
    array([30., 20.])
    """

    def __init__(self, source: ShapeLike, box: ArrayLike | None = None) -> None:
        self._source = TemplateImage.of(source, box)
        self._pyramid = Pyramid(self._source.image)
        self._samples: dict[tuple[int, int, float], EdgeSample] = {}
        self.polygon: shapely.Polygon = self._source.polygon
        short, long = sorted(self._source.image.size)
        level = max(int(math.log2(min(long / _MEASURED_SIDE, short / _LEAST_ACROSS))), self._source.finest)
        points, _, weights = self._edges(level)
        if len(points) < _LEAST_EDGES:
            raise InputError(f"{path_of(source) or 'the template'} has no edges, or too few to be found by")
        center = np.average(points, weights=weights)
        self.center = np.array([center.real, center.imag])
        self.radius = math.sqrt(np.average(abs(points - center) ** 2, weights=weights))

    def __repr__(self) -> str:
        left, top, right, bottom = self.polygon.bounds
        return f"<Template: {right - left:.4g} x {bottom - top:.4g}>"

    @property
    def detail(self) -> float:
        """The side of the finest pixel that the source has, in radii."""
        return self._source.pixel * 2**self._source.finest / self.radius

    @property
    def coarsest(self) -> float:
        """The side of the widest pixel that still shows a narrow crop, in radii."""
        return min(self._source.image.size) * self._source.pixel / (_LEAST_ACROSS * self.radius)

    def sample(self, pixel: float, count: int, patch: float) -> EdgeSample:
        """`count` edges, spread by contrast, as a picture shows them whose pixels are `pixel` radii wide.

        In each square of `patch` radii, edges are preferred and smoothed as far as they run one way.

        Parameters
        ----------
        pixel, patch : float
        count : int

        Returns
        -------
        EdgeSample
        """
        key = max(round(math.log2(pixel / self.detail)), 0) + self._source.finest, count, patch
        if key not in self._samples:
            points, normals, weights = self._edges(key[0])
            points = (points - complex(*self.center)) / self.radius
            squares = np.floor(points.real / patch) + 1j * np.floor(points.imag / patch)
            patches = np.unique(squares, return_inverse=True)[1]
            doubled = weights * np.exp(2j * normals)
            pooled = (np.bincount(patches, doubled.real) + 1j * np.bincount(patches, doubled.imag))[patches]
            order = np.argsort(patches, kind="stable")
            totals = np.cumsum((weights * abs(pooled) / np.bincount(patches, weights)[patches])[order])
            chosen = order[np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1])]
            self._samples[key] = EdgeSample(points[chosen], normals[chosen], np.angle(pooled[chosen]) / 2)
        return self._samples[key]

    def shading(self, pixel: float) -> Shading | None:
        """A crop's shading, as a picture shows it whose pixels are `pixel` radii wide. Shapes and masks have none.

        Parameters
        ----------
        pixel : float

        Returns
        -------
        Shading or None
        """
        if self._source.image.getcolors(2):
            return None
        return Shading.of(self._pyramid, (self.radius, complex(*self.center) - self._source.origin), pixel)

    def _edges(self, level: int) -> tuple[Array, Floats, Floats]:
        """The places, normals and weights of the clear edges at a level, or at a finer one if that has too few."""
        edges = self._pyramid.edges(level)
        points, contrasts = edges.points, edges.contrasts.astype(float)
        kept = ((points > _BORDER - 1) & (points < np.array(edges.contrast.shape[::-1]) - _BORDER)).all(axis=1)
        if kept.any():
            ordered = np.sort(contrasts[kept])
            strong = ordered[np.searchsorted(np.cumsum(ordered**2), (ordered**2).sum() / 2)]
            kept &= contrasts >= _FAINTEST * strong
        if kept.sum() < _LEAST_EDGES and level > 0:
            return self._edges(level - 1)
        places = self._source.origin + self._source.pixel * from_level(points[kept] @ [1, 1j], level)
        return places, edges.normals[kept], contrasts[kept]
