import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import diskel
from diskel.cli import main
from diskel.retrieval import retrieval_scores

SHAPES = Path(__file__).parents[2] / "shapes"
KINDS = ("cat", "hand", "horse")
CAT, OTHER_CAT = "set/cat/cat-1.png", "set/cat/cat-2.png"


@pytest.fixture(autouse=True)
def _workplace(tmp_path, monkeypatch):
    """A folder ``set`` of three classes of three, and a folder ``new`` with one more of each."""
    monkeypatch.chdir(tmp_path)
    Path("new").mkdir()
    for kind in KINDS:
        Path("set", kind).mkdir(parents=True)
        for number in range(1, 5):
            shutil.copy(SHAPES / kind / f"{kind}-{number}.png", f"set/{kind}" if number < 4 else "new")


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(arguments) == status
        out, err = capsys.readouterr()
        assert bool(err) == bool(status)
        result = json.loads(out) if "--json" in arguments else out
        return (result, err) if status else result

    return run


def is_picture(path):
    with Image.open(path) as image:
        return np.asarray(image).std() > 5


def test_skeleton(run):
    skeleton = diskel.skeletonize(CAT)
    assert run("skeleton", CAT, "--json") == [{"file": str(Path(CAT)), **skeleton.to_dict()}]
    assert len(run("skeleton", CAT, "-o", "cat.png").splitlines()) == 1 + len(skeleton.protrusions)
    assert len(run("skeleton", "new", "--prune", "50", "--sections", "-o", "new.png").splitlines()) == 1 + 3
    assert is_picture("cat.png")
    assert is_picture("new.png")
    rows = [*csv.DictReader(run("skeleton", CAT, "--parts", "--csv").splitlines())]
    assert [float(row["length"]) for row in rows] == pytest.approx([part.length for part in skeleton.parts], abs=0.01)


@pytest.mark.parametrize(
    ("flags", "options"),
    [([], {}), (["--no-mirror"], {"mirror": False}), (["--measure", "skeleton"], {"measure": "skeleton"})],
)
def test_match(run, flags, options):
    np.save("mirrored.npy", diskel.read_shape(OTHER_CAT).mask[:, ::-1])
    expected = diskel.match(CAT, "mirrored.npy", **options)
    found = run("match", CAT, "mirrored.npy", "--json", *flags)
    assert (found["distance"], found["score"], found["mirrored"]) == (
        expected.distance,
        expected.score,
        expected.mirrored,
    )
    assert [pair["second"]["tip"] for pair in found["pairs"]] == [second.tip.tolist() for _, second in expected.pairs]
    assert f"{expected.distance:.3f}" in run("match", CAT, "mirrored.npy", "-o", "match.svg", *flags)
    assert "<svg" in Path("match.svg").read_text("utf-8")


def test_a_prior_is_read_from_its_file(run):
    prior = diskel.ArticulationPrior.fit(diskel.read_folder("set/cat").shapes)
    prior.save("cats.diskel")
    expected = diskel.match(CAT, OTHER_CAT, prior=prior).distance
    assert expected > diskel.match(CAT, OTHER_CAT).distance
    assert run("match", CAT, OTHER_CAT, "--prior", "cats.diskel", "--json")["distance"] == pytest.approx(expected)
    (found,) = run("search", "set/cat", CAT, "--prior", "cats.diskel", "--json", "--report", "search.html")
    assert {hit["name"]: hit["distance"] for hit in found["hits"]}["cat-2"] == pytest.approx(expected, rel=1e-5)
    assert run("evaluate", "set", "--prior", "cats.diskel", "--json")["shapes"] == 9


def test_a_match_loads_no_plotting_or_learning():
    program = f"""
import sys, diskel.cli
assert diskel.cli.main(["match", "{CAT}", "{OTHER_CAT}"]) == 0
assert not {{"matplotlib", "sklearn", "skimage", "networkx", "diskel.priors", "diskel.hands"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)


def test_index_and_search(run):
    assert run("index", "set/cat", "set/hand", "--json")["shapes"] == 6
    assert run("index", "set/horse", "--add", "--rerank", "--json")["classes"] == 3
    found = run("search", "gallery.diskel", "new", "-k", "2", "--json", "--report", "search.html")
    assert [[hit["label"] for hit in query["hits"]] for query in found] == [["cat"] * 2, ["hand"] * 2, ["horse"] * 2]
    assert found == run("search", "set", "new", "-k", "2", "--json")
    assert "100.0%" in Path("search.html").read_text("utf-8")
    reranked = run("search", "gallery.diskel", "new", "--rerank", "--json")
    assert reranked[0]["hits"][0]["distance"] < found[0]["hits"][0]["distance"]
    assert len(run("search", "gallery.diskel", CAT, "-k", "99", "-o", "hits.png").splitlines()) == 1 + 9
    assert is_picture("hits.png")


def test_search_for_a_cut_shape(run):
    mask = diskel.read_shape(CAT).mask
    mask[:, : mask.shape[1] // 3] = False
    Image.fromarray(mask).save("cut.png")
    [found] = run("search", "set", "cut.png", "--partial", "--json", "-o", "hits.png")
    assert found["hits"][0]["name"] == "cat-1"
    assert found["hits"][0]["distance"] == pytest.approx(diskel.match("cut.png", CAT, partial=True).distance, abs=0.02)
    assert is_picture("hits.png")


def test_classify(run):
    found = run("classify", "set", "new", "--json", "--save", "animals.diskel", "--report", "classes.html")
    assert [(one["label"], one["neighbor"]["label"]) for one in found] == [(kind, kind) for kind in KINDS]
    assert "100.0%" in Path("classes.html").read_text("utf-8")
    assert run("classify", "animals.diskel", "new", "--json") == found
    run("index", "set")
    assert [one["label"] for one in run("classify", "gallery.diskel", "new", "--json")] == [*KINDS]
    refused = run("classify", "animals.diskel", str(SHAPES / "fork/fork-1.png"), "--reject").split("none of these")[1]
    assert len(refused.split()) == 3  # Its neighbour, distance and partial, but no probability.
    assert run("classify", "set", "--save", "again.diskel").splitlines()[1].startswith("again.diskel")
    assert "saved with mirror=True" in run("classify", "animals.diskel", "new", "--no-mirror", status=1)[1]
    assert "is not a gallery" in run("index", "set", "-o", "animals.diskel", status=1)[1]


def test_the_demo_needs_no_files(run):
    out = run("demo")
    assert "11 of 11 right" in out
    assert out.splitlines()[1].split()[:3] == ["real", "horse", "horse"]
    assert is_picture("diskel-demo.png")


@pytest.mark.parametrize("rerank", [False, True])
def test_evaluate(run, rerank):
    shutil.copy("new/horse-4.png", "set/cat/misfiled.png")
    data = diskel.read_folder("set")
    expected = retrieval_scores(diskel.distance_matrix(data.shapes, rerank=rerank), data.labels)
    found = run("evaluate", "set", "--json", *["--rerank"] * rerank, "--report", "scores.html", "-o", "confusion.png")
    [suspect], worst = found.pop("suspects"), found.pop("by_class")[0]
    assert found == {"accuracy": 90, **expected._asdict(), "shapes": 10, "classes": 3, "failures": []}
    assert (suspect["name"], suspect["label"], suspect["answer"]) == ("misfiled", "cat", "horse")
    assert worst == {"class": "cat", "shapes": 4, "accuracy": 75, "taken for": "horse"}
    assert "look mislabelled" in Path("scores.html").read_text("utf-8")
    assert "cat taken for horse: 1 of 4" in Path("scores.html").read_text("utf-8")
    assert is_picture("confusion.png")


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["skeleton", "set"], len),
        (["index", "set"], lambda result: result["shapes"]),
        (["search", "new", "set"], len),
        (["classify", "new", "set"], len),
        (["evaluate", "set"], lambda result: result["shapes"]),
    ],
)
def test_every_bad_file_is_listed_and_the_good_ones_are_done(run, arguments, count):
    Path("set/cat/empty.png").touch()
    Path("set/hand/words.png").write_text("not a picture")
    Path("set/README.md").write_text("Not a failure.")
    result, errors = run(*arguments, "--json", status=1)
    assert count(result) == 9
    assert [Path(line.split(": ")[1]).name for line in errors.splitlines()] == ["empty.png", "words.png"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["match", "a.png", "b.png"], "a.png: No such file or directory\ndiskel: b.png"),
        (["match", CAT, "set"], "this is a folder"),
        (["match", CAT, CAT, "--prior", CAT], "not a file that diskel saved"),
        (["match", CAT, OTHER_CAT, "-o", CAT], "would overwrite"),
        (["skeleton", "set", "-o", CAT], "would overwrite"),
        (["skeleton", "a\x1b[2J.png"], r"a\x1b[2J.png"),
        (["skeleton", CAT, "--jobs", "0"], "cannot be 0"),
        (["index", "set", "-o", "new/cat-4.png"], "is not a gallery"),
        (["index", "set", "-o", "absent/gallery.diskel"], "folder does not exist"),
        (["search", "absent.diskel", CAT], "No such file"),
        (["search", "set", CAT, "-k", "0"], "k must be"),
        (["search", "set", "new", "-o", "hits.png"], "one query"),
        (["classify", "set"], "give some shapes"),
        (["evaluate", "new"], "no class has two shapes"),
        (["evaluate", "set", "--scheduler", "nonsense://"], "no Dask scheduler"),
    ],
)
def test_mistakes_are_explained_before_any_result(run, arguments, message):
    before = Path(CAT).read_bytes()
    out, errors = run(*arguments, status=1)
    assert message in errors
    assert not out
    assert Path(CAT).read_bytes() == before


def test_a_picture_of_no_known_format_is_a_mistake_of_usage(capsys):
    with pytest.raises(SystemExit):
        main(["evaluate", "set", "-o", "confusion.docx"])
    out, errors = capsys.readouterr()
    assert (out, ".svg" in errors) == ("", True)


def test_a_cluster_gives_the_same_results(run):
    distributed = pytest.importorskip("distributed")
    commands = [
        ["evaluate", "set", "--rerank", "--json"],
        *([name, "set", "new", "--json"] for name in ("search", "classify")),
    ]
    expected = [run(*command) for command in commands]
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        assert [run(*command, "--scheduler", cluster.scheduler_address) for command in commands] == expected
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 1


@pytest.mark.parametrize(("output", "cause"), [("none/a.diskel", "does not exist"), ("a.diskel", "cannot be written")])
def test_an_output_that_cannot_be_written_is_refused_before_any_reading(run, monkeypatch, output, cause):
    monkeypatch.setattr("os.access", lambda *_: False)  # Permissions would not stop root.
    _, err = run("index", "set", "missing.png", "-o", output, status=1)
    assert cause in err
    assert "missing.png" not in err


def test_a_report_whose_name_is_left_out_does_not_replace_the_next_argument(run):
    assert "would overwrite" in run("search", "set", "--report", "new/cat-4.png", "new/hand-4.png", status=1)[1]
    assert Path("new/cat-4.png").read_bytes() == (SHAPES / "cat/cat-4.png").read_bytes()


def test_a_format_that_needs_latex_is_refused():
    with pytest.raises(SystemExit):
        main(["match", CAT, OTHER_CAT, "-o", "match.pgf"])


def test_errors_blame_the_right_thing(run):
    run("index", "new")
    assert "such as a gallery" in run("search", CAT, "gallery.diskel", status=1)[1]
    assert run("skeleton", "new", "--prune", "0", status=1)[1].startswith("diskel: prune")


def test_too_many_classes_to_draw_are_refused_before_the_work(run, monkeypatch):
    monkeypatch.setattr("diskel.plot.confusion.MOST_CLASSES", 2)
    out, err = run("evaluate", "set", "-o", "confusion.png", status=1)
    assert not out
    assert "over the limit" in err


def test_an_interrupt_while_a_command_loads_is_quiet(monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("cyclopts.App.parse_args", interrupt)
    assert main(["index", "set"]) == 130
    assert capsys.readouterr() == ("", "")


def test_evaluate_keeps_groups_together_and_prints_rows(run):
    files = sorted(Path("set").glob("*/*.png"))
    rows = [f"{file.as_posix()},{file.parent.name},{file.parent.name == 'cat'}" for file in files]
    Path("labels.csv").write_text("\n".join(["file,label,group", *rows]))
    assert [one["accuracy"] for one in run("evaluate", "set", "--each", "class", "--json")] == [100] * 3
    answers = run("evaluate", "set", "--labels", "labels.csv", "--each", "shape", "--json")
    assert [one["answer"] == "cat" for one in answers] == [False] * 3 + [True] * 6  # No class is taught its own group.
