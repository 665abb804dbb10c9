import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskel.errors import InputError, LimitError
from diskel.io import table as tables
from diskel.io.table import read_table
from diskel.io.text import read_json


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-2\n1200,4.25\n",
        "\ufeffX;Y\r\n1,5;-2\r\n1200;4,25\r\n\r\n",
        "x\ty\r1,5\t-2\r1200\t4,25",
        "x | y\n1.5 | -2\n1200 | 4.25\n",
        "  x     y\n  1.5  -2\n1200   4.25  \n",
        "x y\n1,5 -2\n1200 4,25\n",
        "x, y\n1.5, -2\n1200, 4.25\n",
        '"x","y"\n"1,5","-2"\n"1200","4,25"\n',
        'x,y\n1.5,\u22122\n"1,200",4.25\n',
        "x;y\n1,5;-2\n1.200;4,25\n",
        "x;y\n1,500;-2\n1 200,0;4,250\n",
        "sep=;\nx;y\n1,5;-2\n1200;4,25\n",
        "Outline of a cat, left side\n\nx,y\n1.5,-2\n,\n1200,4.25\n",
        "Outline;;\n;;\n;x;y;\n;1,5;-2;\n;1200;4,25;\n",
        "# x y\n1.5e+00 -2.0e+00\n# a note\n1.2e+03 4.25e+00\n",
        "x (px),y [px]\n1.5,-2\n1200,4.25\n",
        "x,y\npx,(px)\n1.5,-2\n1200,4.25\n",
        "# x,y\n1.5,-2\n1200,4.25\n",
        ",y,x\n0,-2,1.5\n1,4.25,1200\n",
    ],
)
@pytest.mark.parametrize("expected", [(), ("x", "y")])
def test_every_way_of_saving_gives_the_same_numbers(saved, text, expected):
    table = read_table(saved(text), expected)
    assert table.numbers("x").tolist() == [1.5, 1200]
    assert table.numbers("Y").tolist() == [-2, 4.25]


def test_a_table_needs_no_header(saved):
    table = read_table(saved("Outline\n1,2\n3,4\n"))
    assert table.names == ("", "")
    assert table.numbers(1).tolist() == [2, 4]
    assert table.lines == [2, 3]


def test_a_table_of_words_has_its_header_under_the_title(saved):
    table = read_table(saved("My labels\nFile,Label\na.png,big cat\nb.png,dog\n"))
    assert table.text("label") == ["big cat", "dog"]


def test_empty_cells_are_nan_only_if_allowed(saved):
    table = read_table(saved("frame,x,y\n0,,\n1,NA\n2,5,6\n"))
    np.testing.assert_array_equal(table.numbers("x", allow_empty=True), [np.nan, np.nan, 5])
    with pytest.raises(InputError, match="line 2: column x: a number is missing"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("x,y\n", "no rows"),
        ("x,y\n\n1,2\nabc,4\n", "line 4: column x: 'abc' is not a number"),
        ("x,y\n1,2\ninf,4\n", "not a finite number"),
        ("x,y\n#DIV/0!,2\n3,4\n", "line 2: column x: '#DIV/0!' is not a number"),
        ("x,y\n1,5,2,5\n", "line 2: 4 cells under a header of 2"),
        ("x\ty\n1,234\t5\n", "decimal or a thousands mark"),
        ("a,b\n1,2\n", "no column is named x; the header has a, b"),
        ("x,X\n1,2\n", "several columns are named x"),
    ],
)
def test_errors_name_the_file_and_the_cause(saved, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read_table(saved(text)).numbers("x")


def test_other_encodings_and_missing_files_get_advice(saved, tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_table(saved("x,y\n1,2\n", "utf-16"))
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 10)
    with pytest.raises(LimitError):
        read_table(saved("1,2\n" * 20))


@given(
    values=st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9)), min_size=1, max_size=9),
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, values, separator, mark):
    values = [(0.5, 0.25), *values]
    path = tmp_path_factory.mktemp("table") / "table.csv"
    with path.open("w", newline="") as file:
        rows = [[repr(value).replace(".", mark) for value in row] for row in values]
        csv.writer(file, delimiter=separator).writerows([["x", "y"], *rows])
    table = read_table(path)
    assert list(zip(table.numbers("x"), table.numbers("y"), strict=True)) == values


def test_json(saved):
    assert read_json(saved('\ufeff{"arm": {"mean": "[[["}}\r\n')) == {"arm": {"mean": "[[["}}
    with pytest.raises(InputError, match=r"not valid JSON.*line 2"):
        read_json(saved('{"a":\n}'))
    with pytest.raises(LimitError, match="nested deeper"):
        read_json(saved("[" * 100_000))
