"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import joblib
from cyclopts import Parameter

import diskel
from diskel.cli.guard import Writes
from diskel.errors import InputError, import_extra
from diskel.io.outputs import PICTURE, REPORT
from diskel.matching import Comparison, Measure


def _check_picture(_: object, path: Path | None) -> None:
    if path is not None:
        from diskel.plot.canvas import picture_format  # Only a command that draws waits for matplotlib.

        picture_format(path)


Jobs = Annotated[int, Parameter(name="--jobs", help="Number of workers; -1 uses all cores.")]
Rerank = Annotated[bool, Parameter(negative="", help="Prefer shapes that have neighbours in common.")]
OUTPUT = Parameter(name=["--output", "-o"])
Report = Annotated[Path | None, Writes(REPORT), Parameter(help="Write a self-contained HTML page of the results.")]
Picture = Annotated[Path | None, Writes(PICTURE), OUTPUT, Parameter(validator=_check_picture)]

_CONNECT_SECONDS = 10


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Comparing:
    """How shapes are compared.

    Parameters
    ----------
    prior
        A file from diskel prior fit, which makes unlikely changes of pose count for more.
    measure
        What the distance weighs.
    mirror
        Whether a shape counts as the same as its mirror image.
    max_turn
        How many degrees either way a shape may be turned at no cost. With 30, a 6 is not a 9.
    holes
        Whether holes count. Without them, a ring is a disc.
    """

    prior: Path | None = None
    measure: Measure = "both"
    mirror: bool = True
    max_turn: float = 180
    holes: bool = True

    def keywords(self) -> dict[str, Any]:
        """The options as `match` takes them, with the prior read from its file."""
        prior = None if self.prior is None else diskel.ArticulationPrior.load(self.prior)
        return vars(Comparison(self.measure, self.mirror, prior, self.max_turn, self.holes))


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where the work is done.

    Parameters
    ----------
    scheduler
        The address of a Dask scheduler, such as tcp://127.0.0.1:8786, whose workers take the place of this machine's.
    """

    jobs: Jobs = -1
    scheduler: str | None = None

    @contextmanager
    def started(self) -> Iterator[int]:
        """Send batch work to the cluster, if there is one. Gives the `n_jobs` to ask for."""
        if self.scheduler is None:
            yield self.jobs
            return
        distributed = import_extra("distributed", "cluster")
        try:
            client = distributed.Client(self.scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"{self.scheduler}: no Dask scheduler answers there ({error})") from error
        with client, joblib.parallel_config("dask"):
            yield self.jobs


PLAIN = Comparing()
ALL_CORES = Workers()
