import copy
import pickle
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import diskel
from diskel import Gallery, samples
from diskel.errors import FormatError, InputError
from diskel.io import storage
from diskel.retrieval.galleries import neighbors


@pytest.fixture(scope="module")
def shared(skeletons, kinds):
    return Gallery(skeletons, kinds)


@pytest.fixture
def gallery(shared):
    return copy.copy(shared)


@pytest.fixture(scope="module")
def query():
    return diskel.skeletonize(samples.random_figure("horse", 7, scramble=True))


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("options", [{}, {"measure": "skeleton", "mirror": False}])
def test_hits_are_the_head_of_a_row_of_the_matrix(gallery, skeletons, kinds, query, rerank, options):
    row = diskel.distance_matrix([query], skeletons, rerank=rerank, **options)[0]
    hits = gallery.search(query, 12, rerank=rerank, **options)
    assert [hit.index for hit in hits] == row.argsort()[:12].tolist()
    assert [hit.distance for hit in hits] == pytest.approx(np.sort(row)[:12])
    assert all((hit.name, hit.label) == (skeletons[hit.index].shape.name, kinds[hit.index]) for hit in hits)


def test_a_prior_gives_the_hits_of_the_full_row(gallery, skeletons, query):
    prior = diskel.ArticulationPrior.fit([samples.random_figure("horse", seed) for seed in range(8)])
    row = diskel.distance_matrix([query], skeletons, prior=prior)[0]
    assert [hit.distance for hit in gallery.search(query, 8, prior=prior)] == np.sort(row)[:8].tolist()
    assert (row > diskel.distance_matrix([query], skeletons)[0]).any()


def test_the_quick_scan_keeps_the_nearest(gallery, skeletons):
    assert gallery.search_all(skeletons, 3, candidates=10) == gallery.search_all(skeletons, 3)


def test_k_past_the_size_gives_all_and_an_empty_gallery_none(gallery, query):
    assert len(gallery.search(query, 1000)) == len(gallery.search(query, 1000, rerank=True)) == 60
    assert Gallery().search(query) == Gallery([]).search(query, rerank=True) == gallery.search_all([]) == []


def test_indexes_stay_through_changes_and_files(gallery, skeletons, query, tmp_path):
    gallery.remove([0, 59])
    assert gallery.add(query, "new") == [60]
    gallery.remove(60)
    gallery.save(tmp_path / "g")
    again = Gallery.load(tmp_path / "g")
    assert again.add([query, skeletons[0]], np.array([5, 6])) == [61, 62]
    assert again.indexes == [*range(1, 59), 61, 62]
    assert [(hit.index, hit.label, hit.distance) for hit in again.search(query, 1)] == [(61, 5, 0)]
    assert again.search(skeletons[30], 1)[0].index == 30
    assert again.shape(30).name == again.names[29] == skeletons[30].shape.name
    assert skeletons[0].shape.name.encode() not in (tmp_path / "g").read_bytes()


@settings(max_examples=8)
@given(removed=st.sets(st.integers(0, 49), max_size=3), added=st.integers(0, 10))
def test_a_graph_that_is_kept_up_equals_a_fresh_one(shared, skeletons, removed, added):
    gallery = copy.copy(shared)
    gallery.remove(range(50, 60))
    gallery.neighbors()
    gallery.remove(removed)
    gallery.add(skeletons[50 : 50 + added])
    fresh = copy.copy(shared)
    fresh.remove([*removed, *range(50 + added, 60)])
    assert (gallery.neighbors().indexes == fresh.neighbors().indexes).all()


def test_the_graph_of_a_large_gallery_comes_from_searches(shared, monkeypatch):
    exact = copy.copy(shared).neighbors()
    monkeypatch.setattr(neighbors, "_ALL_PAIRS_UP_TO", 10)
    monkeypatch.setattr(neighbors, "_CANDIDATES", 40)
    assert (copy.copy(shared).neighbors().indexes[:, :5] == exact.indexes[:, :5]).all()


@pytest.mark.parametrize("large_from", [0, storage.LARGE_FROM_BYTES])
def test_a_saved_gallery_answers_alike_and_can_replace_its_own_file(gallery, query, tmp_path, monkeypatch, large_from):
    monkeypatch.setattr(storage, "LARGE_FROM_BYTES", large_from)
    expected = gallery.search(query, rerank=True)
    gallery.save(tmp_path / "g")
    opened = Gallery.load(tmp_path / "g")
    opened.save(tmp_path / "g")
    for again in (opened, Gallery.load(tmp_path / "g"), pickle.loads(pickle.dumps(opened))):
        assert again.search(query, rerank=True) == expected
    assert (tmp_path / "g").stat().st_size < 13_000 * len(gallery)


def test_damage_is_found_before_it_gives_a_hit_or_is_saved_again(gallery, query, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LARGE_FROM_BYTES", 0)
    gallery.save(tmp_path / "g")
    with (tmp_path / "g").open("r+b") as file, zipfile.ZipFile(tmp_path / "g") as archive:
        file.seek(archive.getinfo("codes.npy").header_offset + 8192)
        file.write(bytes(64))
    opened = Gallery.load(tmp_path / "g")
    for use in (partial(opened.search, query), partial(opened.save, tmp_path / "h"), partial(pickle.dumps, opened)):
        with pytest.raises(FormatError, match="g: damaged"):
            use()
    assert not (tmp_path / "h").exists()


def test_a_removed_shape_reaches_no_pickle(gallery, skeletons):
    gallery.neighbors()
    gallery.remove(7)
    pickled = pickle.dumps(gallery)
    assert skeletons[7].shape.name.encode() not in pickled
    assert skeletons[8].shape.name.encode() in pickled
    assert pickle.loads(pickled).search(skeletons[8], 1, rerank=True)[0].index == 8


def test_removed_shapes_are_freed(shared):
    shapes = shared.stored_shapes()
    gallery, vertices = Gallery.from_shapes(shapes, shared.labels), weakref.ref(shapes.vertices)
    del shapes
    for index in range(0, 60, 4):
        gallery.remove(index)
    assert vertices() is None
    assert gallery.names == [name for index, name in enumerate(shared.names) if index % 4]


def test_an_emptied_gallery_saves(gallery, query, tmp_path):
    gallery.remove(gallery.indexes)
    gallery.save(tmp_path / "g")
    assert Gallery.load(tmp_path / "g").add(query) == [60]


def test_threads_that_add_at_once_lose_nothing(skeletons):
    gallery = Gallery()
    with ThreadPoolExecutor(4) as pool:
        indexes = [*pool.map(gallery.add, skeletons[:24], range(24))]
    assert [gallery.labels[index] for [index] in indexes] == [*range(24)]
    assert [hits[0].label for hits in gallery.search_all(skeletons[:24], 1)] == [*range(24)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda g, s: g.add([s, s], ["one"]), "2 shapes but 1 labels"),
        (lambda g, s: g.add([s, s], "ab"), "one for each shape"),
        (lambda g, s: g.add([s], [("a", 1)]), "label 0"),
        (lambda g, s: g.add([s], [float("nan")]), "label 0"),
        (lambda g, s: g.add([s, "missing.png"]), "missing.png"),
        (lambda g, s: g.remove([3, 60]), "no shape with index 60"),
        (lambda g, s: g.remove(-1), "no shape with index -1"),
        (lambda g, s: g.remove("cat"), "whole number"),
        (lambda g, s: g.search(s, k=0), "k must be"),
        (lambda g, s: g.search([s, s]), "one shape is wanted"),
        (lambda g, s: g.search(None), "NoneType"),
    ],
)
def test_an_error_names_the_cause_and_changes_nothing(gallery, query, change, cause):
    with pytest.raises(InputError, match=cause):
        change(gallery, query)
    assert gallery.indexes == [*range(60)]


def test_another_kind_of_file_is_refused(tmp_path):
    storage.save(tmp_path / "p", "prior", {}, {})
    with pytest.raises(FormatError, match="holds a prior"):
        Gallery.load(tmp_path / "p")


@pytest.mark.parametrize("name", ["gallery.diskel", "gallery-waves.diskel"])
def test_galleries_that_releases_saved_open(name):
    gallery = Gallery.load(Path(__file__).parents[1] / "fixtures" / name)
    assert (gallery.indexes, gallery.labels) == ([0, 2, 3], ["fork", "horse", 7])
    assert gallery.search(samples.figure("horse"), 1, rerank=True)[0].name == "horse-1"
