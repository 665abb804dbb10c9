import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, PathPatch

import diskel
from diskel import plot
from diskel.errors import InputError
from diskel.plot import colours
from diskel.samples import postures

PEOPLE = postures()


@pytest.fixture(scope="module")
def prior():
    prior = diskel.ArticulationPrior.fit([PEOPLE[letter] for letter in "ACDEFGQRS"], mirror=False)
    return prior.name_after(PEOPLE["A"], PEOPLE["A"].tips)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_ellipse_is_at_two_sigma_and_each_silhouette_at_its_point(prior, ax):
    plot.draw_poses(prior, "arm1", ax, others=[PEOPLE["J"]])
    (ellipse,) = (patch for patch in ax.patches if isinstance(patch, Ellipse))
    rim = ellipse.get_patch_transform().transform([(1, 0), (0, 1), (0.6, -0.8)])
    assert prior.sections["arm1"].mahalanobis(rim) == pytest.approx(2)
    boxes = [patch.get_path().get_extents() for patch in ax.patches if isinstance(patch, PathPatch)]
    np.testing.assert_allclose(
        [(box.min + box.max) / 2 for box in boxes[:-1]], prior.sections["arm1"].points, atol=1e-6
    )
    assert ax.texts[0].get_text().startswith("person-J")
    with pytest.raises(InputError, match="no section 'tail'"):
        plot.draw_poses(prior, "tail", ax)


def test_a_free_section_has_no_ellipse(prior, ax):
    assert len(plot.draw_prior(prior.declare(head="free"), ax).patches) == 4


def test_only_the_unlikely_limb_is_marked(prior, ax):
    plot.draw_explanation(prior, PEOPLE["T"], ax)
    assert [text.get_text().split()[0] for text in ax.texts if text.get_color() == colours.WRONG] == ["leg1"]


def test_trajectories_pass_through_the_coordinates(prior, ax):
    paths = prior.trajectories([PEOPLE[letter] for letter in "FGA"])
    plot.draw_trajectories(paths, ax)
    for line, path in zip(ax.lines, paths.values(), strict=True):
        np.testing.assert_array_equal(line.get_xydata(), path.coordinates)


def test_feedback_shows_both_lists(prior, ax):
    gallery = diskel.Gallery([PEOPLE[letter] for letter in "BMT"])
    halves = plot.draw_feedback(PEOPLE["A"], gallery, prior, ax, k=2).child_axes
    for half, used in zip(halves, (None, prior), strict=True):
        hits = gallery.search(PEOPLE["A"], k=2, prior=used, mirror=False)
        assert [text.get_text() for text in half.texts[1:]] == [f"{hit.name}\n{hit.distance:.3f}" for hit in hits]


def test_a_prior_shows_itself_in_a_notebook(prior):
    assert prior._repr_png_().startswith(b"\x89PNG")
