"""The classifier finds out what decides the classes."""

import numpy as np
import pytest
from shapely import affinity
from sklearn.metrics import log_loss

import diskel
from diskel import ShapeClassifier, ShapeEmbedding, samples
from diskel.classifier import cross_validate
from diskel.classifier.training import train


def test_upright_letters_are_told_apart_by_how_they_stand(letters):
    (shapes, labels), (fresh, truth) = letters(5, 0), letters(3, 1)
    assert ShapeClassifier().fit(shapes, labels).predict(fresh).tolist() == truth
    nearest = diskel.distance_matrix(fresh, shapes).argmin(axis=1)
    assert np.mean(np.take(labels, nearest) == truth) < 0.7


def test_standing_as_another_class_does_not_overrule_the_shape():
    kinds = ["fork", "fish", "hand", "cat"]
    taught = [samples.random_figure(kind, seed).shape.polygon for kind in kinds for seed in range(4)]
    classifier = ShapeClassifier().fit(taught, np.repeat(kinds, 4))
    fresh = [samples.random_figure(kind, 9).shape.polygon for kind in kinds]
    turned = [affinity.rotate(affinity.scale(one, flip), turn) for one in fresh for flip, turn in [(1, 90), (-1, 200)]]
    assert classifier.predict(turned).tolist() == np.repeat(kinds, 2).tolist()


def test_max_turn_parts_a_shape_from_its_turned_self(letters):
    [b, *_], _ = letters(1, 0)
    classifiers = (ShapeClassifier(reject=True, max_turn=max_turn).fit([b], ["b"]) for max_turn in (180, 20))
    assert [one.predict([affinity.rotate(b, 180)])[0] for one in classifiers] == ["b", "none of these"]


def test_a_fine_margin_can_decide(blobs):
    labels = ["smooth"] * 12 + ["toothed"] * 12
    classifier = ShapeClassifier().fit(blobs(12, 0) + blobs(12, 1, teeth=50), labels)
    assert classifier.score(blobs(12, 2) + blobs(12, 3, teeth=50), labels) == 1


def test_holes_count_unless_they_are_filled(blobs):
    labels, fresh = ["full"] * 6 + ["ring"] * 6, blobs(6, 2) + blobs(6, 2, hole=True)
    taught = blobs(6, 0) + blobs(6, 1, hole=True)
    assert ShapeClassifier().fit(taught, labels).score(fresh, labels) == 1
    full, rings = np.split(ShapeClassifier(holes=False).fit(taught, labels).predict_proba(fresh), 2)
    assert full == pytest.approx(rings, abs=0.1)


def test_size_counts_only_on_request(blobs):
    sizes, labels = (60, 80, 110), np.repeat(["small", "middling", "large"], 5)
    taught, fresh = ([one for size in sizes for one in blobs(5, seed(size), size=size)] for seed in (int, lambda _: 1))
    assert ShapeClassifier(size=True).fit(taught, labels).score(fresh, labels) == 1
    small, _, large = np.split(ShapeClassifier().fit(taught, labels).predict_proba(fresh), 3)
    assert small == pytest.approx(large, abs=0.02)


def test_labels_that_mean_nothing_get_even_chances(blobs):
    classifier = ShapeClassifier().fit(blobs(40, 0), np.arange(40) % 2)
    assert classifier.predict_proba(blobs(12, 1)).max(axis=1).mean() < 0.7


def test_groups_and_copies_do_not_flatter_the_examples(blobs):
    """Each blob has a label of its own choosing, and three like it. Only those could tell its label."""
    originals, labels = blobs(16, 0), np.repeat(np.arange(16) % 2, 3)
    copies = [affinity.rotate(one, turn) for one in originals for turn in (0, 90, 180)]
    frames = [affinity.scale(one, stretch) for one in originals for stretch in (1, 1.1, 1.2)]
    for classifier in (
        ShapeClassifier().fit(copies, labels),
        ShapeClassifier().fit(frames, labels, np.arange(48) // 3),
    ):
        assert classifier.predict_proba(blobs(12, 1)).max(axis=1).mean() < 0.75


def test_more_examples_than_the_basis_are_all_learned_from(blobs, monkeypatch):
    monkeypatch.setattr(train, "_EXACT_UP_TO", 8)
    monkeypatch.setattr(train, "_SAMPLED_BASIS", 8)
    monkeypatch.setattr(train, "_MOST_HELD_OUT", 5)
    labels = [0] * 10 + [1] * 10
    classifier = ShapeClassifier().fit(blobs(10, 0) + blobs(10, 1, teeth=50), labels)
    assert classifier.score(blobs(10, 2) + blobs(10, 3, teeth=50), labels) == 1


@pytest.mark.parametrize(
    ("options", "parted"), [({}, 0), ({"max_turn": 20}, 2), ({"max_turn": 20, "mirror": False}, 3)]
)
def test_the_embedding_tells_how_a_shape_stands_on_request(letters, options, parted):
    [b, *_], _ = letters(1, 0)
    embedding = ShapeEmbedding(**options)
    own, *others = embedding.transform([affinity.scale(b, x, y) for x in (1, -1) for y in (1, -1)])
    assert np.sum(np.linalg.norm(others - own, axis=1) > 0.4) == parted
    assert embedding.transform([]).shape == (0, len(own))


def test_priors_have_a_say_where_pose_decides():
    joint, (low, high) = next(iter(samples.joint_ranges("scissors").items()))

    def scissors(seeds):
        angles = [low + share * (high - low) for share in (0.4, 0.6)]
        return diskel.skeletonize_all(
            samples.random_figure("scissors", seed, {joint: a}) for a in angles for seed in seeds
        )

    fresh, truth = scissors(range(20, 28)), np.repeat([0, 1], 8)
    taught = scissors(range(5)), np.repeat([0, 1], 5)
    plain, posed = (
        log_loss(truth, ShapeClassifier(priors).fit(*taught).predict_proba(fresh)) for priors in (False, True)
    )
    assert posed < 0.8 * plain


def test_real_letters_that_differ_only_in_stance(data):
    folder = diskel.read_files([data / "glyphs" / letter for letter in "bdpq"])
    labels, fonts = [path.parent.name for path in folder.paths], [path.stem.split("_")[0] for path in folder.paths]
    assert cross_validate(folder.shapes, labels, fonts).accuracy > 90
