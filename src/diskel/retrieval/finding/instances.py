"""Where a template lies in a picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import shapely
from skimage.transform import SimilarityTransform

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io.pictures import PictureLike, read_picture
from diskel.retrieval.finding.octave import Overlay, search_octave
from diskel.retrieval.finding.pyramid import Pyramid
from diskel.retrieval.finding.template import Template
from diskel.shape import ShapeLike
from diskel.shape.sources import path_of

SCALES = (0.7, 1.4)
MIN_SCORE = 0.45
LEAST_RADIUS = 4.0

_WINDOW_RADII = 80  # a larger picture is searched window by window, which keeps the maps small
_OVERLAP = 0.25  # of the smaller of two fits; with less, they are neighbours and may share a border
_SAME_EDGE = 0.15  # radii


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """One place where a template lies in a picture.

    Attributes
    ----------
    transform : skimage.transform.SimilarityTransform
        Call it on (n, 2) points of the template to get their ``(x, y)`` in the picture.
    score : float
        About the share of the template that the picture shows, beyond what chance gives. It is at most 1.
    polygon : shapely.Polygon
        The template's shape, or its crop's frame, in the picture.
    center : (2,) array
        Where the template's centre lies.
    scale : float
    turn : float
        In degrees, clockwise on screen, from -180 to 180.

    Examples
    --------
    >>> square = np.pad(np.ones((40, 40), bool), 10)
    >>> (found,) = find(square, np.pad(square, ((0, 0), (25, 0))), max_turn=0)
    >>> found.transform([(10, 10)]).round()
    array([[35., 10.]])
    """

    transform: SimilarityTransform
    score: float
    polygon: shapely.Polygon
    center: Floats
    scale: float
    turn: float

    def __repr__(self) -> str:
        x, y = self.center
        return f"<Instance at ({x:.1f}, {y:.1f}): scale {self.scale:.3g}, turn {self.turn:.1f}, score {self.score:.2f}>"


def find(
    template: Template | ShapeLike,
    picture: PictureLike,
    scales: tuple[float, float] | float = SCALES,
    max_turn: float = 180,
    *,
    min_score: float = MIN_SCORE,
) -> list[Instance]:
    """Find every instance of a shape, or of a crop of a picture, in a picture.

    Edges are compared, so colours and lighting may differ, and part of an instance may be hidden.

    Parameters
    ----------
    template : Template, or anything that makes one
        A mask, an outline, a `Shape` or a crop, or a file of one.
    picture : path, PIL image, or array of (height, width) or (height, width, 3)
    scales : (float, float) or float
        The least and the greatest size of an instance, as multiples of the template's.
    max_turn : float
        How many degrees either way an instance may be turned.
    min_score : float
        The least `Instance.score`. Lower it for things that are only roughly like the template.

    Returns
    -------
    list of Instance
        Best first. It is empty if the template is not there.

    Raises
    ------
    InputError
        If the template has no edges, or is too large for the picture or too small to see at every scale.

    Examples
    --------
    >>> picture = np.zeros((120, 160), np.uint8)
    >>> picture[30:90, 50:90] = 200
    >>> (found,) = find([(0, 0), (50, 0), (50, 75), (0, 75)], picture)
    >>> found.center.round(1), round(found.scale, 2)
    (array([69.5, 59.5]), 0.8)
    """
    low, high = check_options(scales, max_turn, min_score)
    if not isinstance(template, Template):
        template = Template(template)
    image = read_picture(picture)
    low, high = _usable_scales(template, low, high, image.size, path_of(picture))
    # A range that is a hair over an octave is not worth a second search.
    radii = template.radius * np.geomspace(low, high, max(math.ceil(math.log2(high / low) - 0.2), 1) + 1)
    whole = Pyramid(image)
    fits = [
        Overlay(fit.pose + np.array([0, corner]), fit.places + corner, fit.shares)
        for octave in pairwise(radii.tolist())
        for corner, window in _windows(whole, template, octave[1])
        for fit in search_octave(template, window, octave, math.radians(max_turn), min_score)
    ]
    return [_instance(template, fit) for fit in _distinct(fits, min_score)]


def check_options(scales: tuple[float, float] | float, max_turn: float, min_score: float) -> tuple[float, float]:
    """Refuse options that `find` cannot use, and give the least and the greatest scale."""
    if not 0 <= max_turn <= 180:
        raise InputError(f"max_turn must be from 0 to 180 degrees, not {max_turn}")
    if not 0 < min_score <= 1:
        raise InputError(f"min_score must be above 0 and at most 1, not {min_score}")
    try:
        low, high = np.broadcast_to(np.asarray(scales, float), 2).tolist()
    except (TypeError, ValueError) as error:
        raise InputError(f"scales must be two numbers, the least and the greatest, not {scales!r}") from error
    if not (0 < low < math.inf and high > 0):
        raise InputError(f"scales must be above 0, not {low:g} and {high:g}")
    if low > high:
        raise InputError(f"scales are reversed: give the least first, {high:g} and then {low:g}")
    return low, high


def _usable_scales(
    template: Template, low: float, high: float, size: tuple[int, int], path: object
) -> tuple[float, float]:
    """The part of a range of scales at which the template can be seen, and fits the picture upright or aslant."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(template.polygon))
    width, length = sorted(np.hypot(*np.diff(corners[:3], axis=0).T))
    largest = max(min((min(size) + 1) / width, (max(size) + 1) / length), math.hypot(*size) / (length + width))
    smallest = LEAST_RADIUS / template.radius
    described = f"the template, which is {length:.4g} x {width:.4g}"
    if high < smallest:
        raise InputError(f"at scale {high:g}, {described}, is too small to see; give scales above {smallest:.3g}")
    if max(low, smallest) > largest:
        raise InputError(
            f"{path or 'the picture'} is {size[0]} x {size[1]}, smaller than {described}, even at scale {low:g};"
            " give the template first and then the picture, or give smaller scales"
        )
    return max(low, smallest), min(high, largest)


def _windows(whole: Pyramid, template: Template, radius: float) -> Iterator[tuple[complex, Pyramid]]:
    """Parts of a picture, with their corners. They overlap so far that each instance lies whole in one."""
    left, top, right, bottom = template.polygon.bounds
    overlap = math.ceil(math.hypot(right - left, bottom - top) * radius / template.radius)
    step = max(int(_WINDOW_RADII * radius), 2 * overlap)
    if max(whole.size) <= step + overlap:
        yield 0j, whole
        return
    for x, y in product(*(range(0, max(side - overlap, 1), step) for side in whole.size)):
        yield complex(x, y), whole.window(x, y, step + overlap)


def _distinct(fits: list[Overlay], min_score: float) -> list[Overlay]:
    """The fits, best first, that still have the least score without the edges of better ones that they overlap."""
    fits = sorted(fits, key=lambda fit: -fit.shares.mean())
    lines = [shapely.linestrings(fit.places.real, fit.places.imag) for fit in fits]
    hulls = shapely.convex_hull(np.array(lines, object))
    neighbours, kept = shapely.STRtree(hulls), np.zeros(len(fits), bool)
    for index, (fit, hull) in enumerate(zip(fits, hulls, strict=True)):
        own = np.ones(len(fit.places), bool)
        near = neighbours.query(hull)
        for other in near[kept[near]]:
            if hull.intersection(hulls[other]).area >= _OVERLAP * min(hull.area, hulls[other].area):
                own &= abs(fit.places[:, None] - fits[other].places).min(axis=1) > _SAME_EDGE * abs(fit.pose[0])
        kept[index] = (fit.shares * own).mean() >= min_score
    return [fit for fit, keep in zip(fits, kept, strict=True) if keep]


def _instance(template: Template, fit: Overlay) -> Instance:
    factor, center = complex(fit.pose[0]) / template.radius, complex(fit.pose[1])
    shift = center - factor * complex(*template.center)
    scale, turn = abs(factor), math.atan2(factor.imag, factor.real)
    transform = SimilarityTransform(scale=scale, rotation=turn, translation=(shift.real, shift.imag))
    polygon, place = shapely.transform(template.polygon, transform), np.array([center.real, center.imag])
    return Instance(transform, float(fit.shares.mean()), polygon, place, scale, math.degrees(turn))
