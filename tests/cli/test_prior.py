import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from diskel import ArticulationPrior, read_shapes
from diskel.cli import main
from diskel.samples import postures

PEOPLE = Path(__file__).parents[2] / "shapes" / "person"


def person(letters):
    return [str(PEOPLE / f"person-{letter}.png") for letter in letters]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs ``diskel prior`` in a folder that holds the prior p.diskel, and gives its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["prior", *arguments]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out, err

    run("fit", *person("ACELMNOP"), "-o", "p.diskel", "--no-mirror", "--theta", "2")
    return run


def test_score_names_the_unlikely_limb(run):
    (usual, kicking), _ = run("score", "p.diskel", *person("MT"), "--json", "-o", "odd.png")
    assert kicking["plausibility"] < 0.05 < usual["plausibility"]
    leg = min(kicking["sections"], key=lambda section: section["chance"])["name"]
    assert leg in run("score", "p.diskel", *person("T"))[0]
    assert len(run("score", "p.diskel", *person("T"), "--explain")[0].splitlines()) == 6
    assert Path("odd.png").read_bytes().startswith(b"\x89PNG")


def test_update_adds_examples_names_and_declarations(run):
    Path("limbs.txt").write_text("section kind\n<leg> free\n")
    run("update", "p.diskel", *person("F"), "--rename", "section1=<leg>", "--declare", "limbs.txt", "-o", "q.diskel")
    shown, _ = run("show", "q.diskel", "--json")
    assert (shown["count"], shown["mirror"], shown["theta"]) == (9, False, 2)
    assert (shown["sections"][0]["section"], shown["sections"][0]["kind"]) == ("<leg>", "free")
    assert ArticulationPrior.load("p.diskel").count == 8
    run("update", "p.diskel", *person("F"))
    assert ArticulationPrior.load("p.diskel").count == 9


def test_show_follows_a_sequence_and_writes_a_report(run):
    run("update", "p.diskel", "--rename", "section1=<b>$x_$")
    shown, _ = run("show", "p.diskel", "--sequence", str(PEOPLE), "--report", "p.html", "-o", "p.png", "--json")
    assert [len(path["frames"]) for path in shown["trajectories"].values()] == [20] * 5
    page = Path("p.html").read_text(encoding="utf-8")
    assert page.count("<img") == 10
    assert "&lt;b&gt;$x_$" in page
    assert "<b>$x" not in page
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_landmarks_go_from_a_table_to_other_shapes(run):
    marks = [f"person-{c}.png,{name},{x},{y}" for c in "ACE" for name, (x, y) in postures()[c].tips.items()]
    Path("marks.csv").write_text("\n".join(["file,name,x,y", *marks]))
    run("update", "p.diskel", *person("ACE"), "--landmarks", "marks.csv")
    rows, _ = run("landmarks", "p.diskel", *person("M"), "--json", "-o", "marks.png")
    assert {row["landmark"]: (row["x"], row["y"]) for row in rows} == {
        name: pytest.approx(tip, abs=10) for name, tip in postures()["M"].tips.items()
    }
    assert Path("marks.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("form", ["csv", "json"])
def test_samples_can_be_read_back(run, form):
    printed = run("sample", "p.diskel", "-n", "3", "--seed", "5", f"--{form}")[0]
    Path(f"new.{form}").write_text(printed if form == "csv" else json.dumps(printed))
    for read, made in zip(read_shapes(f"new.{form}"), ArticulationPrior.load("p.diskel").sample(3, 5), strict=True):
        assert read.polygon.symmetric_difference(made.polygon).area < 1e-6 * made.polygon.area


def test_samples_are_written_as_masks(run):
    run("sample", "p.diskel", "-n", "3", "--masks", "new.tif")
    for read, made in zip(read_shapes("new.tif"), ArticulationPrior.load("p.diskel").sample(3), strict=True):
        assert read.polygon.symmetric_difference(made.polygon).area < 0.05 * made.polygon.area
    assert "must end in .tif" in run("sample", "p.diskel", "--masks", "new.png", status=1)[1]


def test_explaining_keeps_the_fault_and_a_shape_without_limbs(run):
    rows = [*csv.DictReader(run("score", "p.diskel", *person("T"), "--explain", "--csv")[0].splitlines())]
    assert [row["unlikely"] for row in rows if row["fault_x"]] == ["True"]
    Image.fromarray(np.hypot(*np.mgrid[-50:50, -50:50]) < 40).save("disc.png")
    run("fit", "disc.png", "-o", "q.diskel")
    assert "disc.png" in run("score", "q.diskel", "disc.png", "--explain")[0]


def test_a_bad_file_is_named_and_the_rest_are_used(run):
    Path("broken.png").write_text("no picture")
    shown, errors = run("fit", "broken.png", *person("AB"), "-o", "q.diskel", "--json", status=1)
    assert shown["count"] == 2
    assert "broken.png" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["update", "p.diskel"], "nothing to add"),
        (["update", "p.diskel", "--rename", "head"], "OLD=NEW"),
        (["update", "p.diskel", "--rename", "tail=x"], "no section 'tail'"),
        (["update", "p.diskel", "--declare", "none.txt"], "none.txt"),
        (["show", "p.diskel", "--report", "p.diskel"], "would overwrite"),
        (["landmarks", "p.diskel", *person("A")], "p.diskel: has no landmarks"),
        (["update", "p.diskel", "--landmarks", "marks.csv"], "needs the examples"),
        (["show", *person("A")], "not a file that diskel saved"),
    ],
)
def test_errors_name_the_cause_and_keep_the_prior(run, arguments, cause):
    before = Path("p.diskel").read_bytes()
    assert cause in run(*arguments, status=1)[1]
    assert Path("p.diskel").read_bytes() == before
