"""Whether a prior tells spoiled masks and strangers from new members of its kind, and ranks those first."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import shapely
from sklearn.metrics import average_precision_score, roc_auc_score

import diskel
from benchmarks.priors import faults
from benchmarks.priors.kinds import (
    Kind,
    by_others,
    fit,
    held_out_kinds,
    masks,
    people,
    sequences,
    shapes,
    tuning_kinds,
)
from benchmarks.sets import read_set
from diskel.matching import Comparison, Descriptions, describe_all

FAULTS = (faults.swollen, faults.bitten, faults.broken)


def auc(likely: np.ndarray, unlikely: np.ndarray) -> float:
    return roc_auc_score([True] * len(likely) + [False] * len(unlikely), np.concatenate([likely, unlikely]))


def report_by_kind(data: Path, measure: Callable[[Kind], np.ndarray], rows: Iterable[str]) -> None:
    """`measure` gives some figures for each of the rows. Classes of one set count as one kind."""
    for title, kinds in (("tuned on", tuning_kinds), ("held out", held_out_kinds)):
        found = defaultdict(list)
        for kind in kinds(data):
            found[kind.name].append(measure(kind))
        means = {name: np.mean(figures, axis=0) for name, figures in found.items()}
        for index, row in enumerate(rows):
            cells = (f"{name} " + " ".join(f"{one:.3f}" for one in mean[index]) for name, mean in means.items())
            print(
                f"  {title}, {row}: {np.mean([mean[index] for mean in means.values()]):.3f};",
                ", ".join(cells),
                flush=True,
            )


def separation(kind: Kind) -> np.ndarray:
    rng, repeats = np.random.default_rng(0), 1 + 30 // len(kind.fresh)
    spoiled = [[fault(mask, rng) for mask in kind.fresh * repeats] for fault in FAULTS]
    groups = [*map(shapes, (kind.fresh, *spoiled, kind.strangers))]
    prior, examples = fit(kind.examples), describe_all(kind.examples, 1)
    plausibilities = [prior.plausibilities(group, n_jobs=1) for group in groups]
    nearness = [
        -np.sort(Comparison().matrix(describe_all(group, 1), examples, 1))[:, :3].mean(axis=1) for group in groups
    ]
    return np.array([[auc(usual, other) for other in odd] for usual, *odd in (plausibilities, nearness)])


def report_faults(data: Path) -> None:
    print("AUC against masks that are swollen, bitten or broken, and against strangers")
    report_by_kind(data, separation, ("plausibility", "three nearest examples"))
    horses, rng, hits = masks(data, "horses/*.png"), np.random.default_rng(0), []
    prior = fit(horses[::2])
    for horse in shapes(horses[1::2]):
        centre = horse.polygon.exterior.interpolate(rng.random(), normalized=True)
        lump = centre.buffer(np.sqrt(0.12 * horse.polygon.area / np.pi))
        found = [finding.fault for finding in prior.explain(horse.polygon | lump) if finding.fault is not None]
        hits += [shapely.LineString(fault).distance(lump) < 0.05 * horse.polygon.area**0.5 for fault in found]
    print(f"  horses with a lump: {len(hits)} of 50 implausible, and the fault is on the lump in {sum(hits)}")


def report_calibration(data: Path) -> None:
    print("Plausibilities under 0.05")
    for action in ("walk", "run", "wave1", "wave2", "jack"):
        shares = {}
        for person in people(data):
            fresh = [frame for who, own in sequences(data, action) if who == person for frame in own[::2]]
            shares[person] = by_others(data, action, person).plausibilities(fresh, n_jobs=1) < 0.05
        each = " ".join(f"{own.mean():.0%}" for own in shares.values())
        print(f"  {action}, frames of each person left out: {np.concatenate([*shares.values()]).mean():.1%} ({each})")
    horses = masks(data, "horses/*.png")
    for title, copies in (("horses", []), ("horses with mirrored copies", [mask[:, ::-1] for mask in horses[::2]])):
        print(f"  {title}: {np.mean(fit(horses[::2] + copies).plausibilities(horses[1::2], n_jobs=1) < 0.05):.0%}")
    things = masks(data, *(f"mpeg7/{name}-*.png" for name in ("bat", "fork", "key")))
    most = by_others(data, "walk", "").plausibilities(things, n_jobs=1).max()
    print(f"  of {len(things)} bats, forks and keys, the most plausible walker has {most:.2g}")


def ranking(kind: Kind) -> np.ndarray:
    """A query should rank fresh members above strangers, and above copies of itself with one end broken."""
    rng, prior, found = np.random.default_rng(0), fit(kind.examples), []
    own, strangers = describe_all(kind.fresh[1::2], 1), describe_all(kind.strangers, 1)
    for mask in kind.fresh[::2]:
        query, broken = describe_all([mask], 1), describe_all([faults.broken(mask, rng) for _ in range(3)], 1)
        gallery = Descriptions.join([own, strangers, broken])
        distances = (Comparison(prior=used).matrix(query, gallery, 1)[0] for used in (None, prior))
        found.append([average_precision_score(np.arange(gallery.size) < own.size, -row) for row in distances])
    return np.mean(found, axis=0)[:, None]


def report_feedback(data: Path) -> None:
    print("Mean average precision of rankings")
    report_by_kind(data, ranking, ("without a prior", "with it"))
    every, labels = read_set(data / "kimia99")
    described = describe_all(every, 1)

    def precision(members: np.ndarray, prior: diskel.ArticulationPrior | None) -> float:
        distances = Comparison(prior=prior).matrix(described.take(members), described, 1)
        distances[np.arange(len(members)), members] = np.inf
        return 100 * np.isin(np.argsort(distances)[:, : len(members) - 1], members).mean()

    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    for title, step in (("all its members", 1), ("every other member", 2)):
        gains = (precision(own, fit([every[k] for k in own[::step]])) - precision(own, None) for own in classes)
        print(
            f"  kimia99, each class's gain in precision from a prior of {title}:", *(f"{gain:+.0f}" for gain in gains)
        )
