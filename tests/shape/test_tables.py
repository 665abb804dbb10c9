"""Tables and records that hold outlines."""

import csv

import numpy as np
import pandas as pd
import pytest
import shapely

from diskel import read_shape, read_shapes
from diskel.errors import InputError, InputWarning

ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
RING = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
UNIT = shapely.Polygon(RING).area
APART = [RING * size + 100 * size for size in (10, 20, 30)]
NESTED = [RING * size for size in (10, 10.5, 11)]


def sizes(source, **options):
    return [round((shape.polygon.area / UNIT) ** 0.5, 2) for shape in read_shapes(source, **options)]


def long_table(rings, **columns):
    rows = [
        {name: make(outline, point) for name, make in columns.items()} | {"x": x, "y": y}
        for outline, ring in enumerate(rings)
        for point, (x, y) in enumerate(ring.tolist())
    ]
    return pd.DataFrame(rows)


def outline(outline, point):
    return outline


def point(outline, point):
    return point


@pytest.mark.parametrize("rings", [APART, NESTED], ids=["apart", "nested"])
@pytest.mark.parametrize(
    "columns",
    [
        {"id": outline},
        {"Leaf No.": outline},
        {"name": lambda outline, _: "abc"[outline], "id": point},
        {"label": lambda outline, _: ["cat", "dog", "cat"][outline]},
        {"frame": lambda outline, _: outline // 2, "cell": lambda outline, _: outline % 2},
        {"id": lambda outline, _: outline % 2, "image": lambda outline, _: f"{outline // 2}.png"},
        {"vertex": point},
        {"id": point},
        {"k": point},
        {"specimen": lambda outline, point: "" if point else f"s{outline}"},
        {"side": lambda _, point: point // 12, "shape": outline, "z": lambda _, point: point * 0.1},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_outlines_are_told_apart_by_any_columns(saved, rings, columns):
    table, expected = long_table(rings, **columns), [round(np.ptp(ring[:, 0]) / 2, 2) for ring in rings]
    assert sizes(table) == expected
    assert sizes(saved(table.to_csv(), "a.csv")) == expected
    assert sizes(saved(table.to_dict("records"))) == expected
    assert sizes(saved(table.to_json())) == expected


def test_rows_sorted_by_point_and_columns_named_by_the_user():
    table = long_table(APART, shape=outline, point=point).sort_values("point", kind="stable")
    assert sizes(table) == [10, 20, 30]
    table = table.rename(columns={"shape": "bug"})
    assert sizes(table) == sizes(table, by="Bug") == [10, 20, 30]
    assert sizes(long_table(APART[:1], label=lambda _, point: point // 12), by="") == [10]


@pytest.mark.parametrize("rings", [APART, NESTED], ids=["apart", "nested"])
@pytest.mark.parametrize(
    ("gap", "is_closed"), [("\n", False), ("\n\n", True), ("# next\n", False), ("NaN NaN\n", False), ("", True)]
)
def test_outlines_between_blank_lines_or_each_closed(saved, rings, gap, is_closed):
    text = gap.join("".join(f"{x} {y}\n" for x, y in [*ring, *ring[:is_closed]]) for ring in rings)
    assert sizes(saved(text, "a.dat")) == [round(np.ptp(ring[:, 0]) / 2, 2) for ring in rings]


@pytest.mark.parametrize("rings", [APART, NESTED, APART[:2], NESTED * 9], ids=["apart", "nested", "two", "many"])
@pytest.mark.parametrize("numbering", ["p", "id", None])
def test_rows_sorted_by_a_column_of_unknown_name(rings, numbering):
    table = long_table(rings, cell=outline, p=point).sort_values("p", kind="stable").reset_index(drop=True)
    table = table.rename(columns={"p": numbering}) if numbering else table.drop(columns="p")
    with pytest.raises(InputError, match=r'sorted by point.*set by.*"cell"'):
        read_shapes(table)
    assert sizes(table, by="cell") == [round(np.ptp(ring[:, 0]) / 2, 2) for ring in rings]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("turns", [(0, 0, 0), (3, 15, 7), (6, 18, 0)])
def test_outlines_end_to_end_with_nothing_between(saved, turns, count):
    points = np.vstack([np.roll(ring, turn, axis=0) for ring, turn in zip(APART, turns, strict=True)][:count])
    assert (
        sizes(points)
        == sizes(saved(pd.DataFrame(points, columns=[*"xy"]).to_csv(index=False), "a.csv"))
        == [10, 20, 30][:count]
    )


@pytest.mark.parametrize("count", [2, 3])
def test_aligned_outlines_end_to_end_are_refused(count):
    with pytest.raises(InputError, match=r"go round more than once|not in order"):
        read_shapes(np.vstack([RING * 10, RING * (11, 8), RING * (12, 6)][:count]))


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0), (-1, 1), (0, 2), (50, 2), (51, 1), (50, 0)],
        [(1, 1), (1, 2), (0, 2), (0, -1), (1, -1), (1, 0), (30, 0), (30, -1), (31, -1), (31, 2), (30, 2), (30, 1)],
    ],
    ids=["pencil", "dumbbell"],
)
def test_long_sides_do_not_part_one_outline(points):
    assert read_shape(points).polygon.equals(shapely.Polygon(points))


@pytest.mark.parametrize("place", [1, 9, 23])
def test_a_stray_blank_line_or_a_column_of_parts_cuts_nothing(saved, place):
    lines = [f"{x},{y},{'top' if y > 0 else 'belly'}\n" for x, y in RING * 10]
    assert sizes(saved("".join(["x,y,part\n", *lines[:place], "\n", *lines[place:]]), "a.csv")) == [10]


@pytest.mark.parametrize(
    "text",
    [
        'x,y,parts\n10.125,10.250,"1,2"\n20.125,10.250,"1,2"\n20.125,30.250,"1,2"\n',
        "NACA 0012\n10.125 10.25\n20.125 10.25\n20.125 30.25\n",
        "NACA 0012 AIRFOILS\n10.125 10.25\n20.125 10.25\n20.125 30.25\n",
        "12 percent thick\n10.125 10.25\n20.125 10.25\n20.125 30.25\n",
        '"x" "y"\n"1" 10.125 10.25\n"2" 20.125 10.25\n"3" 20.125 30.25\n',
        '"","V1","V2"\n"1",10.125,10.25\n"2",20.125,10.25\n"3",20.125,30.25\n',
        ",0,1\n0,10.125,10.25\n1,20.125,10.25\n2,20.125,30.25\n",
        "0,1\n10.125,10.25\n20.125,10.25\n20.125,30.25\n",
        "POINT_Y,POINT_X,z\n10.25,10.125,0\n10.25,20.125,0\n30.25,20.125,0\n",
        "index,shape-type,vertex-index,axis-0,axis-1\n0,polygon,0,10.25,10.125\n0,polygon,1,10.25,20.125\n"
        "0,polygon,2,30.25,20.125\n",
    ],
)
def test_what_other_tools_write(saved, text):
    assert read_shape(saved(text, "a.csv")).polygon.equals(
        shapely.Polygon([(10.125, 10.25), (20.125, 10.25), (20.125, 30.25)])
    )


@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "header": False}])
def test_a_mask_that_pandas_wrote(saved, options):
    mask = np.pad(np.tri(9, dtype=int), 3)
    np.testing.assert_array_equal(read_shape(saved(pd.DataFrame(mask).to_csv(**options), "a.csv")).mask, mask)
    np.testing.assert_array_equal(read_shape(pd.DataFrame(mask)).mask, mask)


def test_files_joined_end_to_end(saved):
    assert sizes(saved("".join(long_table([ring]).to_csv(index=False) for ring in APART), "a.csv")) == [10, 20, 30]


@pytest.mark.parametrize("header", ["x,y,x.1,y.1\n", "x1,y1,x2,y2\n"])
def test_outlines_side_by_side_are_refused(saved, header):
    with pytest.raises(InputError, match="several pairs"):
        read_shapes(saved(header + "0,0,0,0\n1,0,2,0\n1,1,2,2\n", "a.csv"))


def test_bare_columns_of_points_are_no_picture(saved):
    with pytest.raises(InputError, match=r"shape \(n, 2\)"):
        read_shapes(saved(long_table(APART, id=outline, k=point).round().to_csv(index=False, header=False), "a.csv"))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("order", [["WKT", "name", "fid"], ["fid", "name", "WKT"], ["name", "WKT"]])
def test_a_column_of_wkt(saved, separator, order):
    discs = [
        shapely.Point(50, 50).buffer(10, quad_segs=2000).wkt,
        "",
        "POLYGON ((0 0, 1 1",
        shapely.box(0, 0, 2, 3).wkt,
    ]
    table = pd.DataFrame({"WKT": discs, "name": ["old pond", "b", "c", "hut"], "fid": [1, 2, 3, 4]})[order]
    with pytest.warns(InputWarning, match="line 4: not valid WKT"):
        shapes = read_shapes(saved(table.to_csv(index=False, sep=separator), "a.csv"))
    assert {shape.name: round(shape.polygon.area) for shape in shapes} == {"old pond-0": 314, "hut-3": 6}


@pytest.mark.parametrize("key", ["points", "contour"])
def test_a_record_for_each_outline(saved, key):
    shapes = read_shapes(saved([{"label": "leaf", "x": 1, "y": 2, key: ring.tolist()} for ring in APART]))
    assert [shape.name for shape in shapes] == ["leaf-0", "leaf-1", "leaf-2"]
    assert sizes(saved({name: ring.tolist() for name, ring in zip("abc", APART, strict=True)})) == [10, 20, 30]
    assert sizes(saved([{"x": ring[:, 0].tolist(), "y": ring[:, 1].tolist()} for ring in APART])) == [10, 20, 30]


@pytest.mark.parametrize("row", ['{},"{}"', "{};{}"])
def test_a_table_of_wkt_without_a_header_keeps_its_first_row(saved, row):
    text = "\n".join(row.format(name, shapely.Polygon(ring)) for name, ring in zip("abc", APART, strict=True))
    assert sizes(saved(text, "a.csv")) == [10, 20, 30]


def test_a_long_cell_leaves_the_limit_of_the_csv_module_alone(saved):
    before = csv.field_size_limit()
    disc = shapely.Point(0, 0).buffer(100, quad_segs=2000)
    assert len(disc.wkt) > before
    assert read_shapes(saved(f'id,wkt\n1,"{disc}"\n', "a.csv"))[0].polygon.area == pytest.approx(disc.area)
    assert csv.field_size_limit() == before


def test_the_index_of_a_data_frame_tells_outlines_apart():
    assert sizes(long_table(APART, cell=outline).set_index("cell")) == [10, 20, 30]
    assert sizes(pd.concat([long_table([ring]) for ring in APART])) == [10, 20, 30]


@pytest.mark.parametrize("orient", ["split", "table"])
def test_other_json_of_pandas(saved, orient):
    assert sizes(saved(long_table(APART, cell=outline).to_json(orient=orient))) == [10, 20, 30]


def test_outlines_within_a_larger_document(saved):
    contours = [ring[:, None].tolist() for ring in APART]
    assert sizes(saved({"version": 1, "contours": contours})) == [10, 20, 30]
    objects = [{"label": "car", "polygon": ring.tolist()} for ring in APART]
    assert sizes(saved({"imgHeight": 9, "objects": objects})) == [10, 20, 30]
    assert len(read_shapes([APART[0].tolist(), APART[1][::2].tolist()])) == 2


def test_the_segments_of_gmt(saved):
    text = "".join("> next\n" + "".join(f"{x} {y}\n" for x, y in ring) for ring in APART)
    assert sizes(saved(text, "a.xy")) == [10, 20, 30]


def test_an_ellipse_that_napari_drew_on_a_stack(saved):
    corners = enumerate([(0, 0), (0, 20), (10, 20), (10, 0)])
    rows = "".join(f"0,ellipse,{place},5,{row},{column}\n" for place, (row, column) in corners)
    [shape] = read_shapes(saved(f"index,shape-type,vertex-index,axis-0,axis-1,axis-2\n{rows}", "a.csv"))
    assert (*shape.polygon.bounds, shape.polygon.area) == pytest.approx((0, 0, 20, 10, 50 * np.pi), 1e-3, 1e-9)


def test_bare_measurements_are_no_mask(saved):
    rings = RING * 20 + np.random.default_rng(0).uniform(50, 450, (12, 1, 2))
    text = "".join(" ".join(map(str, ring.ravel())) + "\n" for ring in rings)
    with pytest.raises(InputError, match="not a mask"):
        read_shapes(saved(text, "a.txt"))
