"""A damaged copy of a saved file is refused by name, or holds what the whole one does.

DISKEL_FUZZ sets the number of cases.
"""

import os
from pathlib import Path

import numpy as np
import pytest

import diskel
from diskel.errors import FormatError
from diskel.io import storage

LOADERS = {
    "gallery": diskel.Gallery.load,
    "classifier": diskel.ShapeClassifier.load,
    "prior": diskel.ArticulationPrior.load,
    "chamfer-index": diskel.retrieval.ChamferIndex.load,
    "hand-database": diskel.hands.HandDatabase.load,
    "puppet": diskel.puppet.Puppet.load,
}
CASES = -(-int(os.environ.get("DISKEL_FUZZ", "300")) // len(LOADERS))


def damage(whole, rng):
    """Half the damage falls near the ends, where the headers are and no checksum guards them."""
    place = rng.integers(len(whole)) if rng.random() < 0.5 else rng.integers(-min(1500, len(whole)), 200) % len(whole)
    length = rng.choice([1, 1, 4, 64, 4096])
    head, tail = whole[:place], whole[place + length :]
    return [
        head,
        head + tail,
        head + rng.bytes(length) + tail,
        head + bytes(length) + tail,
        head + rng.bytes(length) + whole[place:],
        head + bytes([whole[place] ^ 1 << rng.integers(8)]) + whole[place + 1 :],
        whole.replace(b"\n", b"\r\n"),
    ][rng.integers(7)]


@pytest.mark.parametrize("name", LOADERS)
def test_damage_is_refused_or_harmless(name, tmp_path):
    fixture, path, rng = (
        Path(__file__).parent / "fixtures" / f"{name}.diskel",
        tmp_path / name,
        np.random.default_rng(0),
    )
    kind, messages = storage.kind_of(fixture), []
    for _ in range(CASES):
        path.write_bytes(damage(fixture.read_bytes(), rng))
        try:
            LOADERS[name](path)
        except FormatError as error:
            messages.append(str(error))
        else:
            np.testing.assert_equal(vars(storage.load(path, kind)), vars(storage.load(fixture, kind)))
    assert len(messages) > CASES / 2
    assert all(message.startswith(str(path)) for message in messages)


@pytest.mark.parametrize("name", ["gallery", "classifier", "chamfer-index"])
def test_what_stays_on_disk_answers_as_what_is_read_at_once(name, tmp_path, monkeypatch):
    def answer(opened):
        if name == "chamfer-index":
            return opened.search(opened.images[1])
        horse = diskel.samples.figure("horse")
        return opened.search(horse, 1, candidates=1) if name == "gallery" else opened.explain(horse).neighbor

    whole = LOADERS[name](Path(__file__).parent / "fixtures" / f"{name}.diskel")
    monkeypatch.setattr(storage, "LARGE_FROM_BYTES", 0)
    whole.save(tmp_path / name)
    assert answer(LOADERS[name](tmp_path / name)) == answer(whole)
