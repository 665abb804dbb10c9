"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import joblib
from cyclopts import Parameter

from diskel.cli.guard import Writes
from diskel.errors import InputError, import_extra
from diskel.io.outputs import PICTURE, REPORT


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


ALL_CORES = Workers()
