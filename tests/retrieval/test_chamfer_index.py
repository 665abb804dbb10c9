import pickle
from pathlib import Path

import numpy as np
import pytest
from skimage.draw import ellipse_perimeter

from diskel.errors import FormatError, InputError
from diskel.retrieval import ChamferIndex, chamfer_distance, chamfer_matrix

EYE = np.eye(8, dtype=bool)


def ellipses(count, seed):
    random = np.random.default_rng(seed)
    images = np.zeros((count, 40, 48), bool)
    for image in images:
        image[ellipse_perimeter(*random.integers(14, 28, 2), *random.integers(3, 14, 2), shape=image.shape)] = True
    return images


@pytest.fixture(scope="module")
def images():
    return ellipses(1200, 0)


@pytest.fixture(scope="module")
def index(images):
    return ChamferIndex(images, labels=np.arange(len(images)) % 7, names=map(str, range(len(images))))


@pytest.mark.parametrize(("method", "candidates"), [("cosine", 30), ("two-step", 200), ("exhaustive", None)])
def test_each_search_finds_the_nearest_with_their_exact_distances(images, index, method, candidates):
    for query in ellipses(5, 1):
        hits = index.search(query, 5, method=method, candidates=candidates)
        distances = [hit.distance for hit in hits]
        np.testing.assert_allclose(distances, np.sort(chamfer_matrix([query], images)[0])[:5], rtol=1e-5)
        np.testing.assert_allclose(distances, [chamfer_distance(query, images[hit.index]) for hit in hits], rtol=1e-5)
        assert all(hit.label == hit.index % 7 and hit.name == str(hit.index) for hit in hits)


def test_images_that_are_not_eligible_are_left_out(images, index):
    hits = index.search(images[0], eligible=np.arange(len(images)) % 2 == 1)
    assert [hit.index % 2 for hit in hits] == 10 * [1]


@pytest.mark.parametrize("method", ["cosine", "two-step", "exhaustive"])
def test_an_index_of_one_image_gives_it(method):
    assert [hit.distance for hit in ChamferIndex([EYE]).search(EYE, method=method)] == [0]


def test_saving_and_pickling_keep_the_results(images, index, tmp_path):
    index.save(tmp_path / "index.diskel")
    for copy in (ChamferIndex.load(tmp_path / "index.diskel"), pickle.loads(pickle.dumps(index))):
        assert copy.search(images[3]) == index.search(images[3])


@pytest.mark.parametrize(
    ("method", "kept"), [("cosine", {"codes"}), ("two-step", {"reference_distances"}), ("exhaustive", set())]
)
def test_an_index_holds_the_filter_of_its_method_alone(images, method, kept, tmp_path):
    index = ChamferIndex(images[:40], method=method)
    index.save(tmp_path / "index.diskel")
    copy = ChamferIndex.load(tmp_path / "index.diskel")
    assert copy.method == method
    assert {"codes", "reference_distances"} & set(copy.to_arrays()) == kept
    assert copy.search(images[50], 3, candidates=5) == index.search(images[50], 3, candidates=5)


@pytest.mark.parametrize(("name", "method"), [("chamfer-index", "cosine"), ("chamfer-index-two-step", "two-step")])
def test_a_file_of_each_release_opens(name, method):
    index = ChamferIndex.load(Path(__file__).parents[1] / f"fixtures/{name}.diskel")
    assert index.method == method
    np.testing.assert_array_equal(index.images[1], EYE)
    assert [hit.label for hit in index.search(np.eye(8, k=2, dtype=bool))] == ["high", "mid", "low"]


def test_a_cut_file_is_refused(index, tmp_path):
    path = tmp_path / "index.diskel"
    index.save(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FormatError, match=r"index\.diskel"):
        ChamferIndex.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ChamferIndex([]), "no edge images"),
        (lambda: ChamferIndex([EYE, EYE & False]), "edge image 1 has no edges"),
        (lambda: ChamferIndex([EYE, EYE[:5]]), "edge image 1 is 8 x 5, but the first is 8 x 8"),
        (lambda: ChamferIndex([EYE], labels=["a", "b"]), "1 edge images but 2 labels"),
        (lambda: ChamferIndex([EYE, EYE], labels="ab"), "one for each edge image, in order, not one str"),
        (lambda: ChamferIndex([EYE], labels=[np.nan]), "label 0 is nan"),
        (lambda: ChamferIndex([EYE], names=[]), "1 edge images but 0 names"),
        (lambda: ChamferIndex([EYE]).search(EYE & False), "the query has no edges"),
        (lambda: ChamferIndex([EYE]).search(EYE[:5]), "the query is 8 x 5"),
        (lambda: ChamferIndex([EYE]).search(EYE, k=0), "k must be"),
        (lambda: ChamferIndex([EYE]).search(EYE, method="quick"), "method must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
