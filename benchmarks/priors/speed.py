"""What fitting and judging cost, against the skeletons of the same masks."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from shapely import affinity

import diskel
from benchmarks.priors.kinds import fit, frames, masks, shapes


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    """CPU time."""
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def calibrated(examples: list) -> diskel.ArticulationPrior:
    prior = fit(examples)
    prior.plausibility(examples[0])
    return prior


def report(data: Path) -> None:
    print("CPU time on one core, over that of the skeletons")
    horses = masks(data, "horses/*.png")
    calibrated(horses[:5]).explain(horses[0])
    for name, given in (("horses", horses), ("walkers", frames(sorted(data.glob("actions/walk/*")), 4))):
        skeleton, prior = seconds(diskel.skeletonize_all, given, n_jobs=1) / len(given), calibrated(given[::2])
        works = {
            "fitting": lambda given=given: calibrated(given),
            "plausibilities": lambda given=given, prior=prior: prior.plausibilities(given, n_jobs=1),
            "plausibility": lambda given=given, prior=prior: [*map(prior.plausibility, given)],
            "explanations": lambda given=given, prior=prior: prior.explanations(given, n_jobs=1),
        }
        ratios = ", ".join(f"{title} {seconds(work) / len(given) / skeleton:.2f}" for title, work in works.items())
        print(f"  {len(given)} {name}, at {1000 * skeleton:.1f} ms a skeleton: {ratios}")

    # Shearing makes ten thousand distinct examples of a hundred.
    polygons, angles = [horse.polygon for horse in shapes(horses)], np.random.default_rng(0).uniform(-12, 12, (100, 2))
    many = [diskel.Shape(affinity.skew(polygon, *pair)) for pair in angles for polygon in polygons]
    skeleton = seconds(diskel.skeletonize_all, many[:200], n_jobs=1) / 200
    for count in (1000, 10_000):
        cost = seconds(calibrated, many[:count])
        print(f"  fitting {count:,} horses: {cost:.1f} s, {cost / count / skeleton:.2f}")
