"""``diskel demo``."""

from pathlib import Path

import diskel
from diskel import samples
from diskel.cli.options import Picture
from diskel.cli.output import TABLE, Printing
from diskel.matching import Match
from diskel.shape import Shape

_SEED = 100  # past those of the examples
_PICTURE_SIZE = (12.0, 8.5)


def demo(*, output: Picture = Path("diskel-demo.png"), printing: Printing = TABLE) -> None:
    """Classify a real horse and some new figures by the sample figures, and save a picture. It needs no files.

    Parameters
    ----------
    output
        The picture to write: .png, .svg or .pdf.
    """
    from skimage.data import horse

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
        _draw(answers[0].match, queries[1:], [f"taken for {answer.label}" for answer in answers[1:]], output)
    printing.show(rows, json={"predictions": rows, "picture": str(output)})
    if printing.table:
        right = sum(answer.label == kind for answer, kind in zip(answers, ["horse", *samples.KINDS], strict=True))
        print(f"\n{right} of {len(rows)} right, from {len(examples)} generated examples. The picture is in {output}.")


def _draw(horse: Match, figures: list[Shape], captions: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    from diskel import plot

    figure = Figure(_PICTURE_SIZE, layout="constrained")
    grid = figure.add_gridspec(2, 4, height_ratios=[3, 5])
    left, middle, right, bottom = map(figure.add_subplot, [grid[0, 0], grid[0, 1], grid[0, 2:], grid[1, :]])
    plot.draw_skeleton(horse.first, left).set_title("A real horse's skeleton")
    plot.draw_sections(horse.first, middle).set_title("Its sections")
    plot.draw_match(horse, right).set_title("Its nearest example, limb for limb")
    plot.draw_sheet(figures, bottom, columns=5, captions=captions).set_title("New figures, at any angle")
    for ax in (left, middle, right):
        ax.set_anchor("N")
    plot.save_picture(bottom, path)
