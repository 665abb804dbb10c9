"""Whether names stay on their limbs, actions are told apart, and new shapes are like the old."""

from collections import Counter
from pathlib import Path

import numpy as np
import shapely

import diskel
from benchmarks.priors.judging import auc
from benchmarks.priors.kinds import by_others, fit, masks, people, sequences, shapes
from benchmarks.sets import read_set
from diskel.samples import figure


def name_at(prior: diskel.ArticulationPrior, shape: diskel.Shape, direction: tuple[float, float]) -> str | None:
    """The limb that holds the shape's farthest point in some direction."""
    points = shapely.get_coordinates(shape.polygon.exterior)
    farthest = shapely.Point(points[(points @ direction).argmax()])
    return next((name for name, part in prior.parts(shape).items() if part.polygon.distance(farthest) < 1), None)


def commonest(names: list[str | None]) -> str:
    return Counter(filter(None, names)).most_common(1)[0][0]


def report_heads(data: Path) -> None:
    print("The head keeps the name that it has in the examples")
    shares = {}
    for person in people(data):
        prior = by_others(data, "walk", person)
        head = commonest([name_at(prior, example, (0, -1)) for example in prior.examples[:15]])
        fresh = [frame for who, own in sequences(data, "walk") if who == person for frame in own]
        shares[person] = [name_at(prior, frame, (0, -1)) == head for frame in fresh]
    each = " ".join(f"{np.mean(own):.0%}" for own in shares.values())
    print(f"  walkers, each left out: {np.concatenate([*shares.values()]).mean():.1%} ({each})")

    # All the horses face left, so a head is what lies farthest to the left and up. Half are mirrored to hide that.
    horses, right = masks(data, "horses/*.png"), 0
    turned = [(mask[:, ::-1], (1, -1)) if index % 4 < 2 else (mask, (-1, -1)) for index, mask in enumerate(horses)]
    turned = [(diskel.read_shape(mask), direction) for mask, direction in turned]
    for examples, fresh in ((turned[::2], turned[1::2]), (turned[1::2], turned[::2])):
        prior = fit([shape for shape, _ in examples])
        head = commonest([name_at(prior, *example) for example in examples[:15]])
        right += sum(name_at(prior, *horse) == head for horse in fresh)
    print(f"  horses, each half by the other: {right} of {len(horses)}")


def report_actions(data: Path) -> None:
    print("Actions, with each person left out")
    actions, wrong, count = sorted(path.name for path in (data / "actions").iterdir()), [], 0
    for person in people(data):
        priors = {action: by_others(data, action, person) for action in actions}
        own = [(action, frames[::4]) for action in actions for who, frames in sequences(data, action) if who == person]
        for action, frames in own:
            named = max(priors, key=lambda name: priors[name].assess(frames, n_jobs=1).log_likelihoods.sum())
            wrong, count = wrong + [f"{person}'s {action} for {named}"] * (named != action), count + 1
        waving, *others = (
            priors["wave1"].plausibilities(
                next(frames for who, frames in sequences(data, action) if who == person), n_jobs=1
            )
            for action in ("wave1", "wave2", "jack")
        )
        print(
            f"  {person}: wave1 against wave2 and jack has an AUC of {auc(waving, np.concatenate(others)):.3f}",
            flush=True,
        )
    print(f"  summed log-likelihoods name {count - len(wrong)} of {count} sequences; taken: {', '.join(wrong)}")


def report_frames(data: Path) -> None:
    every, labels = read_set(data / "tari1000")
    priors = [fit([every[index] for index in np.flatnonzero(labels == label)]) for label in np.unique(labels)]
    for title, chosen in (("all classes", priors), ("odd ones", priors[1::2])):
        affine = [section.frame == "affine" for prior in chosen for section in prior.sections.values()]
        print(f"Sections of tari1000 with the affine frame, {title}: {sum(affine)} of {len(affine)}")


def report_samples(data: Path) -> None:
    print("200 samples: the share that is plausible, and their spread over the examples'")
    for name, prior in (("horses", fit(shapes(masks(data, "horses/*.png")))), ("walkers", by_others(data, "walk", ""))):
        samples = prior.sample(200)
        spreads = [prior.scores(group, n_jobs=1).var(axis=0).sum() ** 0.5 for group in (samples, prior.examples)]
        print(
            f"  {name}: {np.mean(prior.plausibilities(samples, n_jobs=1) >= 0.05):.0%}; {spreads[0] / spreads[1]:.2f}"
        )


def report_elbows(_: Path) -> None:
    print("Generated sequences of 24 frames, 8 people each: how many have a hidden joint in the arm")
    swing = np.sin(np.linspace(0, np.pi, 24))
    for shoulder, elbow in ((90, 0), (0, 80), (50, 60), (50, 30)):
        found = 0
        for person in range(8):
            poses = ({"shoulder1": 45 + shoulder * part, "elbow1": elbow * part} for part in swing)
            figures = [figure("person", pose, individual=person) for pose in poses]
            prior = fit(figures).name_after(figures[0], figures[0].tips)
            found += prior.trajectories(figures, n_jobs=1)["arm1"].joint is not None
        print(f"  shoulder {shoulder:2}, elbow {elbow:2} degrees: {found} of 8")
