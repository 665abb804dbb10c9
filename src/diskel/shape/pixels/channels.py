"""What a few planes of one size are: the colours of a picture, a segmenter's classes, or a mask each."""

import numpy as np

from diskel.core.arrays import Array, Booleans
from diskel.errors import InputError
from diskel.io.pictures import frame_of
from diskel.shape.pixels.levels import two_levels

MOST_CHANNELS = 4
SAMPLED_SIDE = 32


def without_copies(planes: Array, ignore_blanks: bool) -> Array:
    """One plane, if these are only its copies in the channels of RGB or of opaque RGBA. Red has two blank channels."""
    if len(planes) == 3 or (len(planes) == 4 and planes[3].min() == planes[3].max() != 0):
        colours = [plane for plane in planes[:3] if plane.any() or not ignore_blanks]
        if colours and all(np.array_equal(colours[0], plane) for plane in colours[1:]):
            return colours[0][None]
    return planes


def are_colours_first(planes: Array) -> bool:
    """Whether three planes are colours, as PyTorch has them: they show the same object, at different levels."""
    if (
        len(planes) != 3
        or (planes.dtype != np.uint8 and planes.dtype.kind != "f")
        or (sample := _sample(planes)).min() < 0
    ):
        return False
    contrasts = np.abs(sample - sample[:, :1, :1])
    peaks = contrasts.max(axis=(1, 2))
    objects = (contrasts > peaks[:, None, None] / 2)[peaks > 0]
    is_same = objects.all(axis=0).sum() > 0.95 * objects.any(axis=0).sum()
    return bool(len(objects) > 1 and is_same and peaks[peaks > 0].min() < 0.9 * peaks.max())


def are_colours_last(planes: Array, may_ask: bool) -> bool:
    """Whether the planes along an array's last axis make a picture. If that is open and we `may_ask`, it is refused."""
    if len(planes) > MOST_CHANNELS or planes.dtype == bool:
        return False
    sample = _sample(planes)
    on_frame = np.median(frame_of(sample[:3].T), axis=0)
    if sample.max() <= 1.25 or sample.min() < 0:  # colours from 0 to 1, or else masks, probabilities or logits
        peaks = planes.max(axis=(1, 2))
        are_sharp = (np.abs(sample - 0.5) > 0.4).mean() > 0.9 and ((peaks > 0.9) | (peaks < 0.1)).all()
        masks = sample > 0.5
        are_masks = are_sharp and on_frame.max() < 0.1 and (masks.sum(axis=0).max() < 2 or _overlap_in_part(masks))
        return len(planes) > 2 and not (are_masks or are_classes(planes))
    if len(planes) != 3:
        is_clear = sample[-1] == 0
        # Masks of 0 and 255 have objects where a picture would be clear.
        has_hidden_objects = is_clear.any() and np.ptp(sample[:-1, is_clear], axis=1).any()
        return not (has_hidden_objects and two_levels(sample[0]) and two_levels(sample[-1]))
    if may_ask and not on_frame.any() and two_levels(sample) and _overlap_in_part(planes > 0):
        raise InputError(
            "its three channels are either masks that overlap, or colours; give masks as booleans, as in array > 0,"
            " and colours as a PIL image, or set threshold to read one shape"
        )
    return True


def _overlap_in_part(masks: Booleans) -> bool:
    """Whether one mask ends within another. Red and green overlap too, but on the whole of a yellow object."""
    members = np.packbits(masks, axis=0)[0]
    neighbours = (members[1:], members[:-1]), (members[:, 1:], members[:, :-1])
    return any(((first != second) & (first & second > 0)).any() for first, second in neighbours)


def are_classes(planes: Array) -> bool:
    """Whether planes share out each pixel, as one-hot and softmax do, or are logits with one for the ground."""
    sample = _sample(planes)
    totals = sample.sum(axis=0)
    if sample.min() >= 0 and (np.allclose(totals, 1, atol=0.02) or np.allclose(totals, 255, atol=2)):
        return True
    if planes.dtype.kind != "f" or (sample.min() >= 0 and len(planes) > 2):
        return False
    if sample.min() >= 0 or sample.max() <= 0:  # Without signs to go by, the ground is what sinks as others rise.
        ground, best = sample[0], sample[1:].max(axis=0)
        return bool(frame_of(ground > best).mean() > 0.5 and (ground + best).std() < 0.6 * (ground - best).std())
    on_frame = np.median(frame_of(np.moveaxis(sample, 0, 2)), axis=0)
    leaders = np.flatnonzero(on_frame > max(0.6 * on_frame.max(), 0.1 * sample.max()))
    return leaders.tolist() in ([0], [len(planes) - 1])


def _sample(planes: Array) -> Array:
    _, height, width = planes.shape
    side = SAMPLED_SIDE * (4 if len(planes) <= MOST_CHANNELS else 1)
    return planes[:, :: height // side + 1, :: width // side + 1].astype(float)
