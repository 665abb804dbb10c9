"""What holds for all commands, including any that are added later."""

import csv
import inspect
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import diskel
from diskel.cli import app, main
from diskel.cli.guard import declared_outputs
from diskel.io import storage

SHAPES = Path(__file__).parents[2] / "shapes"

# A path parameter of any other name must be declared as an output.
INPUTS = """landmarks
path paths more first second gallery query queries examples folder prior sequence photo mask database joints
shapes source labels model template picture"""
WITHOUT_ROWS = {"warm-up", "hand build", "puppet train", "puppet show", "puppet demo"}


def commands(group=app, words=()):
    for name in group:
        if not name.startswith("-"):
            function = group[name].default_command
            yield from [(" ".join([*words, name]), function)] if function else commands(group[name], (*words, name))


COMMANDS = dict(commands())
OUTPUTS = [(words, name) for words, function in COMMANDS.items() for name in declared_outputs(function)]


def is_path(hint):
    return hint is Path or any(map(is_path, get_args(hint)))


def required_arguments(words):
    """Names of files that need not exist, since the guard comes before any reading."""
    arguments = words.split()
    for one in inspect.signature(COMMANDS[words]).parameters.values():
        if one.default is one.empty and one.kind is one.POSITIONAL_ONLY:
            arguments.append(f"{one.name}.png")
    return arguments


@pytest.fixture(autouse=True)
def _workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHAPES / "cat/cat-1.png", "cat.png")


@pytest.mark.parametrize("words", COMMANDS)
def test_a_command_declares_its_outputs_and_prints_csv(words):
    function = COMMANDS[words]
    paths = {name for name, one in inspect.signature(function).parameters.items() if is_path(one.annotation)}
    assert paths - declared_outputs(function).keys() <= {*INPUTS.split()}
    if words not in WITHOUT_ROWS:
        outputs = [word for name in declared_outputs(function) for word in (f"--{name}", f"{name}.png")]
        assert app.parse_args([*required_arguments(words), *outputs, "--csv"])[0] is function


@pytest.mark.parametrize(("words", "output"), OUTPUTS)
def test_no_output_replaces_a_file_of_another_kind(words, output, capsys):
    storage.save("saved.png", "other kind", {}, {})
    Path("notes.png").write_text("frame,x,y,size\n0,1,2,3\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for path in before:
        assert main([*required_arguments(words), f"--{output}", path.name]) == 1
        assert "would overwrite" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("words", ["", "prior", *COMMANDS])
def test_there_is_help(words, capsys):
    assert main([*words.split(), "--help"]) == 0
    assert f"diskel {words}" in capsys.readouterr().out


def test_the_list_of_commands_imports_none_of_them():
    program = "import sys, diskel.cli; diskel.cli.main(['--help']); sys.exit('numba' in sys.modules)"
    listing = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "Compare two shapes" in listing


@pytest.mark.parametrize("words", ["match", "find", "skeleton", "prior fit"])
def test_labels_are_refused_where_no_class_is_used(words, capsys):
    with pytest.raises(SystemExit):
        main([*required_arguments(words), "--labels", "labels.csv"])
    assert "--labels" in capsys.readouterr().err


def test_a_drawing_is_replaced_unless_it_is_an_input(capsys):
    assert main(["skeleton", "cat.png", "-o", "a.png"]) == main(["skeleton", "cat.png", "-o", "a.png"]) == 0
    for inputs in (["a.png"], ["."], ["cat.png", "--prior", "a.png"]):
        assert main(["search", "cat.png", *inputs, "-o", "a.png"]) == 1
        assert "would overwrite" in capsys.readouterr().err


def test_reading_options_reach_the_reader(capsys):
    def names(*arguments, status=0):
        assert main([*arguments, "--csv"]) == status
        return [*dict.fromkeys(row["name"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out)))]

    bars = np.zeros((60, 60), "u1")
    bars[5:55, 10:25], bars[5:55, 30:45] = 255, 250
    np.save("bars.npy", bars)
    assert len(names("skeleton", "bars.npy", "--threshold", "100", "--pieces", "split")) == 2
    assert len(names("skeleton", "bars.npy", "--threshold", "100", "--pieces", "join")) == 1
    assert len(names("skeleton", "bars.npy", "--threshold", "252", "--pieces", "split")) == 1
    Path("two.csv").write_text("x,y,tag\n0,0,a\n9,0,a\n0,9,a\n20,0,b\n29,0,b\n20,30,b\n")
    assert len(names("skeleton", "two.csv", "--by", "tag", "--coordinates", "map")) == 2


def test_a_table_of_labels_need_not_list_the_queries(capsys):
    Path("labels.csv").write_text("file,label\ncat.png,tabby\n")
    assert main(["search", "cat.png", str(SHAPES / "cat/cat-2.png"), "--labels", "labels.csv"]) == 0
    assert "tabby" in capsys.readouterr().out


def test_csv_has_numbers_in_full_and_a_column_for_each_coordinate(capsys):
    assert main(["match", "cat.png", str(SHAPES / "cat/cat-2.png"), "--csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    found = diskel.match("cat.png", SHAPES / "cat/cat-2.png")
    assert table["distance"].to_numpy() == pytest.approx(found.distance, rel=1e-12)
    tips = [first.tip for first, _ in found.pairs if first.kind == "protrusion"]
    assert table[["tip_in_first_x", "tip_in_first_y"]].to_numpy() == pytest.approx(np.array(tips), rel=1e-12)


def test_csv_of_nothing_still_has_its_header(capsys):
    Image.new("L", (200, 200)).save("blank.png")
    assert main(["find", "cat.png", "blank.png", "--ground", "dark", "--csv"]) == 0
    assert capsys.readouterr().out == "file,x,y,scale,turn,score\n"


def test_users_text_stays_text_in_csv(capsys):
    labels = {"=1+1": "'=1+1", " @x": "' @x", "-2+3": "'-2+3", "-2": "-2", 'a,"b"\nc': 'a,"b"\nc', "\r\x1b": r"\r\x1b"}
    diskel.Gallery(["cat.png"] * len(labels), [*labels]).save("g.diskel")
    assert main(["search", "g.diskel", "cat.png", "--csv"]) == 0
    assert [row["label"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))] == [*labels.values()]


@pytest.mark.skipif(os.name != "posix", reason="closes a pipe")
def test_a_closed_pipe_loses_no_picture():
    reader, writer = os.pipe()
    os.close(reader)
    program = "import sys, diskel.cli; sys.exit(diskel.cli.main())"
    command = [sys.executable, "-u", "-c", program, "skeleton", "cat.png", "missing.png", "-o", "a.png"]
    subprocess.run(command, stdout=writer, stderr=writer)
    os.close(writer)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
