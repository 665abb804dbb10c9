"""The command that makes new shapes."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from cyclopts import Parameter
from cyclopts.validators import Number

from diskel.cli.guard import Writes
from diskel.cli.options import Picture
from diskel.cli.output import TABLE, Printing
from diskel.io.label_images import LABEL_IMAGE, check_label_path, save_label_images
from diskel.priors import ArticulationPrior
from diskel.shape import Shape

_MOST_DRAWN = 48


def sample_shapes(
    prior: Path,
    /,
    *,
    count: Annotated[int, Parameter(name=["--count", "-n"], validator=Number(gte=1))] = 12,
    seed: int = 0,
    masks: Annotated[Path | None, Writes(LABEL_IMAGE)] = None,
    output: Picture = None,
    printing: Printing = TABLE,
) -> None:
    """Make new shapes of the prior's kind. --csv and --json print their outlines, which diskel reads as shapes.

    Parameters
    ----------
    prior
        A saved prior.
    count
        How many.
    seed
        The same seed gives the same shapes.
    masks
        A file to write of their masks, white on black: .tif with a page for each, or .png for one.
    output
        A picture to write of the first 48: .png, .svg or .pdf.
    """
    if masks:
        check_label_path(masks, count)
    loaded = ArticulationPrior.load(prior)
    shapes = loaded.sample(count, seed)
    if printing.table:
        judged = zip(shapes, loaded.plausibilities(shapes).tolist(), strict=True)
        printing.show(
            {"shape": shape.name, "area": shape.polygon.area, "plausibility": value} for shape, value in judged
        )
    else:
        points = (
            {"name": shape.name, "x": x, "y": y} for shape in shapes for x, y in shape.polygon.exterior.coords[:-1]
        )
        printing.show(points, json=_as_features(shapes) if printing.json else None)
    if masks:
        save_label_images((shape.mask * np.uint8(255) for shape in shapes), masks)
    if output:
        from diskel.plot import canvas, sheets

        shown = shapes[:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(shown)))
        canvas.save_picture(sheets.draw_sheet(shown, ax, show="shape"), output)


def _as_features(shapes: list[Shape]) -> dict[str, Any]:
    geometries = ((shape.name, shape.polygon.__geo_interface__) for shape in shapes)
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": geometry} for name, geometry in geometries
    ]
    return {"type": "FeatureCollection", "features": features}
