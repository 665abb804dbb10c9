import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from diskel import Section, bookstein_coordinates, la_coordinates, skeletonize
from diskel.errors import InputError
from diskel.samples import figure

numbers = st.integers(-1000, 1000).map(lambda n: n / 10)
quadruples = arrays(float, (4, 2), elements=numbers, fill=st.nothing())
matrices = arrays(float, (2, 2), elements=numbers, fill=st.nothing()).filter(lambda m: abs(np.linalg.det(m)) > 1)
shifts = arrays(float, 2, elements=numbers)


def similarity(angle, scale):
    return scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


similarities = st.builds(similarity, st.floats(0, 7), st.floats(0.01, 100))


@given(quadruples, matrices, shifts)
def test_la_coordinates_solve_their_equation_and_survive_affine_maps(points, matrix, shift):
    basis = points[1:3] - points[0]
    assume(abs(np.linalg.det(basis)) > 1)
    coordinates = la_coordinates(*points)
    np.testing.assert_allclose(coordinates @ basis, points[3] - points[0], atol=1e-6)
    np.testing.assert_allclose(la_coordinates(*points @ matrix + shift), coordinates, rtol=1e-6, atol=1e-6)


@given(quadruples, similarities, shifts)
def test_bookstein_coordinates_survive_similarities(points, matrix, shift):
    points = points[:3]
    assume((points[0] != points[1]).any())
    coordinates = bookstein_coordinates(*points)
    np.testing.assert_allclose(bookstein_coordinates(*points @ matrix + shift), coordinates, atol=1e-6)
    np.testing.assert_allclose(bookstein_coordinates(*points * (1, -1)), coordinates * (1, -1), atol=1e-9)
    np.testing.assert_allclose(bookstein_coordinates(*points[:2], points[:2]), [(0, 0), (1, 0)], atol=1e-12)


def test_a_shear_changes_bookstein_coordinates():
    assert bookstein_coordinates((0, 0), (2, 0), (0, 2)).tolist() == [0, 1]
    assert bookstein_coordinates((0, 0), (2, 0), (3, 2)).tolist() == [1.5, 1]


@pytest.mark.parametrize(
    ("function", "points", "message"),
    [
        (la_coordinates, [(0, 0), (1, 1), (3, 3), (0, 1)], "on one line"),
        (la_coordinates, [(0, 0), (0, 0), (3, 3), (0, 1)], "on one line"),
        (la_coordinates, [(0, 0), (1, 0), (0, 1), (np.nan, 1)], "two finite numbers"),
        (bookstein_coordinates, [(2, 2), (2, 2), (0, 1)], "same point"),
        (bookstein_coordinates, [(0, 0, 0), (2, 2), (0, 1)], "two finite numbers"),
    ],
)
def test_points_that_make_no_frame(function, points, message):
    with pytest.raises(InputError, match=message):
        function(*points)


@pytest.mark.parametrize(
    ("before", "after", "frame", "coordinates"),
    [
        pytest.param((-2, 2), (2, 2), "affine", (1.25, 1.75), id="sound"),
        pytest.param((-2, 0.1), (2, 0.1), "bookstein", (0.75, 1.475), id="nearly collinear"),
        pytest.param((2, 0), (-3, 9), "bookstein", (0.5, 3), id="far after"),
        pytest.param((-3, 9), (2, 0), "bookstein", (0.5, 3), id="far before"),
        pytest.param((2, 0), (2, 0), "bookstein", (0.5, 3), id="one indentation"),
        pytest.param((0, 0), (2, 0), "bookstein", (0.5, 3), id="end on an indentation"),
    ],
)
def test_degenerate_frames_fall_back_to_bookstein(before, after, frame, coordinates):
    section = Section(*np.array([(0, 0), before, after, (1, 6)], float))
    assert section.frame == frame
    np.testing.assert_allclose(section.coordinates, coordinates)
    assert len(section.corners) == {"affine": 4, "bookstein": 3}[frame]


def test_the_fallback_does_not_magnify_noise_as_a_nearly_collinear_frame_would():
    first, second = (np.array([(0, shift), (-2, 0.1), (2, 0.1), (1, 6)]) for shift in (0, 0.05))
    assert np.abs(la_coordinates(*first) - la_coordinates(*second)).min() > 10
    np.testing.assert_allclose(Section(*first).coordinates, Section(*second).coordinates)


def test_a_section_is_a_protrusion_between_its_neighbours():
    skeleton = skeletonize(figure("hand"))
    branches = skeleton.branches
    for index, section in enumerate(skeleton.sections):
        limb = branches[2 * index]
        expected = limb.end, branches[2 * index - 1].tip, branches[2 * index + 1].tip, limb.tip
        np.testing.assert_array_equal([section.end, section.before, section.after, section.tip], expected)


def arm_section(shoulder, **view):
    person = figure("person", {"shoulder1": shoulder, "elbow1": 0}, **view)
    return min(skeletonize(person).sections, key=lambda section: np.hypot(*section.tip - person.tips["arm1"]))


def test_coordinates_follow_the_pose_and_not_the_view():
    level, raised = arm_section(90), arm_section(135)
    assert level.frame == raised.frame == "affine"
    change = np.hypot(*level.coordinates - raised.coordinates)
    assert np.hypot(*level.coordinates - arm_section(90, turn=50, size=400).coordinates) < change / 2
    assert np.hypot(*level.coordinates - arm_section(90, mirror=True).coordinates[::-1]) < change / 2
