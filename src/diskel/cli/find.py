"""``diskel find``."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from diskel.cli.inputs import AUTOMATIC, ShapeReader
from diskel.cli.options import Picture
from diskel.cli.output import TABLE, Printing, Row, print_error
from diskel.core.batch import progress
from diskel.errors import InputError
from diskel.io.pictures import PictureLike
from diskel.io.video import Video, is_video, pictures_in
from diskel.retrieval.finding.instances import MIN_SCORE, SCALES, Instance, check_options
from diskel.retrieval.finding.instances import find as find_instances
from diskel.retrieval.finding.template import Template

_COLUMNS = ("x", "y", "scale", "turn", "score")


def find(
    template: Path,
    picture: Path,
    /,
    *more: Path,
    scales: tuple[float, float] = SCALES,
    max_turn: float = 180,
    min_score: float = MIN_SCORE,
    box: tuple[float, float, float, float] | None = None,
    output: Picture = None,
    reader: ShapeReader = AUTOMATIC,
    printing: Printing = TABLE,
) -> int:
    """Find every instance of a shape, or of a crop, in pictures.

    Parameters
    ----------
    template
        A file that holds one shape, or a crop of a picture. With any option for reading shapes, it is a shape.
    picture
        A picture, a folder of them, or a video.
    more
        More of them.
    scales
        The least and the greatest size of an instance, as multiples of the template's.
    max_turn
        How many degrees either way an instance may be turned.
    min_score
        The least share of the template that must be seen. Lower it for things that are only roughly alike.
    box
        The part of the template's picture to look for: left, top, right and bottom.
    output
        A picture to write of the instances in one picture: .png, .svg or .pdf.
    """
    check_options(scales, max_turn, min_score)
    paths = [path for given in (picture, *more) for path in (pictures_in(given) if given.is_dir() else [given])]
    if output and (len(paths) > 1 or is_video(paths[0])):
        raise InputError("--output goes with one picture")
    if box and reader != AUTOMATIC:
        raise InputError("--box takes a crop, to which the options for reading shapes do not apply")
    prepared = Template(template if reader == AUTOMATIC else reader.one(template), box)
    has_frames, failures = any(map(is_video, paths)), []

    def rows_in(path: Path) -> Iterator[Row]:
        count = 0
        for frame, pixels in _frames(path):
            instances = find_instances(prepared, pixels, scales, max_turn, min_score=min_score)
            if output:
                _draw(path, instances, output)
            origin = {"file": str(path), **({"frame": frame} if has_frames else {})}
            yield from (origin | _cells(instance, printing) for instance in instances)
            count += len(instances)
        if not count:
            print_error(f"{path}: {template.name} was not found at scales from {scales[0]:g} to {scales[1]:g}")

    def rows() -> Iterator[Row]:
        for path in progress(paths, "Finding"):
            try:
                yield from rows_in(path)
            except InputError as error:
                failures.append(path)
                print_error(error if str(path) in str(error) else f"{path}: {error}")

    printing.stream(rows(), columns=["file", *["frame"] * has_frames, *_COLUMNS])
    return int(bool(failures))


def _frames(path: Path) -> Iterator[tuple[int | None, PictureLike]]:
    if is_video(path):
        video = Video(path)
        yield from enumerate(progress(video, path.name, video.length))
    else:
        yield None, path


def _cells(instance: Instance, printing: Printing) -> dict[str, Any]:
    values = *instance.center.tolist(), instance.scale, instance.turn, instance.score
    return dict(zip(_COLUMNS, values, strict=True)) | ({"matrix": instance.transform.params} if printing.json else {})


def _draw(path: Path, instances: list[Instance], output: Path) -> None:
    from diskel.plot import canvas
    from diskel.plot.instances import INSTANCES_SIZE, draw_instances

    canvas.save_picture(draw_instances(path, instances, canvas.detached_axes(INSTANCES_SIZE)), output)
