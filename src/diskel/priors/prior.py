"""The articulation prior of one kind of thing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TypeVar

import numpy as np
import shapely
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats, Integers, as_points
from diskel.core.forks import cached_property
from diskel.errors import InputError, LimitError
from diskel.io import storage
from diskel.io.outputs import FilePath
from diskel.matching import Descriptions
from diskel.priors import saving
from diskel.priors.assessment import Assessment
from diskel.priors.cutting import measure_limbs
from diskel.priors.declarations import Declaration, Declared, as_declaration, read_declarations
from diskel.priors.examples import Examples, Series, boundaries_of, read_keeping_skeletons, read_series
from diskel.priors.gaussian import Gaussian, checked_theta
from diskel.priors.generating.posing import checked_degrees, turn_limbs
from diskel.priors.generating.space import ShapeSpace, blends
from diskel.priors.judging.explanation import Finding
from diskel.priors.judging.feedback import Feedback
from diskel.priors.judging.judge import Judge
from diskel.priors.judging.sections import SectionPrior
from diskel.priors.landmarks.marks import Landmarks, read_marks
from diskel.priors.landmarks.voting import Landmarker, describe_marked
from diskel.priors.learning import learn, relearn, sections_on_examples
from diskel.priors.migration import read_first_release
from diskel.priors.naming import check_names, names_at_tips, renamed
from diskel.priors.plan.atlas import plan_points
from diskel.priors.plan.body import Bodies, BodyPlan
from diskel.priors.plan.limbs import TIP
from diskel.priors.trajectories import LEAST_SWING, Trajectory, follow_sections, swings
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.skeleton import Part, skeletonize
from diskel.skeleton.measuring import checked_pixel_size

Value = TypeVar("Value")

KIND = "prior"
MOST_SAMPLES = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class ArticulationPrior:
    """The body plan of a kind of thing, and the poses that it can strike.

    Make one with `fit` or `load`. Every change gives a new prior.

    Attributes
    ----------
    count : int
        How many examples it was given in all.
    mirror : bool
        Whether a shape counts as the same as its mirror image.
    theta : float
        As given to `fit`.
    landmark_names : tuple of str
        Those of the points that were marked on the examples.

    Examples
    --------
    >>> from diskel.samples import figure, random_figure
    >>> forks = ArticulationPrior.fit([random_figure("fork", seed) for seed in range(20)])
    >>> forks.plausibility(figure("fork")) > 0.05 > forks.plausibility(figure("fork", {"tine1": 40}))
    True
    """

    count: int
    mirror: bool
    theta: float
    landmark_names: tuple[str, ...]
    _names: tuple[str, ...]  # of the plan's limbs, in order
    _judge: Judge
    _marked: Descriptions | None = None  # of the examples that have landmarks

    @staticmethod
    def fit(
        examples: Series,
        landmarks: Landmarks | None = None,
        *,
        mirror: bool = True,
        theta: float = 1.0,
        n_jobs: int | None = -1,
    ) -> "ArticulationPrior":
        """Find the body plan that examples share, and learn how its limbs move.

        Parameters
        ----------
        examples : shapes, or the path of a folder or of a file with several
            At any turn and scale. Keep the frames of a video in order, so that they count as one individual.
            One example is enough to declare sections on.
        landmarks : list or path, optional
            For each example, ``{name: (x, y)}`` or None. Or a table with the columns file, name, x and y.
        mirror : bool
            Whether a shape counts as the same as its mirror image. False keeps left and right apart.
        theta : float
            The Mahalanobis distance between two poses at which matching halves the weight of their limb.
        n_jobs : int
            The number of workers; all cores by default.

        Returns
        -------
        ArticulationPrior
        """
        theta, shapes = checked_theta(theta), read_series(examples, n_jobs)
        if not shapes:
            raise InputError("a prior needs at least one example")
        landmark_names, marks = read_marks(landmarks, shapes, ())
        kept = Examples.of(shapes, marks).sample().simplified()
        names, judge = learn(kept, bool(mirror), n_jobs)
        marked = describe_marked(judge.plan, kept, n_jobs)
        return ArticulationPrior(len(shapes), bool(mirror), theta, landmark_names, names, judge, marked)

    def update(
        self, examples: Series, landmarks: Landmarks | None = None, *, n_jobs: int | None = -1
    ) -> "ArticulationPrior":
        """Learn again from the old and some new examples together. Names and declarations stay.

        Parameters
        ----------
        examples, landmarks, n_jobs
            As for `fit`.

        Returns
        -------
        ArticulationPrior
        """
        shapes = read_series(examples, n_jobs)
        landmark_names, marks = read_marks(landmarks, shapes, self.landmark_names)
        if not shapes:
            return self
        kept = Examples.of(shapes, marks).sample().simplified().joined(self._judge.examples).sample()
        names, judge = relearn(kept, self.mirror, sections_on_examples(self._names, self._judge), n_jobs)
        count, marked = self.count + len(shapes), describe_marked(judge.plan, kept, n_jobs)
        return ArticulationPrior(count, self.mirror, self.theta, landmark_names, names, judge, marked)

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> "ArticulationPrior":
        """Give sections new names.

        Parameters
        ----------
        names : mapping
            From old names to new, as in ``{"section1": "head"}``. Keywords do as well.

        Returns
        -------
        ArticulationPrior
        """
        return replace(self, _names=(*renamed(self._names, {**(names or {}), **more}),))

    def name_after(self, shape: ShapeLike, tips: Mapping[str, ArrayLike]) -> "ArticulationPrior":
        """Name sections by pointing at them.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton
        tips : mapping
            For each new name, an ``(x, y)`` near its limb's tip on `shape`.

        Returns
        -------
        ArticulationPrior
        """
        shape = read_shape(shape)
        [cuts] = self._plan.cuts_in_pixels(self._bodies([shape]))
        return self.rename(names_at_tips(shape, dict(zip(self._names, cuts[:, TIP], strict=True)), tips))

    def declare(
        self, sections: Mapping[str, Declared] | FilePath | None = None, /, **more: Declared
    ) -> "ArticulationPrior":
        """Set what sections may do, whatever the examples show.

        Parameters
        ----------
        sections : mapping or path
            For each name: "rigid", "free", a `Gaussian` in the section's frame, a `Declaration`, or "learned" to undo.
            Or a file for `read_declarations`. Keywords do as well as a mapping.

        Returns
        -------
        ArticulationPrior
        """
        source, declarations = "", self._by_name(self._judge.declarations)
        if sections is not None and not isinstance(sections, Mapping):
            source, sections = f"{sections}: ", read_declarations(sections)
        changes = {**(sections or {}), **more}
        check_names(changes, declarations, source)
        for name, declared in changes.items():
            declaration = as_declaration(declared)
            if declaration.gaussian and not declaration.frame:  # its numbers hold in this frame only
                declaration = replace(declaration, frame=self.sections[name].frame_name)
            declarations[name] = declaration
        judge = Judge(self._judge.examples, self._plan, [*declarations.values()])
        return replace(self, _judge=judge) if changes else self

    @property
    def examples(self) -> tuple[Shape, ...]:
        """The distinct examples, simplified. Past 1,000, an even sample of them."""
        return (*self._judge.examples.shapes,)

    @property
    def sections(self) -> dict[str, SectionPrior]:
        """The prior of each section, in order around the outline."""
        return self._by_name(self._judge.sections)

    @property
    def joint(self) -> Gaussian:
        """One Gaussian over the coordinates of all learned sections, their thicknesses, and that of the whole."""
        return self._judge.joint

    @property
    def symmetric(self) -> bool:
        """Whether left and right proved so alike that each example was learned from both ways."""
        return self._plan.symmetric

    @property
    def upright(self) -> bool:
        """Whether the examples agree on which way is up, so that this settles doubt about how a shape lies."""
        return self._plan.upright

    @property
    def presence(self) -> dict[str, float]:
        """The chance that a shape shows each section."""
        return self._by_name(self._judge.presence.tolist())

    @property
    def swings(self) -> dict[str, float]:
        """The standard deviation of each section's direction against the body over the examples, in degrees."""
        return self._by_name(swings(self._plan, self._plan.own_anatomy).tolist())

    @property
    def moving(self) -> list[str]:
        """The sections that really move: those whose swing is over 4 degrees."""
        return [name for name, swing in self.swings.items() if swing > LEAST_SWING]

    @property
    def set_aside(self) -> list[str]:
        """The names of the examples that are so unlike the rest that nothing was learned from them."""
        return [self.examples[k].name for k in self._aside]

    def typical_example(self) -> Shape:
        """The example that shows most sections and, of those, is nearest to the mean.

        Returns
        -------
        Shape
        """
        apart = np.linalg.norm(self._space.scores(self._plan.outlines), axis=1)
        best = np.lexsort([-apart, self._plan.own_anatomy.present.sum(axis=1)])[-1]
        return self.examples[self._plan.atlas.examples[best]]

    def oddest_examples(self) -> list[Shape]:
        """The examples, from the least plausible on, each judged without its own individual. Bad masks come first.

        Returns
        -------
        list of Shape
        """
        examples, held_out = self.examples, self._judge.calibration
        return [examples[index] for index in (*self._aside, *held_out.examples[np.argsort(-held_out.oddness)])]

    def plausibility(self, shape: ShapeLike) -> float:
        """The share of new individuals of the kind that are at least as odd as this shape.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton

        Returns
        -------
        float
            From 0 to 1. About 5% of good shapes fall under 0.05.
        """
        return float(self.plausibilities([read_shape(shape)])[0])

    def plausibilities(self, shapes: Series | Descriptions, *, n_jobs: int | None = -1) -> Floats:
        """The `plausibility` of each of many shapes. The arguments are those of `assess`.

        Returns
        -------
        (n,) array
        """
        return self.assess(shapes, n_jobs=n_jobs).plausibilities

    def assess(self, shapes: Series | Descriptions, *, n_jobs: int | None = -1) -> Assessment:
        """Judge many shapes. Ask this once for several things, and no work is done twice.

        Parameters
        ----------
        shapes : shapes, or the path of a folder or of a file with several
        n_jobs : int
            The number of workers; all cores by default.

        Returns
        -------
        Assessment
            Their log-likelihoods, plausibilities, poses, distances, explanations and parts.
        """
        if isinstance(shapes, Descriptions):
            given = [*map(shapely.Polygon, shapes.outlines)]
            read = [*map(Shape, given)]
        else:
            given = read_keeping_skeletons(shapes, n_jobs)
            read = [*map(read_shape, given)]
        boundaries = boundaries_of(read)
        placed = self._plan.place(boundaries.traits, n_jobs)
        return Assessment(self._judge, self._names, given, read, Bodies.of(boundaries, placed), placed, n_jobs)

    def explain(self, shape: ShapeLike) -> list[Finding]:
        """Say what is usual and what is not about one shape.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton

        Returns
        -------
        list of Finding
            One for each section, present or missing, and then for each extra limb. If the shape is implausible, one of
            them holds the `fault`; a last one, the ``body``, is added if that lies on no limb.
        """
        return self.explanations([skeletonize(shape)])[0]

    def explanations(self, shapes: Series, *, n_jobs: int | None = -1) -> list[list[Finding]]:
        """`explain` each of many shapes. The arguments are those of `assess`.

        Returns
        -------
        list of list of Finding
        """
        return self.assess(shapes, n_jobs=n_jobs).explanations

    def parts(self, shape: ShapeLike) -> dict[str, Part]:
        """Cut a shape into the plan's limbs.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton

        Returns
        -------
        dict of Part
            One for each section, even where the limb lies against the body. Their `parent` is the body.
        """
        return self.assess([skeletonize(shape)]).parts[0]

    def measurements(self, shapes: Series, pixel_size: float = 1.0, *, n_jobs: int | None = -1) -> dict[str, Array]:
        """Measure each named limb of many shapes.

        Parameters
        ----------
        shapes : shapes, or the path of a folder or of a file with several
        pixel_size : float
            The length of a pixel's side, in the unit wanted.
        n_jobs : int
            The number of workers; all cores by default.

        Returns
        -------
        dict of (n,) arrays
            The column ``name``, and for a limb called head, ``head_length``, ``head_width`` and ``head_angle``, as a
            `Part` has them. A limb that lies against the body is measured only as far as it shows.
        """
        unit, given = checked_pixel_size(pixel_size), read_keeping_skeletons(shapes, n_jobs)
        read = [*map(read_shape, given)]
        cuts = self._plan.cuts_in_pixels(self._bodies(read, n_jobs))
        names = np.array([shape.name for shape in read], str)
        return {"name": names} | measure_limbs(self._names, given, cuts, unit, n_jobs)

    def pose(self, shape: ShapeLike, turns: Mapping[str, float]) -> Shape:
        """Turn some limbs of a shape about their bases, whether or not the kind can do that.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton
        turns : mapping
            For each limb's name, degrees clockwise on the screen.

        Returns
        -------
        Shape
            In the same pixels. A limb that comes to lie on the body merges with it.
        """
        if not isinstance(turns, Mapping):
            raise InputError(f"turns must be a {{name: degrees}}, not {turns!r}")
        check_names(turns, self._names)
        turns = {name: checked_degrees(name, degrees) for name, degrees in turns.items()}
        skeleton = skeletonize(shape)
        parts = self.parts(skeleton)
        return turn_limbs(skeleton.shape, [(parts[name], degrees) for name, degrees in turns.items() if degrees])

    def landmarks(self, shape: ShapeLike) -> dict[str, tuple[float, float]]:
        """Find the points that were marked on the examples.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton

        Returns
        -------
        dict
            The ``(x, y)`` of each landmark, in the shape's pixels.

        Examples
        --------
        >>> kites = [[(0, 0), (40, 20), (length, 0), (40, -20)] for length in (100, 120, 140)]
        >>> prior = ArticulationPrior.fit(kites, [{"tail": (100, 0)}, None, {"tail": (140, 0)}])
        >>> np.round(prior.landmarks([(0, 0), (20, 40), (0, 130), (-20, 40)])["tail"], -1) + 0
        array([  0., 130.])
        """
        if not self.landmark_names:
            raise InputError("this prior has no landmarks; mark some examples, and give them to fit or update")
        body = self._bodies([read_shape(shape)])
        found = body.to_pixels(self._landmarker.find(body.traits[0])[None])
        return {name: (x, y) for name, (x, y) in zip(self.landmark_names, as_points(found[0]).tolist(), strict=True)}

    def trajectories(self, frames: Series, *, n_jobs: int | None = -1) -> dict[str, Trajectory]:
        """Follow each section through a sequence. Neighbouring frames settle which way each one lies and faces.

        Parameters
        ----------
        frames : shapes, or the path of a folder or of a file with several
        n_jobs : int
            The number of workers; all cores by default.

        Returns
        -------
        dict of Trajectory
        """
        sequence = read_keeping_skeletons(frames, n_jobs)
        if not sequence:
            raise InputError("a sequence needs at least one frame")
        return self._by_name(follow_sections(self._judge, sequence, n_jobs))

    @cached_property
    def mean_shape(self) -> Shape:
        """The Procrustes mean of the examples, at their typical size."""
        return self._space.shape_at(np.empty(0), "mean")

    def sample(self, count: int, seed: int = 0) -> list[Shape]:
        """Make new members of the kind, each a blend of an example with two that are like it.

        Parameters
        ----------
        count : int
            Up to 100,000.
        seed : int
            The same seed gives the same shapes.

        Returns
        -------
        list of Shape
        """
        for name, value in (("count", count), ("seed", seed)):
            if not isinstance(value, Integral) or value < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
        if count > MOST_SAMPLES:
            raise LimitError(f"{count:,} samples are over the limit of {MOST_SAMPLES:,}")
        outlines = blends(self._plan.atlas, count, np.random.default_rng(seed))
        return [self._space.shape_of(outline, f"sample-{number}") for number, outline in enumerate(outlines, 1)]

    @property
    def deviations(self) -> Floats:
        """(k,): the standard deviation of the examples' scores on each principal component, largest first."""
        return self._space.deviations.copy()

    @property
    def variance_shares(self) -> Floats:
        """(k,): the share of the examples' variance that each principal component holds."""
        return self._space.variance_shares.copy()

    def scores(self, shapes: Series, *, n_jobs: int | None = -1) -> Floats:
        """Where shapes lie on the principal components of the kind.

        Parameters
        ----------
        shapes : shapes, or the path of a folder or of a file with several
        n_jobs : int
            The number of workers; all cores by default.

        Returns
        -------
        (n, k) array
            For up to 30 components. A score is how far the outline moves from the mean, in radii of gyration.
        """
        bodies = self._bodies(read_series(shapes, n_jobs), n_jobs)
        return self._space.scores(plan_points(bodies.traits, bodies.places))

    def from_scores(self, scores: ArrayLike) -> list[Shape]:
        """The shapes that have some `scores`.

        Parameters
        ----------
        scores : (n, j) array
            On the first j components; the rest are 0.

        Returns
        -------
        list of Shape
        """
        return [*map(self._space.shape_at, self._space.checked(scores))]

    def poses(self, shapes: Descriptions) -> Floats:
        """What matching keeps of each shape for `agreement` and `lengthen`.

        :meta private:

        Returns
        -------
        (n, k) array
        """
        return self._feedback.poses(shapes)

    def agreement(self, first: Floats, second: Floats) -> Floats:
        """For pairs of `poses`, the factor from 0 to 1 by which matching multiplies their score.

        :meta private:

        Returns
        -------
        (p,) array
        """
        return self._feedback.agreement(first, second)

    def lengthen(self, first: Floats, second: Floats, distances: Floats) -> Floats:
        """For pairs of `poses`, what matching makes of their distances.

        :meta private:

        Returns
        -------
        (p,) array
        """
        return self._feedback.lengthen(first, second, distances)

    def save(self, path: FilePath) -> None:
        """Write the prior to a file. A failure leaves any old file whole.

        Parameters
        ----------
        path : path
        """
        stored = self.to_stored()
        storage.save(path, KIND, stored.values, stored.arrays | saving.calibration_arrays(self._judge.calibration))

    @staticmethod
    def load(path: FilePath) -> "ArticulationPrior":
        """Read a saved prior. One from release 0.1 is fitted again, with its names and declarations.

        Parameters
        ----------
        path : path

        Returns
        -------
        ArticulationPrior
        """
        return ArticulationPrior.from_stored(storage.load(path, KIND))

    def to_stored(self) -> storage.Stored:
        """The values and arrays that `save` writes, but for the calibration, which can be worked out from them.

        :meta private:

        Returns
        -------
        Stored
        """
        packed = saving.store_plan(self._judge.examples, self._plan)
        sections = self._by_name([declaration.to_dict() for declaration in self._judge.declarations])
        values = {"count": self.count, "mirror": self.mirror, "theta": self.theta, "landmarks": self.landmark_names}
        arrays = packed.arrays | saving.description_arrays(self._marked)
        return storage.Stored(values | {"sections": sections} | packed.values, arrays)

    @staticmethod
    def from_stored(stored: storage.Stored) -> "ArticulationPrior":
        """The reverse of `to_stored`.

        :meta private:

        Returns
        -------
        ArticulationPrior
        """
        values, arrays = stored.values, stored.arrays
        declarations = {name: Declaration.from_dict(declared) for name, declared in values["sections"].items()}
        about = values["count"], values["mirror"], values["theta"]
        if saving.holds_plan(stored):
            judge, marked = saving.restore_judge(stored, [*declarations.values()]), saving.restore_descriptions(stored)
            return ArticulationPrior(*about, (*values["landmarks"],), (*declarations,), judge, marked)
        examples, old = read_first_release(values, arrays, declarations)
        return ArticulationPrior(*about, (), *relearn(examples, values["mirror"], old, None, find_limbs=False))

    def __repr__(self) -> str:
        return f"<ArticulationPrior of {self.count} examples: {', '.join(self._names) or 'no limbs'}>"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas
        from diskel.plot.priors import overview

        return canvas.as_png(overview.draw_overview, self, overview.overview_size(self))

    def _by_name(self, values: Iterable[Value]) -> dict[str, Value]:
        return dict(zip(self._names, values, strict=True))

    def _bodies(self, shapes: Sequence[Shape], n_jobs: int | None = 1) -> Bodies:
        boundaries = boundaries_of(shapes)
        return Bodies.of(boundaries, self._plan.place(boundaries.traits, n_jobs))

    @property
    def _plan(self) -> BodyPlan:
        return self._judge.plan

    @property
    def _aside(self) -> Integers:
        return np.setdiff1d(range(self._judge.examples.size), self._plan.atlas.examples)

    @cached_property
    def _feedback(self) -> Feedback:
        return Feedback(self._judge, self.theta)

    @cached_property
    def _landmarker(self) -> Landmarker:
        return Landmarker.of(self._plan, self._judge.examples, self._marked)

    @cached_property
    def _space(self) -> ShapeSpace:
        radius = float(np.median(self._judge.examples.boundaries.radii))
        return ShapeSpace.fit(self._plan.outlines, self._plan.limbs, radius)
