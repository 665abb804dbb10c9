"""``diskel hand``: build the database of rendered hands, find poses in photos and video, and measure that."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from diskel import hands, plot
from diskel.cli.guard import Writes
from diskel.cli.hand.rows import frame_cells, hand_record, match_rows
from diskel.cli.options import OUTPUT, Jobs, Picture
from diskel.cli.output import TABLE, Printing, print_error
from diskel.core.arrays import Array
from diskel.core.batch import progress
from diskel.core.printable import printable
from diskel.errors import InputError
from diskel.hands.model.bones import checked_angles
from diskel.hands.model.shapes import resolve_names
from diskel.io.outputs import VIDEO, saved
from diskel.io.pictures import PictureLike
from diskel.io.recording import record
from diskel.io.text import read_json
from diskel.io.video import Video, is_video

app = App(name="hand", help="Find the 3D pose of hands in photos and video.")

Database = Annotated[Path | None, Parameter(help="A saved database. By default, the built-in one.")]
Among = Annotated[str | None, Parameter(help="The shapes to choose from, as 0123456789 or a,b,y. By default, all.")]
Search = Annotated[
    Literal["harmonic", "cosine", "two-step", "exhaustive"] | None,
    Parameter(help="How poses are chosen to fit; the last two are the paper's. By default, the database's own way."),
]
Side = Annotated[Literal["auto", "right", "left"], Parameter(help="Which hand it is, as the photo shows it.")]


@app.command
def build(
    *,
    output: Annotated[Path | None, Writes(saved("hand database")), OUTPUT] = None,
    shapes: Path | None = None,
    viewpoints: int = 86,
    turns: int = 48,
    search: Search = None,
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
    search = search or "harmonic"
    if output is None:
        if (shapes, viewpoints, turns) != (None, 86, 48):
            raise InputError("a database of your own needs --output FILE")
        database, output = hands.HandDatabase.default(jobs, search=search), hands.cache_path(search)
    else:
        every_shape = {**hands.HAND_SHAPES, **_read_shapes(shapes)}
        database = hands.HandDatabase.build(every_shape, viewpoints, turns, jobs, search=search)
        database.save(output)
    print(f"{printable(output)}: {len(database):,} poses of {len(database.shapes)} shapes")


@app.command
def pose(
    source: Path,
    /,
    *more: Path,
    among: Among = None,
    mask: Path | None = None,
    box: tuple[float, float, float, float] | None = None,
    hand: Side = "auto",
    every: Annotated[bool, Parameter(name="--all", negative="")] = False,
    k: Annotated[int, Parameter(name="-k")] = 5,
    search: Search = None,
    output: Picture = None,
    video: Annotated[Path | None, Writes(VIDEO)] = None,
    database: Database = None,
    printing: Printing = TABLE,
) -> int:
    """Find the pose of the hand in each photo, or follow it through a video. The exit status is 1 if any gave none.

    The orientation is the turn from palm to the camera and fingers up, as a rotation vector in degrees, with x to the
    right, y down and z away. The distance is the cost of the fit: lower is better.

    Parameters
    ----------
    source
        A photo, a video, or a folder of a video's frames.
    more
        More photos.
    mask
        A picture of the photo's size that is bright on the hand.
    box
        The part of the picture to look in: left, top, right and bottom.
    every
        Give every hand, numbered, instead of one.
    k
        How many matches to give for each hand of a photo.
    output
        A picture to write of the photo, its edges, the joints and the best renders: .png, .svg or .pdf.
    video
        A copy of the video to write, with the joints drawn on it: .mp4, .mov, .mkv or .gif.
    """
    options: dict[str, Any] = {"among": _names(among), "box": box, "hand": hand, "search": search}
    if any(is_video(path) or path.is_dir() for path in (source, *more)):
        if more or mask or output:
            raise InputError("give a video alone, without --mask or --output; --video FILE draws on a copy of it")
        return _follow(_opened(database, search), Video(source), options, every, video, printing)
    if video:
        raise InputError("--video goes with a video; --output draws a photo")
    if (more and (output or mask)) or (every and mask):
        raise InputError("--output and --mask go with one photo, and --mask with one hand")
    opened, records = _opened(database, search), []
    options["k"] = k
    for path in progress([source, *more], "Estimating poses"):
        try:
            image = hands.read_photo(path)
        except InputError as error:
            records.append(_failure(path, str(error)))
            continue
        found = opened.estimate_all(image, **options) if every else [opened.estimate(image, mask=mask, **options)]
        if not (estimates := [estimate for estimate in found if estimate]):
            records.append(_failure(path, f"{path}: no hand found; if there is one, give --box or --mask"))
            continue
        for number, estimate in enumerate(estimates, 1):
            records.append({"file": str(path), **({"number": number} if every else {}), **hand_record(estimate)})
        if output:
            _draw(image, estimates if every else estimates[0], output)
    printing.show([row for record in records for row in match_rows(record)], json=records)
    return int(any("error" in record for record in records))


@app.command
def evaluate(
    folder: Path,
    /,
    *,
    joints: Path | None = None,
    among: Among = None,
    hand: Side = "auto",
    search: Search = None,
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
    opened = _opened(database, search)
    shapes = resolve_names(_names(among) or opened.shapes, opened.shapes)
    photos, skipped = hands.labelled_photos(folder, shapes, joints)
    if skipped:
        print_error(f"passed over folders of other shapes: {' '.join(skipped)}")
    outcomes = hands.evaluate(opened, photos, shapes, hand, jobs, search=search)
    for outcome in outcomes:
        if outcome.failure:
            print_error(outcome.failure)
    summary = hands.summarize(outcomes)
    printing.show([summary], json=summary)


def _opened(path: Path | None, search: Search) -> "hands.HandDatabase":
    return hands.HandDatabase.default(search=search or "harmonic") if path is None else hands.HandDatabase.load(path)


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


def _draw(photo: PictureLike, found: "hands.Estimate | list[hands.Estimate]", path: Path) -> None:
    from diskel.plot.canvas import detached_axes  # The other commands need not wait for matplotlib.
    from diskel.plot.hands import HAND_POSE_SIZE

    ax = detached_axes(HAND_POSE_SIZE)
    drawn = plot.draw_hands(photo, found, ax) if isinstance(found, list) else plot.draw_hand_pose(photo, found, ax)
    plot.save_picture(drawn, path)


def _follow(
    database: "hands.HandDatabase",
    frames: Video,
    options: dict[str, Any],
    every: bool,
    copy: Path | None,
    printing: Printing,
) -> int:
    """Print a row for each hand in each frame, or an empty one for a frame with none."""
    current: deque[Array] = deque(maxlen=1)

    def remembered() -> Iterator[Array]:
        for frame in progress(frames, "Following hands", frames.length):
            current.append(frame)
            yield frame

    if every:
        followed = database.track_all(remembered(), **options)
    else:
        followed = ({1: one} if one else {} for one in database.track(remembered(), **options))
    seen = False

    def rows(add_picture: Callable[[Array], None] | None) -> Iterator[dict[str, Any]]:
        nonlocal seen
        for frame, found in enumerate(followed):
            seen |= bool(found)
            if add_picture:
                add_picture(plot.with_hands_drawn(current[0], found.values()))
            for number, estimate in found.items() or {None: None}.items():
                yield {"frame": frame, **({"number": number} if every else {}), **frame_cells(estimate, printing)}

    with record(copy, frames.rate) if copy else nullcontext() as add_picture:
        printing.stream(rows(add_picture))
    if not seen:
        print_error(f"{frames.path}: no hand found")
    return int(not seen)
