"""Modes, moving sections, trajectories and hidden joints."""

import numpy as np
import pytest
import shapely

import diskel
from diskel import ArticulationPrior
from diskel.errors import InputError
from diskel.priors.judging.modes import regular, split_at_gaps
from diskel.samples import figure

NOISE = 1e-4 * np.eye(2)
PARTS = np.linspace(0, 1, 12)


def cluster_sizes(points):
    return [len(members) for members in split_at_gaps(points, np.arange(len(points)), NOISE)]


@pytest.mark.parametrize("count", [12, 40, 400])
def test_a_blob_or_an_arc_is_seldom_split(count):
    rng = np.random.default_rng(0)
    arcs = [np.column_stack([np.cos(angles), np.sin(angles)]) for angles in rng.uniform(0, 2, (25, count))]
    assert sum(cluster_sizes(points) != [count] for points in (*arcs, *rng.normal(size=(25, count, 2)))) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_clusters_are_modes_and_far_points_are_strays(seed):
    points = np.random.default_rng(seed).normal(scale=0.03, size=(60, 2))
    assert cluster_sizes(points + np.repeat([(0, 0), (1, 0), (2, 0.5)], [25, 20, 15], axis=0)) == [25, 20, 15]
    assert regular(np.vstack([points, [(1, 1), (1, 1.1)]]), NOISE).tolist() == [True] * 60 + [False] * 2


def test_arms_up_or_down_but_never_between():
    def person(shoulder, individual=None):
        return figure("person", {"shoulder1": shoulder}, individual=individual, size=140)

    examples = [person((35, 125)[seed % 2] + seed / 2, seed) for seed in range(24)]
    prior = ArticulationPrior.fit(examples, mirror=False).name_after(examples[0], examples[0].tips)
    assert prior.sections["arm1"].mode_counts == (12, 12)
    assert prior.plausibility(person(85)) < 0.05 < min(prior.plausibilities([person(41), person(131)]))


def test_only_real_parts_move(drawn, prior_of):
    circle = np.exp(2j * np.pi * np.arange(150) / 150)
    ellipses = [(length * circle.real + 30j * circle.imag) * np.exp(1j * length) for length in range(45, 150, 12)]
    prior = ArticulationPrior.fit([np.column_stack([ring.real, ring.imag]) for ring in ellipses])
    assert (len(prior.sections), prior.moving) == (2, [])
    assert ArticulationPrior.fit(drawn("fork", 20)[1]).moving == []
    assert {"arm1", "arm2"} <= {*prior_of("ABCDEFGHIJ").moving} - {"head"}


def test_a_straight_arm_swings_on_an_arc(prior_of):
    frames = [figure("person", {"shoulder1": 45 + 80 * part, "elbow1": 0}, turn=90 * part) for part in PARTS]
    paths = prior_of("ABCDEFGHIJ").trajectories(frames)
    np.testing.assert_allclose(paths["arm1"].tips, [frame.tips["arm1"] for frame in frames], atol=4)
    assert paths["arm1"].swing == pytest.approx(np.std(80 * PARTS, ddof=1), rel=0.2)
    assert np.polyfit(80 * PARTS, paths["arm1"].angles, 1)[0] == pytest.approx(1, abs=0.2)
    assert [name for name, path in paths.items() if path.moves] == ["arm1"]
    assert not any(path.joint for path in paths.values())


@pytest.mark.parametrize("shoulder", [0, 40])
def test_the_elbow_is_found_where_it_is(prior_of, shoulder):
    frames = [figure("person", {"shoulder1": 60 + shoulder * part, "elbow1": 70 * part}) for part in PARTS]
    paths = prior_of("ABCDEFGHIJ").trajectories(frames)
    joint = paths["arm1"].joint
    assert [name for name, path in paths.items() if path.joint] == ["arm1"]
    assert joint.point == pytest.approx(frames[joint.frame].joints["elbow1"], abs=8)
    assert joint.angle == pytest.approx(frames[joint.frame].pose["elbow1"], abs=15)


def test_left_and_right_hold_while_the_arms_change_roles():
    def person(part, individual=None):
        return figure("person", {"shoulder1": 40 + 90 * part, "shoulder2": 130 - 90 * part}, individual=individual)

    prior = ArticulationPrior.fit([person(seed / 50, seed) for seed in range(8)])
    frames = [person(part) for part in PARTS[:8]]
    paths = prior.name_after(frames[0], frames[0].tips).trajectories(frames)
    np.testing.assert_allclose(paths["arm1"].tips, [frame.tips["arm1"] for frame in frames], atol=4)


def test_a_sequence_may_lack_a_section_but_not_be_empty(prior_of):
    disc = shapely.Point(0, 0).buffer(50)
    assert prior_of("ABCDE").trajectories([figure("person"), disc])["leg1"].frames.tolist() == [0]
    with pytest.raises(InputError, match="at least one frame"):
        prior_of("ABCDE").trajectories([])


def test_real_arms_keep_their_sides(data):
    frames = diskel.skeletonize_all(diskel.read_shapes(data / "actions/wave2/ira_wave2.tif"))
    middles = np.array([frame.shape.polygon.centroid.x for frame in frames])
    paths = ArticulationPrior.fit(frames).trajectories(frames).values()
    arms = sorted(paths, key=lambda path: path.swing)[-2:]
    shares = sorted(np.mean(arm.tips[:, 0] > middles[arm.frames]) for arm in arms)
    assert shares == pytest.approx([0, 1], abs=0.03)
    assert all(len(arm.frames) > 0.9 * len(frames) for arm in arms)
