"""``diskel demo``."""

from pathlib import Path

import shapely

import diskel
from diskel import samples
from diskel.cli.head_start import expect_matching
from diskel.cli.options import Picture
from diskel.cli.output import TABLE, Printing
from diskel.matching import Match
from diskel.priors import ArticulationPrior
from diskel.shape import Shape

_SEED = 100  # past those of the examples
_PICTURE_SIZE = (12.0, 7.2)
_PEOPLE, _MARKED = 24, 5  # the examples of the prior, and those of them with their joints marked
_LUMP_RADIUS = 20


def demo(*, output: Picture = Path("diskel-demo.png"), printing: Printing = TABLE) -> None:
    """Cut a real horse into parts, learn a prior and classify new figures, in one picture. It needs no files.

    Parameters
    ----------
    output
        The picture to write: .png, .svg or .pdf.
    """
    from skimage.data import horse

    expect_matching()
    examples = samples.sample_figures()
    classifier = diskel.ShapeClassifier().fit(examples, [example.kind for example in examples])
    queries = [diskel.read_shape(~horse(), name="real horse")]
    queries += [samples.random_figure(kind, _SEED, scramble=True, name=f"new {kind}").shape for kind in samples.KINDS]
    answers = [classifier.explain(query) for query in queries]
    rows = [
        {"shape": query.name, "label": one.label, "probability": one.probability, "most like": one.neighbor.name}
        for query, one in zip(queries, answers, strict=True)
    ]
    if output:
        likeness = diskel.match(queries[0], examples[answers[0].neighbor.index])
        _draw(likeness, queries[1:], [str(answer.label) for answer in answers[1:]], output)
    printing.show(rows, json={"predictions": rows, "picture": str(output)})
    if printing.table:
        right = sum(answer.label == kind for answer, kind in zip(answers, ["horse", *samples.KINDS], strict=True))
        print(f"\n{right} of {len(rows)} right, from {len(examples)} generated examples. The picture is in {output}.")


def _draw(horse: Match, figures: list[Shape], captions: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    from diskel import plot

    figure = Figure(_PICTURE_SIZE, layout="constrained")
    rows = figure.add_gridspec(3, 1, height_ratios=[5, 4.5, 2.7])
    top, middle, bottom = (figure.add_subfigure(rows[row]) for row in range(3))
    skeleton, parts, match = top.subplots(1, 3, width_ratios=[1, 1, 2])
    plot.draw_skeleton(horse.first, skeleton).set_title("A real horse's skeleton")
    plot.draw_parts(horse.first, parts).set_title("Its parts")
    plot.draw_match(horse, match).set_title("Its nearest example, limb for limb")

    prior = _learn_people()
    new = [samples.random_figure("person", _SEED + number, name="") for number in range(4)]
    spoiled = new[0].shape.polygon | shapely.Point(new[0].joints["knee1"]).buffer(_LUMP_RADIUS)
    limbs, landmarks, fault = middle.subplots(1, 3, width_ratios=[2, 2, 1.3])
    plot.draw_limbs(prior, new[:2], limbs, columns=2).set_title("Limbs named by a learned prior")
    plot.draw_landmarks(prior, new[2:], landmarks, columns=2).set_title(f"Joints, from {_MARKED} marked examples")
    plot.draw_explanation(prior, spoiled, fault).set_title("A fault found")

    for ax in (limbs, landmarks):
        ax.legend([], frameon=False)  # The third panel names the colours.

    sheet = plot.draw_sheet(figures, bottom.subplots(), show="parts", columns=len(figures), captions=captions)
    sheet.set_title("New figures at any angle, and what they are taken for")
    for ax in figure.axes:
        ax.set_anchor("N")
    plot.save_picture(sheet, path)


def _learn_people() -> ArticulationPrior:
    people = [samples.random_figure("person", seed) for seed in range(_PEOPLE)]
    marks = [person.joints if number < _MARKED else None for number, person in enumerate(people)]
    return ArticulationPrior.fit(people, landmarks=marks, mirror=False).name_after(people[0], people[0].tips)
