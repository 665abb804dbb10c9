"""``diskel puppet``: teach a hand tracker, run it, and see what it learned."""

import codecs
import itertools
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from diskel import plot, puppet
from diskel.cli.guard import Writes
from diskel.cli.options import OUTPUT
from diskel.core.arrays import Array
from diskel.core.batch import progress
from diskel.errors import InputError
from diskel.io.outputs import PICTURE, VIDEO, saved, streaming
from diskel.io.table import read_table
from diskel.puppet.pose_table import POSES

app = App(name="puppet", help="Track a hand in video, and let it work a desk lamp.")

_DEMO_LESSON_FRAMES = 200
_DEMO_LABEL_EVERY = 2
_DEMO_FRAMES = 150


@app.command
def train(
    source: Path,
    labels: Path | None = None,
    /,
    *,
    output: Annotated[Path, Writes(saved("puppet")), OUTPUT] = Path("puppet.diskel"),
) -> None:
    """Learn a hand from a video, with or without labels, or from a folder of crops.

    Parameters
    ----------
    source
        A video file, a folder of frames, or a folder of crops.
    labels
        A CSV. For frames its columns are frame (from 0), x, y (the centre of the hand's box), size (its side), then
        any pose values. For crops they are file, then pose values. Without it, a video is labelled by the hand
        tracker, and a folder is taken as crops.
    output
        Where to save the puppet.
    """
    if source.is_dir() and not (labels and "frame" in read_table(labels).names):
        taught = puppet.Puppet.from_crops(source, labels)
    else:
        taught = puppet.Puppet.train(source, labels)
    taught.save(output)
    print(f"Saved {output}: {len(taught.examples.patches)} examples; pose values: {', '.join(taught.names) or 'none'}")


@app.command
def run(
    model: Path,
    source: Path | None = None,
    /,
    *,
    poses: Annotated[Path | None, Writes(POSES)] = None,
    video: Annotated[Path | None, Writes(VIDEO)] = None,
    camera: str | None = None,
    csv: Annotated[bool, Parameter(negative="")] = True,
) -> None:
    """Track the hand. Ctrl-C stops, and keeps what has been written.

    Parameters
    ----------
    model
        A saved puppet.
    source
        A video file or a folder of frames.
    poses
        A CSV to write, with a row for each frame and empty cells where the hand is lost. By default, standard output.
    video
        An .mp4, .mov, .mkv or .gif to write, of the hand beside the lamp.
    camera
        A camera's number or name, in place of the source.
    csv
        Accepted as by other commands; poses are always CSV.
    """
    if (source is None) == (camera is None):
        raise InputError("give either a video file or folder of frames, or --camera")
    frames = puppet.Video(source) if source else puppet.Camera(camera or 0)
    _perform(puppet.Puppet.load(model), progress(frames, "tracking", frames.length), frames.rate, poses, video)


@app.command
def show(model: Path, /, *, output: Annotated[Path, Writes(PICTURE), OUTPUT] = Path("puppet.png")) -> None:
    """Draw the mean crop, the eigenimages, and the manifold with its examples.

    Parameters
    ----------
    model
        A saved puppet.
    output
        The picture to write: .png, .svg or .pdf.
    """
    from diskel.plot.canvas import detached_axes  # The other commands need not wait for matplotlib.
    from diskel.plot.puppet import PUPPET_SIZE

    plot.save_picture(plot.draw_puppet(puppet.Puppet.load(model), detached_axes(PUPPET_SIZE)), output)
    print(f"Saved {output}")


@app.command
def demo(*, output: Annotated[Path, Writes(VIDEO), OUTPUT] = Path("puppet-demo.gif")) -> None:
    """Render a moving hand, learn it, track another take, and write the animation.

    Parameters
    ----------
    output
        The .gif, .mp4, .mov or .mkv to write.
    """
    lesson, take = puppet.Footage(_DEMO_LESSON_FRAMES), puppet.Footage(_DEMO_FRAMES, seed=1)
    with puppet.record(output, take.rate) as add:
        labels = map(lesson.label, range(0, len(lesson), _DEMO_LABEL_EVERY))
        taught, stage = puppet.Puppet.train([*progress(lesson, "rendering", len(lesson))], labels), puppet.Stage()
        for frame in progress(take, "tracking", len(take)):
            add(stage.draw(frame, taught.track(frame)))
    print(f"Saved {output}")


def _perform(
    taught: "puppet.Puppet", frames: Iterable[Array], rate: float, poses: Path | None, video: Path | None
) -> None:
    frames = iter(frames)
    first = next(frames)  # A source that cannot be read leaves old outputs alone.
    stage, count, found = puppet.Stage(rate), 0, 0
    with ExitStack() as outputs:
        add_picture = outputs.enter_context(puppet.record(video, rate)) if video else None
        file = codecs.getwriter("utf-8")(outputs.enter_context(streaming(poses, POSES))) if poses else sys.stdout
        add_row = puppet.pose_writer(file, taught.names)
        for frame in itertools.chain([first], frames):
            hand = taught.track(frame)
            add_row(hand)
            if add_picture:
                add_picture(stage.draw(frame, hand))
            count, found = count + 1, found + (hand is not None)
    print(f"Found the hand in {found} of {count} frames; lost in {count - found}", file=sys.stderr)
