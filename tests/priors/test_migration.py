"""Files that releases have saved."""

from pathlib import Path

import numpy as np
import pytest
import shapely

from diskel import ArticulationPrior
from diskel.io import storage
from diskel.samples import postures

FIXTURES = Path(__file__).parents[1] / "fixtures"


def tips(prior, shape):
    return {finding.name: finding.tip for finding in prior.explain(shape)}


def test_people_keep_their_names_and_examples(people):
    prior = ArticulationPrior.load(FIXTURES / "prior.diskel")
    assert (prior.count, prior.mirror, prior.sections["arm2"].kind) == (8, False, "free")
    assert [*prior.sections] == ["leg2", "leg1", "arm1", "head", "arm2"]
    assert sorted(shape.name for shape in prior.examples) == [f"person-{letter}" for letter in "ABCDEFGH"]
    found = tips(prior, people["T"])
    assert all(found[name] == pytest.approx(tip, abs=5) for name, tip in postures()["T"].tips.items())
    assert prior.plausibility(people["T"]) < 0.05 < prior.plausibility(people["M"])


def test_a_given_gaussian_keeps_its_numbers_and_its_meaning(drawn, tmp_path):
    """The file holds twelve scrambled cats. Their tails were given twice the covariance that they showed."""
    given = storage.load(FIXTURES / "prior-declared.diskel", "prior").values["sections"]["tail"]
    figures, cats = drawn("cat", 14)
    ArticulationPrior.load(FIXTURES / "prior-declared.diskel").save(tmp_path / "again.diskel")
    again = ArticulationPrior.load(tmp_path / "again.diskel")
    for prior in (again, again.update(cats[12:])):
        tail = prior.sections["tail"]
        assert (prior.theta, prior.sections["head"].kind, tail.frame_name) == (2, "rigid", given["frame"])
        assert [tail.mean.tolist(), tail.covariance.tolist()] == given["gaussian"]
        assert np.median(tail.mahalanobis(tail.points)) < 1.5
        parts = prior.parts(cats[13])
        assert all(parts[name].polygon.distance(shapely.Point(tip)) < 2 for name, tip in figures[13].tips.items())


def test_a_file_with_a_plan_keeps_its_landmarks(people):
    """Of release 0.2: the postures A to H, with the tips of A marked."""
    prior = ArticulationPrior.load(FIXTURES / "prior-with-plan.diskel")
    assert (len(prior.examples), prior.sections["arm2"].kind) == (8, "free")
    for found in (tips(prior, people["M"]), prior.landmarks(people["M"])):
        assert all(found[name] == pytest.approx(tip, abs=12) for name, tip in postures()["M"].tips.items())


def test_a_file_with_its_calibration_judges_as_it_did(people):
    """The postures A to H again. The tips of A are marked, and saved with their descriptions."""
    prior = ArticulationPrior.load(FIXTURES / "prior-calibrated.diskel")
    assert prior.plausibility(people["T"]) < 0.05 < prior.plausibility(people["M"])
    found = prior.landmarks(people["M"])
    assert all(found[name] == pytest.approx(tip, abs=12) for name, tip in postures()["M"].tips.items())
