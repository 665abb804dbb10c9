"""Counts of the work that fitting, evaluating and opening a saved classifier do."""

import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

import diskel
from diskel import ShapeClassifier, samples
from diskel.classifier import cross_validate
from diskel.classifier.features import vectors
from diskel.classifier.training import train
from diskel.cli import main
from diskel.matching import Comparison, stored
from diskel.matching.fragments import contours
from diskel.matching.fragments.targets import Targets

WEDGE = [(0, 0), (90, 10), (20, 40)]


@pytest.fixture
def work(monkeypatch):
    """For each kind of work, a list with an entry for each time that it was done to a shape, or to a pair."""
    done = defaultdict(list)

    def watch(kind, owner, name, entries):
        original = getattr(owner, name)

        def counted(*arguments, **keywords):
            done[kind].extend(entries(*arguments))
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, counted)

    def pairs(_, shapes, rows):
        return map(frozenset, shapes.ranks[rows].tolist())

    watch("read", PngImageFile, "load_end", lambda image: [image.fp.name])
    watch("described", stored, "describe", lambda skeleton: [skeleton.shape.polygon])
    watch("contours", contours, "_measure", lambda rings: [ring.tobytes() for ring in rings])
    watch("features", vectors, "turn_histograms", lambda outlines: [one.tobytes() for one in outlines])
    watch("matrix", Comparison, "matrix", lambda _, shapes: [shapes.size])
    watch("aligned", Comparison, "distances", pairs)
    watch("aligned upright", Comparison, "view_distances", pairs)
    watch("searched in part", Targets, "nearest", lambda _, query, *__: [query.channels.tobytes()])
    watch("trained", train, "choose_folds", lambda classes, *_: [len(classes)])
    return done


def counts(work):
    """How many times each kind of work was done, given that none was done twice."""
    assert {
        kind: Counter(entries).most_common(1)
        for kind, entries in work.items()
        if kind != "trained" and len({*entries}) < len(entries)
    } == {}
    return {kind: len(entries) for kind, entries in work.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Five figures of each of three kinds, of which one is cut so that partial matching has work to do."""
    root = tmp_path_factory.mktemp("shapes")
    for kind in ("cat", "fish", "hand"):
        (root / kind).mkdir()
        for seed in range(5):
            mask = samples.random_figure(kind, seed).shape.mask
            kept = mask[:, : mask.shape[1] // 2] if (kind, seed) == ("cat", 0) else mask
            Image.fromarray(np.pad(kept, 4)).save(root / kind / f"{seed}.png")
    return root


def test_evaluate_shares_all_work_between_its_scores_and_folds(folder, work):
    assert main(["evaluate", str(folder), "--jobs", "2"]) == 0
    done = counts(work)
    assert done.pop("searched in part") >= 1
    assert work["matrix"] == [15]
    each_shape = dict.fromkeys(["read", "described", "contours", "features"], 15)
    # Nothing is aligned freely outside the matrix. In so small a set, all pairs vote, so are also aligned upright.
    assert done == each_shape | {"matrix": 1, "aligned upright": 15 * 16 // 2, "trained": 5}


@pytest.mark.parametrize("learn", [cross_validate, ShapeClassifier(n_jobs=2).fit], ids=["cross_validate", "fit"])
def test_without_a_matrix_each_pair_is_aligned_once(skeletons, kinds, work, learn):
    learn(skeletons[:18], kinds[:18])
    done = counts(work)
    assert (done["described"], done["contours"], done["features"]) == (18, 18, 18)
    assert done["aligned"] == done["aligned upright"] == 18 * 19 // 2


@pytest.mark.parametrize("priors", [False, True])
def test_a_saved_classifier_works_on_its_queries_alone(skeletons, kinds, work, tmp_path, monkeypatch, priors):
    ShapeClassifier(priors).fit(skeletons[:12], kinds[:12]).save(tmp_path / "c")
    work.clear()
    monkeypatch.setattr(diskel.ArticulationPrior, "fit", None)
    ShapeClassifier.load(tmp_path / "c").predict([samples.random_figure(kinds[row], 7) for row in (0, 6)])
    each_query = dict.fromkeys(["described", "contours", "features"], 2)
    assert counts(work) == each_query | dict.fromkeys(["aligned", "aligned upright"], 2 * 12)


def test_later_spoiled_queries_reuse_the_contours_of_the_examples(skeletons, kinds, work):
    classifier = ShapeClassifier().fit(skeletons[:12], kinds[:12])
    classifier.predict([WEDGE])
    work.clear()
    classifier.explain(skeletons[-1])
    assert len(work["described"]) == 1
    work.clear()
    classifier.predict([WEDGE])
    assert (len(work["searched in part"]), len(work["contours"])) == (1, 1)


def test_neither_a_gallery_nor_a_partial_match_is_described(skeletons, kinds, work):
    gallery = diskel.Gallery(skeletons[:12], kinds[:12])
    work.clear()
    assert ShapeClassifier().fit(gallery).classes_.tolist() == sorted({*kinds[:12]})
    diskel.match(*skeletons[:2], partial=True)
    assert "described" not in work


def test_commands_load_only_what_they_need(folder, tmp_path):
    saved = str(tmp_path / "c.diskel")
    assert main(["classify", str(folder), "--save", saved]) == 0
    code = (
        "import sys; from diskel.cli import main\n"
        "heavy = {'sklearn', 'matplotlib', 'diskel.priors', 'diskel.classifier.training.train'}\n"
        f"for words in {[['classify', saved, str(folder / 'fish')], ['evaluate', str(folder)]]!r}:\n"
        "    print('status', main(words), *heavy.intersection(sys.modules))"
    )
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line for line in lines if line.startswith("status")] == [
        "status 0",
        "status 0 diskel.classifier.training.train",
    ]
