"""Arrays and pictures as segmenters, and the steps after them, leave them."""

import io

import numpy as np
import pytest
import shapely
import tifffile
from matplotlib.figure import Figure
from PIL import Image, ImageOps
from scipy import ndimage, special
from skimage import draw, measure, transform

from diskel import read_shape, read_shapes
from diskel.errors import InputError, InputWarning
from diskel.samples import figure
from diskel.shape.batches import list_shapes

CAT = np.pad(figure("cat", size=128).shape.mask, 10)
DEPTH = ndimage.distance_transform_edt(CAT) - ndimage.distance_transform_edt(~CAT)
LABELS = np.zeros((60, 80), np.uint8)
LABELS[10:40, 10:30], LABELS[5:20, 55:75], LABELS[45:55, 55:75] = 1, 2, 3
MASKS = [label == LABELS for label in (1, 2, 3)]
CLASSES = np.stack([LABELS == 0, *MASKS])
NOISE = np.random.default_rng(0).normal(size=(4, *CAT.shape))
Y, X = np.mgrid[:200, :200]


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def assert_masks(source, masks, **options):
    np.testing.assert_array_equal([shape.mask for shape in read_shapes(source, **options)], masks)


def encoded(pixels, kind="PNG", **options):
    file = io.BytesIO()
    if kind == "TIFF":
        tifffile.imwrite(file, pixels, **options)
    else:
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


def each(**forms):
    return pytest.mark.parametrize("form", forms.values(), ids=forms)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 30, 100])
@each(
    booleans=lambda masks: masks,
    ones=lambda masks: masks.astype("u1"),
    floats=lambda masks: masks.astype("f4"),
    whites=lambda masks: masks * np.uint8(255),
    probabilities=lambda masks: np.where(masks, 0.97, 0.013),
    logits=lambda masks: np.where(masks, 7.5, -11.5),
    tiff=lambda masks: encoded(masks.astype("u2"), "TIFF", photometric="minisblack"),
)
def test_a_mask_for_each_object_along_either_axis(form, count, axis):
    masks = [np.roll(MASKS[place % 3], place // 3 % 4, axis=1) for place in range(count)]
    assert_masks(form(np.stack(masks, axis)), masks)


@pytest.mark.parametrize("step", [0, 1])
def test_more_frames_than_columns(step):
    frames = [np.roll(MASKS[0].T, step * (place // 4), axis=0) for place in range(90)]
    assert_masks(np.array(frames), frames)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("count", [2, 3, 4])
@each(
    booleans=lambda logits: logits == logits.max(axis=0),
    ones=lambda logits: (logits == logits.max(axis=0)).astype("u1"),
    softmax=lambda logits: special.softmax(logits, axis=0).astype("f4"),
    log_softmax=lambda logits: special.log_softmax(logits, axis=0),
    logits=lambda logits: logits,
    negative_logits=lambda logits: logits - 12,
    raised_logits=lambda logits: logits + 2.5 * (np.arange(len(logits)) < 2)[:, None, None],
)
def test_a_channel_for_each_class(form, count, axis):
    classes = np.stack([~np.any(MASKS[: count - 1], axis=0), *MASKS[: count - 1]])
    logits = np.where(classes, 4, -2) + 0.3 * NOISE[:count, :60, :80]
    assert_masks(np.moveaxis(form(logits), 0, axis)[None], MASKS[: count - 1])


def test_two_positive_planes_are_classes_only_if_one_gives_way_to_the_other():
    frames = [CAT, np.roll(CAT, 8, axis=1)]
    assert_masks(~np.stack(frames) * 255.0, frames)
    assert_masks(np.stack([8 - DEPTH.clip(-5, 5), 8 + DEPTH.clip(-5, 5)]), [CAT])


@pytest.mark.parametrize("ground", [0, 255])
@each(
    bytes=lambda planes: planes,
    floats=lambda planes: planes / 255,
    tiff=lambda planes: encoded(planes, "TIFF", photometric="rgb", planarconfig="separate"),
)
def test_colours_along_the_first_axis_are_one_picture(form, ground):
    assert_masks(form(np.where(CAT, np.reshape([200, 30, 60], (3, 1, 1)), ground).astype("u1")), [CAT])


def test_masks_stacked_last_are_never_a_series_of_rows():
    assert len(list_shapes(np.stack(MASKS * 2))) == 6
    for stack in (np.dstack(MASKS * 2), np.dstack(MASKS[:2])):
        with pytest.raises(InputError, match="read_shapes"):
            list_shapes(stack)


def test_the_ground_may_be_the_last_class():
    assert_masks(np.roll(CLASSES, -1, axis=0), MASKS)


def test_outlines_in_a_stack_are_not_channels():
    ring = shapely.get_coordinates(shapely.Point(0, 0).buffer(1))
    shapes = read_shapes(ring * np.arange(1, 71)[:, None, None])
    assert [shape.polygon.area for shape in shapes] == pytest.approx(np.pi * np.arange(1, 71) ** 2, rel=0.01)


@each(
    logits=lambda: np.clip(DEPTH, -25, 6),
    whole_logits=lambda: np.rint(np.clip(DEPTH, -25, 6)),
    noisy_logits=lambda: np.clip(3 * DEPTH, -6, 20) + 0.5 * NOISE[0],
    distances=lambda: -DEPTH,
    unsure=lambda: special.expit(np.minimum(DEPTH, 1.001)),
    lopsided=lambda: special.expit(np.where(CAT, 3 * DEPTH, DEPTH / 2)).astype("f2"),
    overshoot=lambda: ndimage.shift(CAT.astype(float), 0.05, order=3),
    saved_as_bytes=lambda: (255 * special.expit(DEPTH / 1.5)).astype("u1"),
    signs=lambda: np.where(CAT, 1, -1),
    thresholded_rgba=lambda: np.dstack([CAT, CAT, CAT, np.ones_like(CAT)]),
    thresholded_yellow=lambda: np.dstack([CAT, CAT, np.zeros_like(CAT)]),
    jpeg_of_ones=lambda: encoded(CAT.astype("u1"), "JPEG", quality=100),
)
def test_scores_are_cut_where_the_segmenter_means(form):
    assert overlap(read_shape(form()).mask, CAT) > 0.97


@each(
    zeros=lambda: np.zeros(CAT.shape),
    faint=lambda: 0.03 * special.expit(DEPTH),
    unsure=lambda: 0.45 * special.expit(DEPTH),
    logits=lambda: np.clip(DEPTH, -9, 3) - 5.5,
    noise=lambda: special.expit(NOISE[0] - 7),
    softmax=lambda: special.softmax([np.zeros(CAT.shape), np.clip(DEPTH, -9, 3) - 5], axis=0),
    classes=lambda: special.softmax([np.full(CAT.shape, 9), *NOISE], axis=0),
)
def test_a_prediction_of_nothing(form):
    with pytest.raises(InputError, match="there is no shape"):
        read_shapes(form())


def test_a_threshold_is_on_the_pictures_own_scale():
    faint = 0.03 * special.expit(DEPTH)
    assert_masks(faint, [CAT], threshold=0.015)
    assert_masks(encoded(np.rint(30_000 - 100 * DEPTH).astype("u2")), [DEPTH > 1.5], threshold=29_850)
    assert_masks(LABELS, MASKS[1:], threshold=1, pieces="split")
    with pytest.raises(InputError, match=r"threshold of 128 is not between .* and 0\.03"):
        read_shape(faint, threshold=128)


PLATE = np.hypot(X - X.clip(20, 179), Y - Y.clip(20, 179)) <= 20
ELL = (X < 80) | (Y >= 120)
AITCH = (np.abs(X - 100) > 60) | (np.abs(Y - 100) < 20)


@pytest.mark.parametrize("mask", [PLATE, ELL, AITCH, CAT[ndimage.find_objects(CAT * 1)[0]]])
def test_a_mask_cropped_to_its_box_is_never_inverted(mask):
    for kind in ("u1", "i8"):
        assert_masks(mask.astype(kind), [mask])
    image = Image.fromarray(mask.astype("u1"))
    image.putpalette([0, 0, 0, 128, 0, 0])
    assert_masks(image, [mask])
    if mask is ELL or mask is AITCH:
        for white in (255, 1.0):
            with pytest.raises(InputError, match="set ground"):
                read_shape(mask * white)
            assert_masks(mask * white, [mask], ground="dark")
    else:
        assert_masks(mask * 1.0, [mask])
        assert_masks(mask * 255, [mask])
        assert_masks(~mask * 255, [mask])
        assert_masks(np.where(mask[..., None], (200, 30, 30), (250, 250, 240)).astype("u1"), [mask])


def test_a_dark_shape_cropped_to_its_box_and_read_as_floats():
    tight = CAT[ndimage.find_objects(CAT * 1)[0]]
    assert_masks(~tight * 1.0, [tight])
    with pytest.raises(InputError, match="set ground"):  # a white cup in its box, or a black post on white
        read_shape(((np.abs(X - 100) > 60) | (Y > 150)) * 1.0)


def test_the_fringe_that_a_dark_bar_leaves_is_no_shape():
    with pytest.raises(InputError, match="set ground"):
        read_shape(((X < 3) & (Y < 120)) * 255)
    assert_masks(((X < 30) & (Y < 120)) * 255, [(X < 30) & (Y < 120)])


def test_a_dark_shape_that_a_corner_cuts_in_two_is_not_inverted():
    legs = (np.hypot(X - 199, Y - 199) < 50) | (np.hypot(X - 90, Y - 199) < 30)
    assert_masks(~legs * 255, [read_shape(legs).mask], ground="light")
    with pytest.raises(InputError, match="set ground"):
        read_shape(~legs * 255)


def test_a_dark_shape_that_fills_its_corners_is_not_taken_for_the_ground():
    notched = (np.hypot(np.abs(X - 100) - 100, Y - 100) < 30) | (np.hypot(X - 100, Y) < 30)
    with pytest.raises(InputError, match="set ground"):
        read_shapes(notched * 255)


def test_a_dark_shape_that_leaves_two_corners_is_in_doubt():
    with pytest.raises(InputError, match="set ground"):
        read_shape(((np.abs(X - 100) > 60) & (Y > 120)) * 255)


def test_a_dark_shape_that_the_frame_cuts():
    assert_masks(~CAT[:80] * 255, [CAT[:80]])
    assert_masks(~CAT * 1, [CAT])
    assert read_shape(np.ones((9, 9), int)).mask.all()


@pytest.mark.parametrize("value", [1, 3, 7, 100, 255, 1000])
@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("scale", [0.7, 2, 4.5])
def test_a_mask_resized_with_blending(value, order, scale):
    blended = transform.rescale(CAT * float(value), scale, order=order)
    shape = read_shape(np.rint(blended).astype("u1" if value < 256 else "u2"))
    assert overlap(shape.mask, blended > value / 2) > 0.97


def test_bytes_of_zero_and_one_that_scikit_image_resized():
    assert (
        overlap(read_shape(transform.rescale(CAT.astype("u1"), 2)).mask, transform.rescale(CAT * 1.0, 2) > 0.5) > 0.97
    )


def test_labels_resized_to_floats_are_refused():
    with pytest.raises(InputError, match="nearest neighbour"):
        read_shapes(transform.rescale(LABELS, 2, preserve_range=True))


@pytest.mark.parametrize("block", [2, 4, 8])
def test_a_soft_mask_enlarged_in_blocks(block):
    soft = np.asarray(Image.fromarray(CAT * np.uint8(255)).reduce(3)).repeat(block, 0).repeat(block, 1)
    assert overlap(read_shape(soft).mask, soft > 127) > 0.97


@pytest.mark.parametrize("step", [1, 80])
def test_labels_resized_with_blending_are_refused(step):
    with pytest.raises(InputError, match="nearest neighbour"):
        read_shapes(Image.fromarray(LABELS * np.uint8(step)).resize((200, 150), Image.Resampling.BILINEAR))


def plotted(mask, axes, transparent=False, **options):
    file, ax = io.BytesIO(), Figure(figsize=(4, 3)).add_subplot()
    shown = ax.imshow(mask, **options)
    if axes:
        ax.set_title("prediction")
        ax.figure.colorbar(shown)
    else:
        ax.axis("off")
    ax.figure.savefig(file, transparent=transparent)
    return file.getvalue()


@pytest.mark.parametrize(
    ("form", "ground"),
    [
        (lambda: np.pad(CAT * 255, 12, constant_values=255), "dark"),
        (lambda: np.pad(CAT * 1, 12, constant_values=1), "dark"),
        (lambda: np.pad(CAT * 255, ((0, 0), (30, 30)), constant_values=255), "dark"),
        (lambda: np.pad(CAT * 255, 12, constant_values=128), "dark"),
        (lambda: np.pad(~CAT * 255, 1), "light"),
        (lambda: np.pad(np.pad(~CAT * 255, 2), 9, constant_values=255), "light"),
        (lambda: encoded(np.pad(~CAT * np.uint8(255), 4), "JPEG"), "light"),
        (lambda: plotted(CAT, axes=False, cmap="gray"), "dark"),
        (lambda: plotted(CAT, axes=False), "dark"),
        (lambda: plotted(CAT, axes=False, transparent=True), "dark"),
        (lambda: plotted(CAT, axes=True), "dark"),
        (lambda: plotted(CAT, axes=True, cmap="gray_r"), "light"),
    ],
)
def test_a_margin_is_never_the_shape(form, ground):
    def fullness(polygon):
        return polygon.area / polygon.envelope.area

    with pytest.raises(InputError, match=r"margin or border.*set ground"):
        read_shapes(form())
    assert fullness(read_shape(form(), ground=ground).polygon) == pytest.approx(fullness(read_shape(CAT).polygon), 0.05)


def test_a_plate_with_holes_is_no_margin():
    plate = np.pad(np.hypot(X - 100, Y - 100) > 40, 20)
    assert_masks(plate * 255, [plate])
    assert_masks(~plate * 255, [plate], ground="light")
    stencil = np.pad(~CAT, 9)
    assert overlap(read_shape(stencil).mask, stencil) > 0.99


def test_flat_colours_on_a_clear_ground_are_one_drawing_or_labels_that_touch():
    is_top = np.indices(CAT.shape)[0] < 70
    picture = (np.where(is_top[..., None], (200, 0, 0, 255), (0, 0, 200, 255)) * CAT[..., None]).astype("u1")
    np.testing.assert_array_equal(read_shape(picture).mask, CAT)
    with pytest.raises(InputError, match=r'labels that touch.*"split" or "join"'):
        read_shapes(picture)
    assert_masks(picture, [CAT], pieces="join")
    parts = [shape.mask for shape in read_shapes(picture, pieces="split")]
    np.testing.assert_array_equal(np.sum(parts, axis=0), CAT)
    assert all(len(np.unique(is_top[part])) == 1 for part in parts)


def test_a_drawing_with_blended_colours_on_a_clear_ground_is_one_shape():
    red = ndimage.gaussian_filter(200.0 * (np.indices(CAT.shape)[0] < 70), 0.7)
    assert_masks((np.dstack([red, 0 * red, 200 - red, 0 * red + 255]) * CAT[..., None]).astype("u1"), [CAT])


def test_three_masks_of_bytes_that_overlap_are_not_taken_for_colours():
    masks = [np.roll(CAT, 4 * place, axis=1) for place in range(3)]
    stack = np.dstack(masks) * np.uint8(255)
    with pytest.raises(InputError, match=r"masks that overlap.*array > 0"):
        read_shapes(stack)
    assert_masks(stack > 0, masks)
    assert len(read_shapes(stack, threshold=0)) == 1
    assert_masks(np.array([(0, 0, 0), (255, 0, 0), (255, 255, 0), (255, 255, 255)], "u1")[LABELS], MASKS)


def fibres(width):
    labels = np.zeros((320, 200), "i4")
    for label in range(1, 21):
        for row in range(12 * label, 12 * label + width):
            labels[draw.line(row, 20, row + 50, 120)] = label
    return labels


@each(
    hairs=lambda: fibres(1),
    fibres=lambda: fibres(3),
    bundles=lambda: fibres(12),
    sparse_ids=lambda: fibres(2) * 12,
    dots=lambda: np.where(np.hypot(Y % 20 - 10, X % 20 - 10) <= 2, Y // 20 * 10 + X // 20 + 1, 0),
    pixels=lambda: np.where((Y % 40 == 9) & (X % 40 == 9), Y // 40 * 5 + X // 40 + 1, 0),
    packed=lambda: np.pad((Y // 3 * 10 + X // 3 + 1)[:30, :30], 4),
    cells=lambda: measure.label(ndimage.grey_dilation(np.random.default_rng(0).integers(9999, size=(99, 99)), 9)),
    rings=lambda: np.digitize(-np.hypot(X - 99, Y - 99), [-80, -50, -20]),
    tiny_beside_large=lambda: (np.hypot(X - 80, Y - 80) < 70) + 2 * (np.hypot(X - 180, Y - 180) < 1.1),
)
def test_thin_and_small_labels(form):
    labels = form()
    assert_masks(labels, [labels == label for label in np.unique(labels[labels > 0])])


def indexed(**options):
    image = Image.fromarray(LABELS)
    image.putpalette([0, 0, 0, 200, 0, 0, 0, 200, 0, 0, 0, 200])
    return encoded(image, **options)


@each(
    clear_palette=lambda: indexed(transparency=0),
    clear_gif=lambda: indexed(kind="GIF", transparency=0),
    clear_rgba=lambda: Image.open(io.BytesIO(indexed(transparency=0))).convert("RGBA"),
    clear_grey=lambda: encoded(LABELS, transparency=0),
    red_ids=lambda: encoded(np.dstack([LABELS, 0 * LABELS, 0 * LABELS])),
    blue_ids=lambda: np.dstack([0 * LABELS, 0 * LABELS, LABELS, 0 * LABELS + 255]),
    class_and_id=lambda: np.dstack([(LABELS > 0) * np.uint8(7), LABELS, 0 * LABELS]),
    divided=lambda: LABELS.astype("f4") / 255,
    ignored=lambda: np.where(np.eye(60, 80, 78), -100, LABELS.astype(int)),
    from_zero_on_minus_one=lambda: LABELS.astype(int) - 1,
    from_zero_on_255=lambda: LABELS - np.uint8(1),
    float_colours=lambda: np.array([(0.0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 1)])[LABELS],
    tiff_64=lambda: encoded(LABELS.astype("i8"), "TIFF"),
    tiff_floats=lambda: encoded(LABELS.astype("f4"), "TIFF", byteorder=">", compression="zlib"),
    tiff_halves=lambda: encoded(LABELS.astype("f2"), "TIFF", bigtiff=True, tile=(16, 16), compression="zstd"),
    ome=lambda: encoded(LABELS.astype("u4"), "TIFF", ome=True),
)
def test_forms_of_a_label_image(form):
    assert_masks(form(), MASKS)


@pytest.mark.parametrize("void", [-1, 255])
@pytest.mark.parametrize("widths", [40, 200, ((0, 90), (0, 90)), ((90, 0), (90, 0)), ((0, 0), (99, 99))])
@pytest.mark.parametrize("count", [1, 3])
def test_wide_padding_that_is_to_be_ignored(void, widths, count):
    labels = np.pad(np.where(count >= LABELS, LABELS, 0).astype(int), widths, constant_values=void)
    assert_masks(labels, [np.pad(mask, widths) for mask in MASKS[:count]])


def test_small_ids_that_touch_on_a_clear_ground():
    ids = np.pad(X[:40, :60] // 20 + 1, 9).astype("u1")
    assert_masks(np.dstack([ids, ids, ids, (ids > 0) * np.uint8(255)]), [ids == label for label in (1, 2, 3)])


CELLS = np.hypot(Y % 40 - 20, X % 40 - 20) < 10


@pytest.mark.parametrize(
    "form", [lambda mask: mask, lambda mask: ~mask * 255, lambda mask: mask + 0.2 * mask * X / 200]
)
def test_many_objects_are_each_a_shape(form):
    assert [shape.mask.sum() for shape in read_shapes(form(CELLS))] == [305] * 25
    assert read_shape(form(CELLS), pieces="join").mask[CELLS].all()
    with pytest.raises(InputError, match=r'several separate objects.*pieces to "join"'):
        read_shape(form(CELLS))


def test_a_few_objects_far_apart_and_a_body_in_slices():
    with pytest.warns(InputWarning, match='4 pieces.*"split"'):
        assert [shape.polygon for shape in read_shapes(CELLS[:40, :160])] == [read_shape(CELLS[:40, :160]).polygon]
    assert len(read_shapes(CELLS[:40])) == 5
    with pytest.raises(InputError, match="several separate objects"):
        read_shape(CELLS[:40])
    sliced = CAT & (np.arange(CAT.shape[1]) % 35 > 1)
    assert len(read_shapes(sliced)) == 1
    assert len(read_shapes(sliced, pieces="split")) >= 4


def test_each_object_keeps_its_holes_and_a_class_gives_its_objects():
    rings = CELLS & (np.hypot(Y % 40 - 20, X % 40 - 20) > 4)
    assert [len(shape.polygon.interiors) for shape in read_shapes(rings * (1 + (Y > 120)))] == [1] * 25


RADIUS = np.hypot((X - 100) / 85, (Y - 100) / 60)
SHADED = np.where(RADIUS < 1, 250 - 180 * RADIUS**2, 8 + X / 8 + np.random.default_rng(0).normal(0, 2, X.shape))


@each(
    bytes=lambda: SHADED.astype("u1"),
    deep=lambda: (SHADED * 16).astype("u2"),
    divided=lambda: SHADED.astype("u1") / 255,
    colour=lambda: (SHADED[..., None] * (1, 0.8, 0.5)).astype("u1"),
    jpeg=lambda: encoded(ImageOps.colorize(Image.fromarray(SHADED.astype("u1")), "black", "orange"), "JPEG"),
    blurred=lambda: ndimage.gaussian_filter(SHADED, 1).astype("u1"),
    clean=lambda: np.where(RADIUS < 1, 40 + X, 0).astype("u1"),
    dim_half=lambda: np.where((RADIUS < 1) & (X < 70), SHADED / 9 + 55, SHADED).astype("u1"),
)
def test_a_shaded_object_on_a_dark_ground_is_whole(form):
    assert overlap(read_shape(form()).mask, RADIUS < 1) > 0.97


@pytest.mark.parametrize("count", [12, 40, 300])
@pytest.mark.parametrize("order", ["shuffled", "by x", "by row"])
def test_points_in_no_order(count, order):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + 0.1
    ring = np.c_[np.cos(angles), np.sin(angles)] * 50
    orders = {"shuffled": np.random.default_rng(0).permutation(count), "by x": ring[:, 0].argsort()}
    with pytest.raises(InputError, match="order"):
        read_shape(ring[orders.get(order, ring[:, 1].argsort())])


@pytest.mark.parametrize("points", [NOISE[0, :30, :3], NOISE[0, :30, :4], [[0, 10, 10, 0], [0, 0, 10, 10]]])
def test_a_table_of_other_numbers_is_no_picture(points):
    with pytest.raises(InputError, match=r"shape \(n, 2\)"):
        read_shapes(points)


def test_a_threshold_applies_to_each_class_to_opacity_and_to_a_palette():
    assert_masks(np.where(CLASSES, 0.4, 0.2), MASKS, threshold=0.3)
    assert_masks(np.dstack([0 * CAT, 90 * CAT + 100 * (DEPTH > 3)]).astype("u1"), [CAT], threshold=50)
    assert_masks(indexed(), [LABELS == 2], threshold=100)


def test_a_ground_that_is_named_splits_colours_by_brightness():
    speckled = np.where(CAT, 200, 40)[..., None] + 8 * np.moveaxis(NOISE[:3], 0, 2)
    assert overlap(read_shape(speckled.clip(0, 255).astype("u1"), ground="dark").mask, CAT) > 0.99


def test_a_dark_patch_on_a_white_shape_does_not_make_the_white_a_void():
    shapes = read_shapes(np.where(DEPTH > 14, 60, 255 * CAT).astype("u1"))
    np.testing.assert_array_equal(np.any([shape.mask for shape in shapes], axis=0), CAT)


def test_dim_parts_among_probabilities_are_in_doubt():
    with pytest.raises(InputError, match=r"dim parts.*set threshold"):
        read_shape(SHADED / 256)


@pytest.mark.parametrize(("side", "clump"), [(60, 0), (200, 120)], ids=["alike", "beside a clump"])
def test_objects_that_are_packed_close_are_each_a_shape(side, clump):
    mask = np.pad((((X % 20 > 1) & (Y % 20 > 1)) | (np.maximum(X, Y) < clump))[:side, :side], 3)
    assert len(read_shapes(mask)) == ndimage.label(mask)[1]
