"""The articulation prior of one kind of thing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io import storage
from diskel.io.storage import FilePath
from diskel.matching import Descriptions, Poses
from diskel.matching.stored import StoredShapes, is_current
from diskel.priors.calibration import held_out_oddness, plausibilities
from diskel.priors.declarations import Declaration, Declared, as_declaration, read_declarations
from diskel.priors.discovery import Discovery, Reading, discover, read_examples
from diskel.priors.examples import Series, branch_tables, gather, sample, series_of
from diskel.priors.explanation import Finding, explain
from diskel.priors.gaussian import checked_theta
from diskel.priors.layout import Layout
from diskel.priors.limbs import Limbs, measure_limbs
from diskel.priors.model import MISSING, Assessment, Model, fit_model
from diskel.priors.motion import LEAST_SWING
from diskel.priors.naming import carry_over, default_names, names_at_tips, renamed
from diskel.priors.section import SectionPrior
from diskel.priors.trajectories import Trajectory, section_swings, trace
from diskel.shape import Shape, ShapeLike
from diskel.skeleton import skeletonize, skeletonize_all

KIND = "prior"


@dataclass(frozen=True, eq=False, repr=False)
class ArticulationPrior:
    """Which poses a kind of thing can strike. Make one with `fit` or `load`; every change gives a new prior.

    Attributes
    ----------
    examples : StoredShapes
        The distinct examples or, past 1,000, an even sample of them.
    count : int
        How many examples it was given in all.
    mirror : bool
    theta : float

    Examples
    --------
    >>> from diskel.samples import figure, random_figure
    >>> forks = ArticulationPrior.fit([random_figure("fork", seed) for seed in range(20)])
    >>> forks.plausibility(figure("fork")) > 0.05 > forks.plausibility(figure("fork", {"tine1": 40}))
    True
    """

    examples: StoredShapes
    count: int
    mirror: bool
    theta: float
    _found: Discovery
    _declarations: dict[str, Declaration]  # one for every section, in order

    @staticmethod
    def fit(
        examples: Series | StoredShapes, *, mirror: bool = True, theta: float = 1.0, n_jobs: int | None = -1
    ) -> "ArticulationPrior":
        """Find the sections that examples share, and learn how each moves.

        Parameters
        ----------
        examples : shapes, or the path of a folder or of a file with several
            In any order, turn and scale. One is enough to declare sections on.
        mirror : bool
            Whether a shape counts as the same as its mirror image. False keeps left and right apart.
        theta : float
            The Mahalanobis distance between two poses at which matching halves the weight of their pair.
        n_jobs : int
        """
        theta, given = checked_theta(theta), gather(examples, n_jobs)
        if not given.size:
            raise InputError("a prior needs at least one example")
        kept = sample(given)
        found = discover(kept.descriptions, bool(mirror))
        declarations = dict.fromkeys(default_names(found.layout.size), Declaration())
        return ArticulationPrior(kept, given.size, bool(mirror), theta, found, declarations)

    def update(self, examples: Series | StoredShapes, *, n_jobs: int | None = -1) -> "ArticulationPrior":
        """The prior that `fit` gives for the old and the new examples together. Names and declarations stay."""
        given = gather(examples, n_jobs)
        return replace(self._refitted(sample(self.examples, given)), count=self.count + given.size)

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> "ArticulationPrior":
        """Give sections new names, as in ``prior.rename({"section1": "head"})`` or ``rename(section1="head")``."""
        changed = renamed([*self._declarations], {**(names or {}), **more})
        return replace(self, _declarations=dict(zip(changed, self._declarations.values(), strict=True)))

    def name_after(self, shape: ShapeLike, tips: Mapping[str, ArrayLike]) -> "ArticulationPrior":
        """Name sections by pointing at them: `tips` gives each name an ``(x, y)`` near its limb's tip on `shape`."""
        skeleton = skeletonize(shape)
        return self.rename(names_at_tips(skeleton, self.explain(skeleton), tips))

    def declare(
        self, sections: Mapping[str, Declared] | FilePath | None = None, /, **more: Declared
    ) -> "ArticulationPrior":
        """Set what sections may do, whatever the examples show.

        Parameters
        ----------
        sections : mapping or path
            For each name: "rigid", "free", a `Gaussian` in the section's frame, a `Declaration`, or "learned" to undo.
            Or a file for `read_declarations`. Keywords do as well as a mapping.
        """
        source, declarations = "", dict(self._declarations)
        if sections is not None and not isinstance(sections, Mapping):
            source, sections = f"{sections}: ", read_declarations(sections)
        for name, declared in {**(sections or {}), **more}.items():
            if name not in declarations:
                raise InputError(f"{source}there is no section {name!r}; the sections are {', '.join(declarations)}")
            declaration = as_declaration(declared)
            if declaration.gaussian and not declaration.frame:  # its numbers hold in this frame only
                declaration = replace(declaration, frame=self.sections[name].frame_name)
            declarations[name] = declaration
        return replace(self, _declarations=declarations)

    @property
    def sections(self) -> dict[str, SectionPrior]:
        """The prior of each section, in order around the outline."""
        return dict(zip(self._declarations, self._model.sections, strict=True))

    @property
    def symmetric(self) -> bool:
        """Whether left and right proved so alike that each example was learned from both ways."""
        return self._found.symmetric

    @property
    def presence(self) -> dict[str, float]:
        """The chance that a shape has each section."""
        return dict(zip(self._declarations, (1 - self._found.layout.absence).tolist(), strict=True))

    @property
    def swings(self) -> dict[str, float]:
        """The standard deviation of each section's direction against the body over the examples, in degrees."""
        limbs = measure_limbs(self.examples.descriptions.take(np.flatnonzero(self._reading.used.any(axis=0))))
        swings = section_swings(self._model, limbs, self._model.assess(limbs))
        return dict(zip(self._declarations, swings.tolist(), strict=True))

    @property
    def moving(self) -> list[str]:
        """The sections that really move: those whose swing is over 4 degrees."""
        return [name for name, swing in self.swings.items() if swing > LEAST_SWING]

    @property
    def set_aside(self) -> list[str]:
        """The names of the examples that are so unlike the rest that nothing was learned from them."""
        return [self.examples.names[index] for index in np.flatnonzero(~self._reading.used.any(axis=0))]

    def typical_example(self) -> Shape:
        """The example that has most sections and, of those, fits best."""
        judged = self.assess(self._limbs)
        return self.examples.shape(np.lexsort([judged.log_likelihoods, (judged.limbs != MISSING).sum(axis=1)])[-1])

    def plausibility(self, shape: ShapeLike) -> float:
        """The share of fresh examples of the class whose pose is at least as odd as this one's, from 0 to 1."""
        return float(self.plausibilities([shape])[0])

    def plausibilities(self, shapes: Series | Descriptions, *, n_jobs: int | None = -1) -> Floats:
        """The `plausibility` of each of many shapes."""
        return plausibilities(self.assess(shapes, n_jobs=n_jobs).oddness, self._held_out)

    def assess(self, shapes: Series | Descriptions | Limbs, *, n_jobs: int | None = -1) -> Assessment:
        """Many shapes' distances, missing sections and log-likelihoods, as arrays."""
        if not isinstance(shapes, Descriptions | Limbs):
            shapes = gather(shapes, n_jobs).descriptions
        return self._model.assess(shapes if isinstance(shapes, Limbs) else measure_limbs(shapes))

    def explain(self, shape: ShapeLike) -> list[Finding]:
        """A record for each section, present or missing, and then for each extra limb."""
        return self.explanations([skeletonize(shape)])[0]

    def explanations(self, shapes: Series, *, n_jobs: int = -1) -> list[list[Finding]]:
        """`explain` each of many shapes."""
        skeletons = skeletonize_all(series_of(shapes, n_jobs), n_jobs=n_jobs)
        limbs = measure_limbs(branch_tables(skeletons))
        return explain(self._model, [*self._declarations], skeletons, limbs, self.assess(limbs))

    def trajectories(self, frames: Series, *, n_jobs: int = -1) -> dict[str, Trajectory]:
        """Follow each section through a sequence of shapes. Left and right stay as they are from frame to frame."""
        skeletons = skeletonize_all(series_of(frames, n_jobs), n_jobs=n_jobs)
        if not skeletons:
            raise InputError("a sequence needs at least one frame")
        traced = trace(self._model, skeletons, measure_limbs(branch_tables(skeletons)))
        return dict(zip(self._declarations, traced, strict=True))

    def poses(self, shapes: Descriptions) -> Poses:
        """What matching asks of a prior."""
        return self._model.poses(measure_limbs(shapes), self.theta)

    def save(self, path: FilePath) -> None:
        """Write the prior to a file. A failure leaves any old file whole."""
        values = {
            "count": self.count,
            "mirror": self.mirror,
            "theta": self.theta,
            "symmetric": self.symmetric,
            "sections": {name: declaration.to_dict() for name, declaration in self._declarations.items()},
        }
        layout = {f"layout_{name}": array for name, array in self._found.layout._asdict().items()}
        storage.save(path, KIND, values, self.examples.to_arrays() | layout)

    @staticmethod
    def load(path: FilePath) -> "ArticulationPrior":
        """Read a saved prior. One from a release that measured shapes otherwise is fitted again from its outlines."""
        stored = storage.load(path, KIND)
        values, arrays = stored.values, stored.arrays
        prior = ArticulationPrior(
            gather(StoredShapes.from_arrays(arrays), None),
            values["count"],
            values["mirror"],
            values["theta"],
            Discovery(Layout._make(arrays[f"layout_{name}"] for name in Layout._fields), values["symmetric"]),
            {name: Declaration.from_dict(declared) for name, declared in values["sections"].items()},
        )
        return prior if is_current(arrays) else prior._refitted(sample(prior.examples))

    def __repr__(self) -> str:
        return f"<ArticulationPrior of {self.count} examples: {', '.join(self._declarations)}>"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, priors

        return canvas.as_png(priors.draw_overview, self, priors.OVERVIEW_SIZE)

    def _refitted(self, kept: StoredShapes) -> "ArticulationPrior":
        found = discover(kept.descriptions, self.mirror)
        found, declarations = carry_over(self._found, self._declarations, found, self._limbs, self.mirror)
        return replace(self, examples=kept, _found=found, _declarations=declarations)

    @cached_property
    def _limbs(self) -> Limbs:
        return measure_limbs(self.examples.descriptions)

    @cached_property
    def _reading(self) -> Reading:
        return read_examples(self._found, self._limbs, self.mirror)

    @cached_property
    def _model(self) -> Model:
        return fit_model(self._found, self._limbs, self._reading, self.mirror, [*self._declarations.values()])

    @cached_property
    def _held_out(self) -> Floats:
        return held_out_oddness(self._model, self.examples.descriptions)
