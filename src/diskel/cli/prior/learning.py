"""The commands that make and change a prior."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diskel.cli.guard import Writes
from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import AUTOMATIC, ShapeReader
from diskel.cli.options import ALL_CORES, OUTPUT, Workers
from diskel.cli.output import TABLE, Printing, print_error
from diskel.cli.prior.showing import print_prior
from diskel.errors import InputError
from diskel.io.outputs import saved
from diskel.priors import ArticulationPrior, read_declarations

_PRIOR = saved("prior")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Changes:
    """What the user sets.

    Parameters
    ----------
    rename
        A new name for a section, as OLD=NEW. May be repeated.
    declare
        A table that declares sections rigid, free or given. It uses the new names.
    """

    rename: Annotated[tuple[str, ...], Parameter(negative="")] = ()
    declare: Path | None = None

    def __post_init__(self) -> None:
        for change in self.rename:
            if "=" not in change:
                raise InputError(f"--rename takes OLD=NEW, not {change!r}")
        if self.declare:
            read_declarations(self.declare)  # A fault in it should not wait for the fit.

    def applied_to(self, prior: ArticulationPrior) -> ArticulationPrior:
        """The prior with its new names and declarations."""
        return prior.rename(dict(change.split("=", 1) for change in self.rename)).declare(self.declare)


_NO_CHANGES = Changes()


def fit_prior(
    path: Path,
    /,
    *more: Path,
    output: Annotated[Path, Writes(_PRIOR), OUTPUT],
    landmarks: Path | None = None,
    mirror: bool = True,
    theta: float = 1.0,
    changes: Changes = _NO_CHANGES,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Learn a prior from examples of one kind of thing.

    Parameters
    ----------
    path
        A file or a folder.
    more
        More of them.
    output
        The prior to write.
    landmarks
        A table of points marked on some of the examples, with the columns file, name, x and y.
    mirror
        Whether a shape counts as the same as its mirror image; --no-mirror keeps left and right apart.
    theta
        The Mahalanobis distance between two poses at which matching halves the weight of their limb.
    """
    if landmarks:
        expect_matching()
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        prior = ArticulationPrior.fit(batch.shapes, landmarks, mirror=mirror, theta=theta, n_jobs=n_jobs)
    _save(changes.applied_to(prior), output, printing)
    return int(bool(batch.failures))


def update_prior(
    prior: Path,
    /,
    *paths: Path,
    output: Annotated[Path | None, Writes(_PRIOR, updates="prior"), OUTPUT] = None,
    landmarks: Path | None = None,
    changes: Changes = _NO_CHANGES,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Add examples, names or declarations to a prior.

    Parameters
    ----------
    prior
        A saved prior.
    paths
        Files or folders of more examples.
    output
        Where to write the result; by default, over the prior.
    landmarks
        A table of points marked on some of these examples, with the columns file, name, x and y.
    """
    if landmarks and not paths:
        raise InputError("--landmarks needs the examples that it marks; give them too, even if the prior has them")
    if not paths and changes == _NO_CHANGES:
        raise InputError("there is nothing to add: give examples, --rename or --declare")
    updated, failed = ArticulationPrior.load(prior), False
    if paths:
        batch = reader.batch(paths, workers.jobs)
        with workers.started() as n_jobs:
            updated, failed = updated.update(batch.shapes, landmarks, n_jobs=n_jobs), bool(batch.failures)
    _save(changes.applied_to(updated), output or prior, printing)
    return int(failed)


def _save(prior: ArticulationPrior, path: Path, printing: Printing) -> None:
    prior.save(path)
    if prior.set_aside:
        print_error(f"set aside as unlike the other examples: {', '.join(prior.set_aside)}")
    print_prior(prior, {}, printing)
