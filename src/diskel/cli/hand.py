"""``diskel hand``: build the database of rendered hands, find the pose in photos, and measure how well that works."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from diskel import hands, plot
from diskel.cli.guard import Writes
from diskel.cli.options import OUTPUT, Jobs, Picture
from diskel.cli.output import TABLE, Printing, print_error
from diskel.core.batch import progress
from diskel.core.printable import printable
from diskel.errors import InputError
from diskel.hands.model.bones import checked_angles
from diskel.hands.model.shapes import resolve_names
from diskel.io.outputs import saved
from diskel.io.text import read_json

app = App(name="hand", help="Find the 3D pose of a hand in a photo.")

Database = Annotated[Path | None, Parameter(help="A saved database. By default, the built-in one.")]
Among = Annotated[str | None, Parameter(help="The shapes to choose from, as 0123456789 or a,b,y. By default, all.")]
Hand = Annotated[Literal["auto", "right", "left"], Parameter(help="Which hand it is, as the photo shows it.")]


@app.command
def build(
    *,
    output: Annotated[Path | None, Writes(saved("hand database")), OUTPUT] = None,
    shapes: Path | None = None,
    viewpoints: int = 86,
    turns: int = 48,
    jobs: Jobs = -1,
) -> None:
    """Render the database. With no options, make sure that the built-in one is in the cache.

    Parameters
    ----------
    output
        Where to save a database of your own.
    shapes
        A JSON file of shapes to add or replace: {"name": [20 angles], ...}.
    viewpoints
        How many directions to see each shape from.
    turns
        How many turns of each view in the picture's plane.
    """
    if output is None:
        if (shapes, viewpoints, turns) != (None, 86, 48):
            raise InputError("a database of your own needs --output FILE")
        database, output = hands.HandDatabase.default(jobs), hands.cache_path()
    else:
        database = hands.HandDatabase.build({**hands.HAND_SHAPES, **_read_shapes(shapes)}, viewpoints, turns, jobs)
        database.save(output)
    print(f"{printable(output)}: {len(database):,} poses of {len(database.shapes)} shapes")


@app.command
def pose(
    photo: Path,
    /,
    *more: Path,
    among: Among = None,
    mask: Path | None = None,
    box: tuple[float, float, float, float] | None = None,
    hand: Hand = "auto",
    k: Annotated[int, Parameter(name="-k")] = 5,
    output: Picture = None,
    database: Database = None,
    printing: Printing = TABLE,
) -> int:
    """Find the pose of the hand in each photo. The exit status is 1 if any gave none.

    Parameters
    ----------
    photo
        One hand on a plain or dark ground, unless there is a mask.
    more
        More photos.
    mask
        A picture of the photo's size that is bright on the hand.
    box
        The part of the photo to look in: left, top, right and bottom.
    k
        How many matches to give.
    output
        A picture to write of the photo, its edges, the joints and the best renders: .png, .svg or .pdf.
    """
    if more and (output or mask):
        raise InputError("--output and --mask go with one photo")
    opened = _opened(database)
    records = []
    for path in progress([photo, *more], "Estimating poses"):
        try:
            image = hands.read_photo(path)
        except InputError as error:
            records.append(_failure(path, str(error)))
            continue
        estimate = opened.estimate(image, _names(among), mask, box, hand, k)
        if estimate is None:
            records.append(_failure(path, f"{path}: no hand found; if its ground is not plain, give --mask or --box"))
            continue
        records.append(_record(path, estimate))
        if output:
            _draw(image, estimate, output)
    printing.show([row for record in records for row in _rows(record)], json=records)
    return int(any("error" in record for record in records))


@app.command
def evaluate(
    folder: Path,
    /,
    *,
    joints: Path | None = None,
    among: Among = None,
    hand: Hand = "auto",
    database: Database = None,
    jobs: Jobs = -1,
    printing: Printing = TABLE,
) -> None:
    """Measure the share of right shapes, the median rank of the first correct match, and the fingertip error.

    Parameters
    ----------
    folder
        Photos, in a subfolder for each shape or alias.
    joints
        A CSV of each photo's 21 joints. With it, a correct match must also be within 30 degrees of their orientation.
    """
    opened = _opened(database)
    shapes = resolve_names(_names(among) or opened.shapes, opened.shapes)
    photos, skipped = hands.labelled_photos(folder, shapes, joints)
    if skipped:
        print_error(f"passed over folders of other shapes: {' '.join(skipped)}")
    outcomes = hands.evaluate(opened, photos, shapes, hand, jobs)
    for outcome in outcomes:
        if outcome.failure:
            print_error(outcome.failure)
    summary = hands.summarize(outcomes)
    printing.show([summary], json=summary)


def _opened(path: Path | None) -> "hands.HandDatabase":
    return hands.HandDatabase.default() if path is None else hands.HandDatabase.load(path)


def _names(among: str | None) -> str | list[str] | None:
    return [name.strip() for name in among.split(",")] if among and "," in among else among


def _read_shapes(path: Path | None) -> dict[str, Any]:
    shapes = {} if path is None else read_json(path)
    if not isinstance(shapes, dict):
        raise InputError(f'{path}: shapes are written as {{"name": [20 angles], ...}}')
    return {name: checked_angles(angles, f"{path}: shape {name}") for name, angles in shapes.items()}


def _failure(path: Path, message: str) -> dict[str, Any]:
    print_error(message)
    return {"file": str(path), "hand_shape": None, "error": message, "matches": []}


def _record(path: Path, estimate: "hands.Estimate") -> dict[str, Any]:
    matches = [
        {
            "hand_shape": match.hand_shape,
            "hand": match.hand,
            "orientation": match.orientation.as_rotvec(degrees=True),
            "distance": match.distance,
        }
        for match in estimate.matches
    ]
    return {"file": str(path), **matches[0], "angles": estimate.angles, "joints": estimate.joints, "matches": matches}


def _rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"file": record["file"], "rank": rank, **match} for rank, match in enumerate(record["matches"], 1)]


def _draw(photo: "hands.photos.PhotoLike", estimate: "hands.Estimate", path: Path) -> None:
    from diskel.plot.canvas import detached_axes  # The other commands need not wait for matplotlib.
    from diskel.plot.hands import HAND_POSE_SIZE

    plot.save_picture(plot.draw_hand_pose(photo, estimate, detached_axes(HAND_POSE_SIZE)), path)
