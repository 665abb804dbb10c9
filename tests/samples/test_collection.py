from pathlib import Path

import numpy as np
from PIL import Image

from diskel.samples import postures, write_samples

SHAPES = Path(__file__).parents[2] / "shapes"


def test_the_postures_are_as_the_paper_describes():
    people = postures()
    rise = {letter: person.joints["shoulder1"][1] - person.tips["arm1"][1] for letter, person in people.items()}
    assert "".join(people) == "ABCDEFGHIJKLMNOPQRST"
    assert all(rise[letter] > 25 for letter in "ACELMNOP")
    assert abs(rise["G"]) < 1
    assert all(rise[letter] < -50 for letter in "BDFJK")
    assert [letter for letter, person in people.items() if person.pose["hip1"] > 30] == ["T"]


def test_the_shapes_folder_is_what_the_generator_writes(tmp_path):
    write_samples(tmp_path)
    names = {path.relative_to(tmp_path) for path in tmp_path.rglob("*.png")}
    assert names == {path.relative_to(SHAPES) for path in SHAPES.rglob("*.png")}
    for name in names:
        with Image.open(tmp_path / name) as fresh, Image.open(SHAPES / name) as kept:
            # Another processor may round a pixel on the outline the other way.
            assert np.not_equal(fresh, kept).sum() <= 3, name
