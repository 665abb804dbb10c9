"""Where the forearm ends, judged from the silhouette alone. Lengths are in radii of the palm."""

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Booleans, Floats

_LEAST_ARM_WIDTH = 0.8
_PALM_FROM_TIP = 6.0
_ARM_RADIUS = 0.45
_HAND_REACH = 3.2
_WRIST_FROM_PALM = (1.6, 3.0)
_WRIST_SLACK = 1.06
_ARM_CORRIDOR = 1.5


def forearm_of(mask: Booleans) -> Booleans:
    """The pixels past the wrist. There are none if nothing like an arm leaves the picture or reaches far."""
    # Every other row and column is enough to find the cut.
    coarse = mask[::2, ::2]
    y, x = np.nonzero(coarse)
    nothing = np.zeros_like(mask)
    if not len(x):
        return nothing
    pixels = np.column_stack([x, y]) * np.float32(2)
    depths = 2 * ndimage.distance_transform_edt(np.pad(coarse, 1))[y + 1, x + 1] - 0.5
    elbow = _way_out(mask, _LEAST_ARM_WIDTH * depths.max())
    if elbow is None:
        elbow = _far_end(pixels, depths)
    if elbow is None:
        return nothing

    # An arm or a sleeve may be thicker than the palm, so the palm is sought near the other end.
    tip = pixels[_distances(pixels, elbow).argmax()]
    palm = (depths * (_distances(pixels, tip) < _PALM_FROM_TIP * depths.max())).argmax()
    offsets, radius = pixels - pixels[palm], depths[palm]
    reach = _distances(pixels, pixels[palm]) / radius
    toward_elbow = offsets @ (elbow - pixels[palm]) > 0.7 * reach * radius * np.linalg.norm(elbow - pixels[palm])
    near_wrist = toward_elbow & (reach > _WRIST_FROM_PALM[0]) & (reach < _WRIST_FROM_PALM[1])
    if not near_wrist.any():
        return nothing
    axis = depths[near_wrist] @ offsets[near_wrist]
    return _past_wrist(mask, pixels[palm], radius, axis / np.linalg.norm(axis))


def _past_wrist(mask: Booleans, palm: Floats, radius: float, axis: Floats) -> Booleans:
    """The wrist is where the arm, followed from the palm along its axis, first comes near its least width."""
    y, x = np.nonzero(mask) - palm[::-1, None]
    along, across = x * axis[0] + y * axis[1], np.abs(x * axis[1] - y * axis[0])
    first, last = (np.array(_WRIST_FROM_PALM) * radius).astype(int)
    in_corridor = (along >= first) & (across < _ARM_CORRIDOR * radius)
    # Past where it meets the border, an arm only seems to narrow.
    leaving = along[in_corridor & _on_border(mask)[mask]]
    last = int(leaving.min(initial=last))
    widths = ndimage.uniform_filter1d(np.bincount(along[in_corridor].astype(int) - first, minlength=1) * 1.0, 3)
    widths = widths[: last - first + 1]
    wrist = first + (widths <= _WRIST_SLACK * widths.min()).argmax()
    forearm = np.zeros_like(mask)
    # The cut widens toward the elbow, which spares a thumb that hangs beside the wrist.
    forearm[mask] = (along > wrist) & (across < _ARM_CORRIDOR * radius + along - wrist)
    return forearm


def _on_border(mask: Booleans) -> Booleans:
    border = mask.copy()
    border[1:-1, 1:-1] = False
    return border


def _way_out(mask: Booleans, least_width: float) -> Floats | None:
    """The middle of the longest stretch of the picture's border that the mask covers."""
    border = _on_border(mask)
    stretches = ndimage.label(border)[0]
    y, x = np.nonzero(border)
    lengths = np.bincount(stretches[y, x], minlength=1)
    if lengths.max() < least_width:
        return None
    return np.column_stack([x, y])[stretches[y, x] == lengths.argmax()].mean(axis=0)


def _far_end(pixels: Floats, depths: Floats) -> Floats | None:
    """The end of an arm that stops inside the picture: too thick for fingers, and too far from the palm."""
    thick = pixels[depths > _ARM_RADIUS * depths.max()]
    reach = _distances(thick, pixels[depths.argmax()])
    return thick[reach.argmax()] if reach.max() > _HAND_REACH * depths.max() else None


def _distances(points: Floats, origin: Floats) -> Floats:
    return np.hypot(points[:, 0] - origin[0], points[:, 1] - origin[1])
