import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from diskel.errors import FormatError, InputError, LimitError
from diskel.hands import HAND_SHAPES, HandDatabase, cache_path, render
from diskel.hands.fitting.harmonics import harmonics_of
from diskel.hands.model.canonical import MIDDLE, SPREAD
from diskel.io import storage
from diskel.retrieval import ChamferIndex, chamfer_distance

FIXTURE = Path(__file__).parents[1] / "fixtures/hand-database.diskel"
HORNS = (*HAND_SHAPES["1"][:16], *HAND_SHAPES["i"][16:])


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """An empty cache, and a list that grows each time a small stand-in for the default database is built."""
    calls = []
    monkeypatch.setenv("DISKEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(HandDatabase, "build", lambda **_: calls.append(1) or HandDatabase.load(FIXTURE))
    return calls


def test_the_default_has_the_papers_size(database):
    assert (len(database.shapes), database.viewpoints, database.turns) == (26, 86, 48)
    assert len(database) == 107_328
    assert database.parameters([0, 107_327]).shape == (2, 23)
    assert database.hand_shapes([0, 107_327]) == ["0", "y"]


def test_every_orientation_is_near_one_of_the_databases(database):
    held = database.orientations(np.arange(86 * 48)).as_quat()
    wanted = Rotation.random(300, rng=0).as_quat()
    assert np.degrees(2 * np.arccos(np.abs(wanted @ held.T).max(axis=1))).max() < 18


@pytest.mark.parametrize("index", [7, 501, 1111, 1439])
def test_an_edge_image_is_the_render_of_its_parameters(small, index):
    angles, turn = np.split(small.parameters(index), [20])
    hand = render(angles, Rotation.from_rotvec(turn, degrees=True), forearm=8)
    pixels = np.argwhere(hand.silhouette)[:, ::-1]
    points = (hand.edge_points - pixels.mean(axis=0)) * SPREAD / np.sqrt(pixels.var(axis=0).sum()) + MIDDLE
    assert chamfer_distance(points, small.index.images[index]) < 1.2


def test_the_cosine_filter_finds_the_exact_ten_nearest_of_a_cluttered_query(small):
    query = small.index.images[300] | (np.random.default_rng(0).random((128, 128)) < 0.005)
    query[50:70] = False
    assert small.index.search(query) == small.index.search(query, method="exhaustive")


@pytest.mark.parametrize("search", ["harmonic", "cosine", "two-step", "exhaustive"])
def test_each_search_finds_either_hand_and_stores_only_what_it_uses(search, tmp_path):
    HandDatabase.build("2y", viewpoints=12, turns=12, search=search).save(tmp_path / "own.diskel")
    stored = {"view_codes", "codes", "reference_distances", "points"} & {
        *storage.load(tmp_path / "own.diskel", "hand database").arrays
    }
    expected = {
        "harmonic": {"view_codes"},
        "cosine": {"codes", "points"},
        "two-step": {"reference_distances", "points"},
    }
    assert stored == expected.get(search, {"points"})
    saved, turn = HandDatabase.load(tmp_path / "own.diskel"), Rotation.from_euler("z", 100, degrees=True)
    found = saved.estimate(render("y", turn, hand="left").shaded(), hand="left")
    assert (saved.search, found.hand_shape) == (search, "y")
    assert np.degrees((found.orientation * turn.inv()).magnitude()) < 20


def test_the_papers_search_starts_from_the_nearest_edge_images(small):
    found = small.estimate(render("y").shaded(), hand="right", search="exhaustive")
    nearest = [hit.index for hit in small.index.search(found.edge_image, 80, method="exhaustive")]
    assert {match.index for match in found.matches} <= {*nearest}


def test_the_default_cache_has_no_edge_images(database):
    assert cache_path().stat().st_size < 12e6
    assert cache_path("two-step") != cache_path()


def test_turning_edges_only_shifts_the_phases_of_their_description():
    random = np.random.default_rng(0)
    places, normals = random.uniform(-40, 40, (50, 2)) @ (1, 1j), np.exp(1j * random.uniform(0, 7, 50))

    def described(angle):
        z, n = places * np.exp(1j * angle), normals * np.exp(1j * angle)
        return harmonics_of(np.array([z.real, z.imag, n.real, n.imag, np.ones(50), np.arange(50) % 2], np.float32))

    np.testing.assert_allclose(described(0.7), described(0) * np.exp(0.7j * np.arange(16))[:, None], atol=1e-3)


def test_a_users_own_shape_is_found_and_survives_saving_and_pickling(tmp_path):
    built = HandDatabase.build({"horns": HORNS, "1": HAND_SHAPES["1"], "i": HAND_SHAPES["i"]}, viewpoints=30, turns=24)
    built.save(tmp_path / "own.diskel")
    photo = render(HORNS).shaded()
    for copy in (HandDatabase.load(tmp_path / "own.diskel"), pickle.loads(pickle.dumps(built))):
        assert copy.shapes["horns"] == HORNS
        assert copy.estimate(photo, among=["horns", "i"]).hand_shape == "horns"
        np.testing.assert_array_equal(copy.estimate(photo).joints, built.estimate(photo).joints)


def test_a_file_of_the_first_release_opens():
    saved = HandDatabase.load(FIXTURE)
    assert ([*saved.shapes], saved.viewpoints, saved.turns) == (["1", "y"], 1, 4)
    released = ChamferIndex.from_arrays(storage.load(FIXTURE, "hand database").arrays)
    np.testing.assert_array_equal([*saved.index.images], [*released.images])
    assert saved.estimate(render("y", Rotation.from_euler("x", 70, degrees=True)).shaded()).hand_shape == "y"


@pytest.mark.parametrize("search", ["harmonic", "two-step"])
def test_a_file_that_holds_one_search_opens(search):
    saved = HandDatabase.load(FIXTURE.with_stem(f"hand-database-{search}"))
    assert (saved.search, len(saved)) == (search, 8)
    assert saved.estimate(render("y", Rotation.from_euler("x", 70, degrees=True)).shaded()).hand_shape == "y"


def test_a_file_of_another_kind_is_refused(tmp_path):
    ChamferIndex([np.eye(4, dtype=bool)]).save(tmp_path / "index.diskel")
    with pytest.raises(FormatError, match="not a hand database"):
        HandDatabase.load(tmp_path / "index.diskel")


def test_the_cache_is_built_once_and_again_if_it_is_damaged(builds):
    HandDatabase.default()
    HandDatabase.default()
    assert len(builds) == 1
    cache_path().write_bytes(cache_path().read_bytes()[:999])
    assert len(HandDatabase.default()) == len(HandDatabase.load(cache_path())) == 8
    assert len(builds) == 2


def test_a_cache_that_cannot_be_written_costs_only_a_warning(builds):
    cache_path().parent.write_text("a file in the folder's place")
    with pytest.warns(UserWarning, match="DISKEL_CACHE"):
        assert len(HandDatabase.default()) == 8


def test_two_processes_may_build_the_cache_at_once(builds):
    script = f"""if True:
        from diskel.hands import HandDatabase
        def build(**_):
            print("building", flush=True)
            input()
            return HandDatabase.load({str(FIXTURE)!r})
        HandDatabase.build = build
        print(len(HandDatabase.default()))
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-W", "error", "-c", script]
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        assert first.stdout.readline() == second.stdout.readline() == "building\n"
        for process in (first, second):
            print(file=process.stdin, flush=True)
        assert first.stdout.read() == second.stdout.read() == "8\n"
    assert [*cache_path().parent.iterdir()] == [cache_path()]
    assert len(HandDatabase.load(cache_path())) == 8


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"shapes": ["n"]}, InputError, "unknown hand shape 'n'"),
        ({"shapes": {}}, InputError, "number of shapes"),
        ({"shapes": {"claw": [200] * 20}}, InputError, "shape claw has thumb_spread = 200"),
        ({"shapes": "5", "search": "quick"}, InputError, "search must be one of harmonic, "),
        ({"turns": 0}, InputError, "turns must be"),
        ({"viewpoints": 10**6}, LimitError, "poses are over the limit"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        HandDatabase.build(**arguments)
