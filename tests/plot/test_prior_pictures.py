from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, PathPatch
from matplotlib.text import Text

import diskel
from diskel import plot
from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import detached_axes
from diskel.plot.priors.overview import overview_size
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
    middles = np.array([(box.min + box.max) / 2 for box in boxes[:-1]])
    np.testing.assert_allclose(middles, prior.sections["arm1"].points, atol=1e-5)
    assert ax.texts[0].get_text().startswith("person-J")
    with pytest.raises(InputError, match="no section 'tail'"):
        plot.draw_poses(prior, "tail", ax)


def test_a_free_section_has_no_ellipse(prior, ax):
    assert len(plot.draw_prior(prior.declare(head="free"), ax).patches) == 4


def test_only_the_unlikely_limb_is_marked_and_its_fault_is_drawn(prior, ax):
    plot.draw_explanation(prior, PEOPLE["T"], ax)
    assert [text.get_text().split()[0] for text in ax.texts if text.get_color() == colours.WRONG] == ["leg1"]
    [fault] = [finding.fault for finding in prior.explain(PEOPLE["T"]) if finding.fault is not None]
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), fault)


@pytest.mark.parametrize("kind", ["fork", "palm", "hand"])
def test_no_labels_cover_one_another(kind):
    shape = diskel.samples.figure(kind, turn=90, size=140)
    prior = diskel.ArticulationPrior.fit([shape])
    figure = plot.draw_overview(prior, detached_axes(overview_size(prior))).figure
    figure.draw_without_rendering()
    texts = [text for ax in figure.axes[0].child_axes for text in (*ax.texts, *getattr(ax.legend_, "texts", ()))]
    boxes = [Text.get_window_extent(text) for text in texts]
    assert len(boxes) > 12
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_sheet_gives_each_name_one_colour(prior, ax):
    plot.draw_limbs(prior, [PEOPLE["B"], PEOPLE["M"]], ax)
    legend = dict(zip((text.get_text() for text in ax.legend_.texts), ax.legend_.legend_handles, strict=True))
    heads = [one for one in ax.patches if one.get_facecolor()[:3] == legend["head"].get_facecolor()[:3]]
    middles = [head.get_path().vertices.mean(axis=0) for head in heads]
    np.testing.assert_allclose(middles, [(0, -0.33), (1, -0.33)], atol=0.15)


def test_a_missing_limb_is_not_painted(prior, ax):
    person = PEOPLE["A"].shape.polygon
    lame = person - prior.parts(PEOPLE["A"])["arm1"].polygon.buffer(2)
    assert "missing: arm1" in plot.draw_explanation(prior, lame, ax).get_title()
    assert len(ax.collections[0].get_segments()) == len(prior.sections) - 1


def test_no_two_landmarks_look_alike(ax):
    marks = {f"point{number}": point for number, point in enumerate(PEOPLE["A"].shape.polygon.exterior.coords[:12])}
    plot.draw_landmarks(diskel.ArticulationPrior.fit([PEOPLE["A"]], [marks]), [PEOPLE["B"]], ax)
    assert len({(key.get_color(), key.get_marker()) for key in ax.legend_.legend_handles}) == 12
    assert len({(*dots.get_facecolor()[0], len(dots.get_paths()[0])) for dots in ax.collections}) == 12


def test_each_limb_has_a_plot_of_its_angle_against_the_frame(prior, ax):
    paths = prior.trajectories([PEOPLE[letter] for letter in "FGA"])
    for row, path in zip(plot.draw_trajectories(paths, ax).child_axes, paths.values(), strict=True):
        np.testing.assert_array_equal(row.lines[1].get_data(), [path.frames, path.angles])


def test_components_and_scores(prior, ax):
    assert len(plot.draw_components(prior, ax, count=2).patches) == 10
    dots = plot.draw_scores(prior, None, Figure().add_subplot(), components=(0, 2)).collections[0].get_offsets()
    np.testing.assert_allclose(dots, prior.scores(prior.examples)[:, [0, 2]])
    with pytest.raises(InputError, match="no component 9"):
        plot.draw_scores(prior, None, ax, components=(0, 9))


def test_feedback_shows_both_lists(prior, ax):
    gallery = diskel.Gallery([PEOPLE[letter] for letter in "BMT"])
    halves = plot.draw_feedback(PEOPLE["A"], gallery, prior, ax, k=2).child_axes
    for half, used in zip(halves, (None, prior), strict=True):
        hits = gallery.search(PEOPLE["A"], k=2, prior=used, mirror=False)
        assert [text.get_text() for text in half.texts[1:]] == [f"{hit.name}\n{hit.distance:.3f}" for hit in hits]


def test_a_prior_shows_itself_in_a_notebook(prior):
    assert prior._repr_png_().startswith(b"\x89PNG")
