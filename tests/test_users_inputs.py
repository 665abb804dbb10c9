"""Series of shapes, paths and labels, in the forms that users hold them in."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.compose import ColumnTransformer

import diskel
from diskel import plot
from diskel.errors import InputError

pd = pytest.importorskip("pandas")

FILES = sorted((Path(__file__).parents[1] / "shapes" / "cat").iterdir())[:3]
NAMES = [path.stem for path in FILES]
WEDGE = [(0, 0), (90, 10), (20, 40)]

each_form = pytest.mark.parametrize(
    "form",
    [
        iter,
        np.array,
        lambda items: np.array(items, object)[:, None],
        lambda items: pd.Series(items, [7, 5, 3]),
        lambda items: pd.Series(items, dtype="category"),
        lambda items: pd.DataFrame({"column": items}),
    ],
    ids=["generator", "array", "column", "series", "categories", "frame"],
)


@each_form
def test_any_series_does_for_a_list(form):
    paths, gallery = [*map(str, FILES)], diskel.Gallery()
    gallery.add(form(paths), form([*"abc"]))
    assert (gallery.names, gallery.labels) == (NAMES, [*"abc"])
    assert diskel.ShapeClassifier().fit(form(paths), form([4, 5, 6])).predict(form(paths)).tolist() == [4, 5, 6]
    assert diskel.read_files(form(paths)).paths == FILES
    assert [shape.name for shape in diskel.read_shapes(form(paths))] == NAMES
    assert diskel.retrieval.retrieval_scores(abs(np.c_[[0, 1, 5]] - [0, 1, 5]), form([*"aab"])).nearest == 100


def test_a_column_transformer_may_pass_a_frame():
    table = pd.DataFrame({"file": FILES, "weight": [1, 2, 3]})
    vectors = ColumnTransformer([("shape", diskel.ShapeEmbedding(), ["file"])]).fit_transform(table)
    assert (vectors == diskel.ShapeEmbedding().transform(FILES)).all()
    with pytest.raises(InputError, match="the one column"):
        diskel.Gallery(table)


@pytest.mark.parametrize("form", [str, Path])
def test_one_path_is_not_taken_for_its_letters(form, monkeypatch):
    monkeypatch.chdir(FILES[0].parent)
    assert diskel.read_files(form(FILES[0].name)).paths == [Path(FILES[0].name)]
    with pytest.raises(InputError, match="a list of shapes is wanted"):
        plot.draw_sheet(form(FILES[0].name), Figure().add_subplot())


def test_points_in_a_frame_go_by_the_names_of_its_columns():
    table, expected = pd.DataFrame(WEDGE, columns=["X", "Y"]), diskel.read_shape(WEDGE)
    for points in (table, table[["Y", "X"]], table.astype(object), iter(WEDGE), np.array(WEDGE, object)):
        assert diskel.read_shape(points) == expected
    assert diskel.read_shape(table.assign(frame=0, id=1)) == expected


@pytest.mark.parametrize("labels", [{"a": 1, "b": 2}, {"a", "b"}, b"ab", np.array(3)])
def test_labels_that_are_no_series_are_refused(labels):
    with pytest.raises(InputError, match="in order"):
        diskel.Gallery([WEDGE, WEDGE], labels)


def test_numbers_of_numpy_and_numbers_for_names(tmp_path):
    gallery = diskel.Gallery([diskel.read_shape(WEDGE, name=3)])
    gallery.add(WEDGE, np.array(["wedge"]))
    gallery.save(tmp_path / "gallery.diskel")
    assert [(hit.name, hit.label) for hit in gallery.search(WEDGE, np.uint8(200))] == [("3", None), ("", "wedge")]


def test_captions_go_by_place():
    ax = plot.draw_sheet(FILES, Figure().add_subplot(), show="shape", captions=pd.Series([*"abc"], [2, 1, 0]))
    assert [text.get_text() for text in ax.texts] == [*"abc"]


def test_the_first_shape_of_a_list_loses_no_point():
    [skeleton] = diskel.skeletonize_all([iter(WEDGE)])
    assert skeleton.shape == diskel.read_shape(WEDGE)


def test_a_parsed_labelme_document_keeps_the_size_of_its_image():
    document = {"shapes": [{"label": "wedge", "points": WEDGE}], "imageHeight": 200, "imageWidth": 300}
    assert diskel.read_shape(document).mask.shape == (200, 300)
