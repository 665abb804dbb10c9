"""How limbs move through a sequence."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from diskel.core.printable import printable
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT, Size, axes_or_new
from diskel.priors import Trajectory

_TRAJECTORY_INCHES = 0.9


def draw_trajectories(trajectories: Mapping[str, Trajectory], ax: Axes | None = None) -> Axes:
    """Draw each limb's angle against the frame, one above another and at one scale.

    Parameters
    ----------
    trajectories : dict of Trajectory
        As `ArticulationPrior.trajectories` gives them. A line breaks where its limb is missing, and a cross marks
        where a hidden joint is most bent.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_trajectories(prior.trajectories(cats))
    """
    ax = axes_or_new(ax, trajectories_size(len(trajectories)))
    ax.set_axis_off()
    first, height = None, 1 / max(len(trajectories), 1)
    for index, (name, path) in enumerate(trajectories.items()):
        row = ax.inset_axes((0, 1 - (index + 1) * height, 1, 0.85 * height), sharex=first, sharey=first)
        first, hue, is_last = first or row, colours.part_colour(index), index == len(trajectories) - 1
        gaps = np.flatnonzero(np.diff(path.frames) > 1) + 1
        row.axhline(0, color=colours.LEVELS, lw=0.6)
        row.plot(*np.insert([path.frames, path.angles], gaps, np.nan, axis=1), ".-", color=hue, lw=1, markersize=3)
        if path.joint:
            row.plot(path.joint.frame, path.angles[path.frames == path.joint.frame], "x", color=colours.INK)
        words = printable(name) + (
            "\n\N{MULTIPLICATION SIGN} joint most bent" if path.joint else "" if path.moves else "\n(still)"
        )
        row.text(1.01, 0.5, words, color=hue, fontsize=9, va="center", transform=row.transAxes, **PLAIN_TEXT)
        row.tick_params(labelbottom=is_last, labelsize=8)
        row.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        row.set(xlabel="frame" * is_last, ylabel="degrees")
        row.spines[["top", "right"]].set_visible(False)
    return ax


def trajectories_size(count: int) -> Size:
    """The inches that suit the trajectories of `count` limbs."""
    return 7.0, 0.6 + _TRAJECTORY_INCHES * count
