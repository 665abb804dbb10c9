import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
import shapely
from matplotlib import pyplot
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex
from PIL import Image

from diskel import Gallery, match, plot, read_shape, skeletonize
from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import detached_axes
from diskel.samples import figure

PERSON = figure("person")
DISC = shapely.Point(0, 0).buffer(9)
NOT_A_FORMULA = r"$\frac{ 5_^$"


@pytest.fixture
def ax():
    return detached_axes((5, 5))


def rendered(ax):
    """A function that gives the colour on the page at a point of the axes."""
    content = io.BytesIO()
    ax.figure.savefig(content, format="png")
    image = Image.open(content).convert("RGB")

    def colour_at(point):
        x, y = ax.transData.transform(point)
        return to_hex(np.divide(image.getpixel((int(x), int(image.height - y))), 255))

    return colour_at


def test_a_shape_lies_in_its_own_pixels_with_y_down_and_its_holes_open(ax):
    plot.draw_shape(shapely.box(10, 20, 110, 80) - shapely.box(20, 30, 50, 50), ax, facecolor="#123456")
    colour_at = rendered(ax)
    assert [colour_at(point) for point in [(90, 70), (35, 40), (8, 70)]] == ["#123456", "#ffffff", "#ffffff"]
    assert ax.transData.transform((0, 20))[1] > ax.transData.transform((0, 80))[1]


def test_a_shape_over_its_image_keeps_the_image_upright(ax):
    ax.imshow(PERSON.shape.mask)
    assert plot.draw_skeleton(PERSON, ax).yaxis_inverted()


def test_a_skeleton_shows_where_its_branches_are(ax):
    skeleton = skeletonize(PERSON)
    colour_at = rendered(plot.draw_skeleton(skeleton, ax))
    assert {colour_at(limb.path[len(limb.path) // 2]) for limb in skeleton.protrusions} == {colours.PROTRUSION}
    assert colour_at(skeleton.centers[0]) == colours.INK


def test_the_level_curves_of_a_disc_are_circles(ax):
    curves = plot.draw_skeleton(DISC, ax, levels=3).collections[0].get_segments()
    assert len(curves) == 3
    assert all(np.ptp(np.hypot(*curve.T)) < 0.1 for curve in curves)


def test_sections_are_quadrangles_or_triangles(ax):
    skeleton = skeletonize(figure("horse"))
    (polygons,) = (part for part in plot.draw_sections(skeleton, ax).collections if isinstance(part, PolyCollection))
    corners = [len(path.vertices) - 1 for path in polygons.get_paths()]
    assert corners == [{"affine": 4, "bookstein": 3}[section.frame] for section in skeleton.sections]
    assert set(corners) == {3, 4}


def test_partners_share_a_colour(ax):
    first, second = figure("person"), figure("person", {"shoulder1": 120}, turn=70)
    found = match(first, second, mirror=False)
    drawn = [part for part in plot.draw_match(found, ax).collections if hasattr(part, "get_segments")]

    def colours_by_limb(sample, skeleton, lines):
        tips = np.array([limb.tip for limb in skeleton.protrusions])
        hues = [*map(to_hex, lines.get_colors())]
        return {limb: hues[np.hypot(*(tips - tip).T).argmin()] for limb, tip in sample.tips.items()}

    left, right = colours_by_limb(first, found.first, drawn[0]), colours_by_limb(second, found.second, drawn[1])
    assert left == right
    assert len(set(left.values())) == 5


def test_dots_of_one_colour_are_one_place(ax):
    horse = figure("horse").shape.polygon
    found = match(horse, shapely.transform(horse, lambda points: points * (-1, 1)))
    left, right = (part for part in plot.draw_correspondence(found, ax).collections if len(part.get_offsets()) > 1)
    assert (left.get_facecolors() == right.get_facecolors()).all()
    assert np.ptp(left.get_offsets() * (-1, 1) - right.get_offsets(), axis=0).max() < 0.05


def test_a_query_stands_before_its_hits(ax):
    gallery = Gallery([figure("cat"), figure("person", {"shoulder1": 120})], ["animal", NOT_A_FORMULA])
    hits = gallery.search(PERSON)
    rendered(plot.draw_hits(PERSON, hits, gallery, ax))
    assert [text.get_text().split(",")[0] for text in ax.texts] == [
        "person\nquery",
        f"person\n{NOT_A_FORMULA}",
        "cat\nanimal",
    ]
    gallery.remove(0)
    assert hits._repr_png_().startswith(b"\x89PNG")
    assert pickle.loads(pickle.dumps(hits)) == hits


@pytest.mark.parametrize("show", ["shape", "skeleton", "sections"])
def test_a_sheet_has_a_cell_for_each_shape_and_names_stay_text(ax, show):
    shapes = [read_shape(DISC, name=NOT_A_FORMULA), PERSON, read_shape(DISC, name="bad\udcffbyte")]
    colour_at = rendered(plot.draw_sheet(shapes, ax, show=show, columns=2))
    assert [text.get_text() for text in ax.texts] == [NOT_A_FORMULA, "person", r"bad\udcffbyte"]
    assert [colour_at(point) == "#ffffff" for point in [(0.1, 0), (0.1, 1.2), (1.1, 1.2)]] == [False, False, True]


def test_a_confusion_matrix_counts_each_pair(ax):
    rendered(plot.draw_confusion(["cat", "cat", "cat", NOT_A_FORMULA], ["cat", "cat", NOT_A_FORMULA, None], ax))
    assert {text.get_position(): text.get_text() for text in ax.texts} == {(0, 0): "2", (1, 0): "1", (2, 1): "1"}
    assert [label.get_text() for label in ax.get_yticklabels()] == ["cat", NOT_A_FORMULA, "None"]


def test_bad_arguments(ax, tmp_path):
    with pytest.raises(InputError, match="one prediction"):
        plot.draw_confusion(["cat"], [], ax)
    with pytest.raises(InputError, match="a sheet holds"):
        plot.draw_sheet([], ax)
    with pytest.raises(InputError, match="must end in a format"):
        plot.save_picture(ax, tmp_path / "picture.docx")


def test_without_axes_there_is_a_new_pyplot_figure():
    ax = plot.draw_shape(DISC)
    assert pyplot.gcf() is ax.figure
    pyplot.close(ax.figure)


def test_results_show_themselves_and_leave_pyplot_and_the_settings_alone():
    program = """
import sys, matplotlib, diskel
def settings():
    return {name: matplotlib.rcParams[name] for name in matplotlib.rcParams if name != "backend"}
before = settings()
cat = diskel.samples.figure("cat")
for result in diskel.skeletonize(cat), diskel.match(cat, cat):
    assert result._repr_png_().startswith(b"\\x89PNG")
assert "<path" in cat.shape._repr_svg_()
assert "matplotlib.pyplot" not in sys.modules and settings() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)
