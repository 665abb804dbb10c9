"""How well articulation priors name limbs, judge poses and find joints, and what they cost."""

import itertools
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import shapely
from sklearn.metrics import roc_auc_score

import diskel
from diskel import ArticulationPrior, Skeleton, skeletonize
from diskel.matching import Comparison, describe_all, store_all
from diskel.priors import Finding
from diskel.samples import KINDS, Figure, figure, random_figure

Drawn = tuple[Figure, Skeleton]
Actions = dict[str, dict[str, list[Skeleton]]]

TRAINING, FRESH = 30, 70
BENDS = (15, 30, 45)
# Shares of a person's height: the radius of a disc that fits the head but no arm, and how far a clear arm stands out.
THIN, CLEAR = 0.05, 0.1

fit = partial(ArticulationPrior.fit, n_jobs=1)


def draw(kind: str, seeds: Iterable[int], pose: dict[str, float] | None = None) -> list[Drawn]:
    figures = (random_figure(kind, seed, pose, scramble=True) for seed in seeds)
    return [(one, skeletonize(one)) for one in figures]


def skeletons(drawn: Sequence[Drawn]) -> list[Skeleton]:
    return [skeleton for _, skeleton in drawn]


def auc(likely: np.ndarray, unlikely: np.ndarray) -> float:
    return roc_auc_score([True] * len(likely) + [False] * len(unlikely), np.concatenate([likely, unlikely]))


def symmetries(kind: str) -> list[dict[str, str]]:
    """The renamings of a kind's limbs that no silhouette could reveal."""
    if kind == "starfish":
        turns = itertools.product(range(5), (1, -1))
        return [{f"arm{i + 1}": f"arm{(way * i + turn) % 5 + 1}" for i in range(5)} for turn, way in turns]
    rows = {
        "bird": {"wing": 2},
        "fork": {"tine": 4},
        "palm": {"frond": 7},
        "person": {"arm": 2, "leg": 2},
        "scissors": {"blade": 2, "handle": 2},
    }.get(kind, {})
    return [{}, {f"{limb}{i + 1}": f"{limb}{count - i}" for limb, count in rows.items() for i in range(count)}]


def nearest_name(findings: Sequence[Finding], point: Sequence[float]) -> str:
    """The name that a prior gives the limb whose branch passes nearest to a point."""
    limbs = [finding for finding in findings if finding.branch]
    return min(limbs, key=lambda finding: np.hypot(*(finding.branch.path - point).T).min()).name


def identity(kind: str, prior: ArticulationPrior, fresh: Sequence[Drawn]) -> float:
    """The share of true limbs that get their right name, once the prior's sections are named on one figure."""
    prior = prior.name_after(model := figure(kind), model.tips)
    right = 0
    for one, skeleton in fresh:
        findings = prior.explain(skeleton)
        given = {limb: nearest_name(findings, tip) for limb, tip in one.tips.items()}
        right += max(sum(same.get(limb, limb) == name for limb, name in given.items()) for same in symmetries(kind))
    return right / sum(len(one.tips) for one, _ in fresh)


def share_implausible(shapes: Sequence[Skeleton], count: int) -> float:
    """Of the other shapes, under priors of three separate sets of `count`, since one set is a matter of luck."""
    stored, shares = store_all(shapes, n_jobs=1), []
    for start in range(0, 3 * count, count):
        chosen = np.arange(start, start + count)
        shares.append(np.mean(np.delete(fit(stored.take(chosen)).plausibilities(stored), chosen) < 0.05))
    return np.mean(shares)


def report_generated(drawn: dict[str, list[Drawn]]) -> None:
    print("Scrambled figures of ten kinds: limbs of fresh ones named rightly, and their plausibilities under 0.05")
    for count in (2, 5, 10, TRAINING):
        priors = {kind: fit(skeletons(drawn[kind][:count])) for kind in KINDS}
        right = {kind: identity(kind, priors[kind], drawn[kind][TRAINING:]) for kind in KINDS}
        low = np.mean([share_implausible(skeletons(drawn[kind]), count) for kind in KINDS])
        worst = min(right, key=right.get)
        named = f"{np.mean([*right.values()]):.1%} (least: {worst}, {right[worst]:.1%})"
        print(f"  {count:2} examples: {named}; {low:.1%} under")


def report_figure_1(drawn: dict[str, list[Drawn]]) -> None:
    print("A person with an arm moved against a fork with a tine bent as far, each under its own prior")
    people, forks = (fit(skeletons(drawn[kind][:TRAINING])) for kind in ("person", "fork"))
    for bend in BENDS:
        moved, bent = [], []
        for seed in range(1000, 1040):
            moved += draw("person", [seed], {"shoulder1": 82 + bend * (-1) ** seed})
            bent += draw("fork", [seed], {"tine1" if seed % 2 else "tine4": bend})
        likely, unlikely = people.plausibilities(skeletons(moved)), forks.plausibilities(skeletons(bent))
        shares = f"under 0.05: {np.mean(likely < 0.05):.0%} of people, {np.mean(unlikely < 0.05):.0%} of forks"
        print(f"  {bend} degrees: AUC {auc(likely, unlikely):.4f}; {shares}")


def report_elbow() -> None:
    print("Sequences of 24 frames, 8 people each: how many have a hidden joint in the arm, and its departure")
    swing = np.sin(np.linspace(0, np.pi, 24))
    for title, shoulder, elbow in (("straight", 90, 0), ("elbow", 0, 80), ("both", 50, 60), ("slight", 50, 30)):
        arms = []
        for person in range(8):
            poses = ({"shoulder1": 45 + shoulder * part, "elbow1": elbow * part} for part in swing)
            figures = [figure("person", pose, individual=person) for pose in poses]
            frames = diskel.skeletonize_all(figures, n_jobs=1)
            arms.append(fit(frames).name_after(frames[0], figures[0].tips).trajectories(frames)["arm1"])
        departures = [arm.departure for arm in arms]
        found = sum(arm.joint is not None for arm in arms)
        motion = f"shoulder {shoulder:2}, elbow {elbow:2} degrees"
        print(f"  {title:8} ({motion}): {found} of 8; {min(departures):.3f} to {max(departures):.3f}")


def read_actions(data: Path) -> Actions:
    return {
        action: {
            path.stem.split("_")[0]: diskel.skeletonize_all(diskel.read_shapes(path), n_jobs=1)
            for path in sorted((data / "actions" / action).glob("*.tif"))
        }
        for action in ("wave1", "wave2", "jack")
    }


def frames_of(action: dict[str, list[Skeleton]], people: Iterable[str]) -> list[Skeleton]:
    return [frame for person in people for frame in action[person]]


@cache
def clear_arms(frame: Skeleton) -> dict[str, np.ndarray]:
    """The far end of each arm that stands clear, from the outline alone: a long, thin part beside the upper body."""
    whole = shapely.Polygon(frame.shape.polygon.exterior).simplify(0.3)
    _, top, _, bottom = whole.bounds
    height = bottom - top
    body = whole.buffer(-THIN * height, quad_segs=3).buffer(THIN * height, quad_segs=3)
    middle = shapely.clip_by_rect(whole, -1e6, top + height / 2, 1e6, bottom).centroid.x
    points = shapely.get_coordinates(whole)
    points = points[points[:, 1] < top + 0.45 * height]
    clearances = shapely.distance(body, shapely.points(points))
    arms = {}
    for side, sign in (("left", -1), ("right", 1)):
        beside = clearances * (sign * (points[:, 0] - middle) > THIN * height)
        if beside.max() > CLEAR * height:
            arms[side] = points[beside.argmax()]
    return arms


def arm_names(prior: ArticulationPrior, frames: Iterable[Skeleton]) -> dict[str, Counter]:
    names = {"left": Counter(), "right": Counter()}
    for frame in frames:
        findings = prior.explain(frame)
        for side, end in clear_arms(frame).items():
            names[side][nearest_name(findings, end)] += 1
    return names


def report_people(actions: Actions, mirror: bool) -> None:
    """Every split of the six people into four and two. An arm's name is the one it has among the four."""
    people, aucs, lows, kept = [*actions["wave1"]], [], [], []
    for pair in itertools.combinations(people, 2):
        four = [person for person in people if person not in pair]
        prior = fit(frames_of(actions["wave1"], four), mirror=mirror)
        own, *others = (prior.plausibilities(frames_of(action, pair), n_jobs=1) for action in actions.values())
        aucs.append(auc(own, np.concatenate(others)))
        lows.append(np.mean(own < 0.05))
        prior = fit(frames_of(actions["wave2"], four), mirror=mirror)
        known, tried = (arm_names(prior, frames_of(actions["wave2"], group)) for group in (four, pair))
        names = {side: counts.most_common(1)[0][0] for side, counts in known.items()}
        distinct = names["left"] != names["right"]
        kept += [distinct * tried[side][names[side]] / tried[side].total() for side in names]
    print(f"Real people, 15 splits, mirror={mirror}")
    print(f"  wave1 against wave2 and jack: AUC {np.mean(aucs):.3f} on average, {min(aucs):.3f} at least")
    print(f"  wave1 frames of new people under 0.05: {np.mean(lows):.1%}")
    print(f"  each clear arm keeps its name in wave2: {np.mean(kept):.1%} on average, {min(kept):.1%} at least")


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def report_costs() -> None:
    print("CPU time on one core")
    people = [random_figure("person", seed, size=96).shape for seed in range(1000)]
    skeleton_time = seconds(lambda: diskel.skeletonize_all(people, n_jobs=1))
    # Shearing a little makes ten thousand distinct examples faster than drawing them would.
    sheared = [shapely.affinity.skew(one.polygon, step / 2) for step in range(10) for one in people]
    for examples in (people, sheared):
        cost = seconds(lambda examples=examples: fit(examples).plausibility(people[0]))
        share = cost / (skeleton_time * len(examples) / len(people))
        print(f"  fitting and calibrating {len(examples):,} examples: {cost:.1f} s, {share:.2f} times their skeletons")
    prior, described = fit(people[:100]), describe_all(people[:200], n_jobs=1)
    works = {
        "20 matches": lambda prior: [diskel.match(people[0], other, prior=prior) for other in people[1:21]],
        "all pairs of 200 described shapes": lambda prior: Comparison(prior=prior).matrix(described, n_jobs=1),
    }
    for title, work in works.items():
        without, with_prior = (seconds(partial(work, option), repeats=3) for option in (None, prior))
        print(f"  {title}: {without:.2f} s, and {with_prior / without:.2f} times that with a prior")


def main(data: Path) -> None:
    drawn = {kind: draw(kind, range(TRAINING + FRESH)) for kind in KINDS}
    report_generated(drawn)
    report_figure_1(drawn)
    report_elbow()
    actions = read_actions(data)
    for mirror in (True, False):
        report_people(actions, mirror)
    report_costs()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
