"""Hand pose on real photos: shape, rank, fingertip error and time. The joints are model-labelled, by MediaPipe.

The defaults were settled while looking at about half of the photos; the others are reported apart, as "unseen".
``python -m benchmarks.hands DATA time`` gives only the times.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np

from diskel import hands

DIGITS = "0123456789"


def was_explored(path: Path) -> bool:
    """Massey's first signer, and Ankara's files in the even hundreds."""
    number = re.fullmatch(r"IMG_(\d+)", path.stem)
    return int(number[1]) // 100 % 2 == 0 if number else path.name.startswith("hand1")


def print_outcomes(title: str, outcomes: list[hands.Outcome]) -> None:
    print(title)
    for part, wanted in {"all": (True, False), "explored": (True,), "unseen": (False,)}.items():
        chosen = [outcome for outcome in outcomes if was_explored(outcome.photo.path) in wanted]
        summary = hands.summarize(chosen)
        ranks = np.array([outcome.rank or np.inf for outcome in chosen if outcome.photo.joints is not None])
        print(
            f"  {part:9}{len(chosen):5} photos, {summary['no_hand']} without a hand: right shape"
            f" {summary['right_shape']:.1%}, median rank {summary['median_rank']} (first {np.mean(ranks == 1):.0%},"
            f" in two {np.mean(ranks <= 2):.0%}), fingertip error {summary['fingertip_error']:.1%}"
        )


def print_searches(database: hands.HandDatabase, photos: list[hands.LabelledPhoto]) -> None:
    """Each search with the same fit after it, and the paper's own answer: the nearest image, of a right hand."""
    for search in ("harmonic", "cosine", "two-step", "exhaustive"):
        hands.HandDatabase.default(1, search=search)
        start = time.process_time()
        right = hands.summarize(hands.evaluate(database, photos, n_jobs=1, search=search))["right_shape"]
        each, size = (time.process_time() - start) / len(photos), hands.cache_path(search).stat().st_size
        print(f"  {search:11}right shape {right:.1%}, {each * 1e3:.0f} ms of CPU a file, cache of {size / 1e6:.0f} MB")
    right = 0
    for photo in photos:
        if estimate := database.estimate(photo.path, hand="right"):
            right += database.hand_shapes([database.index.search(estimate.edge_image, 1)[0].index]) == [
                photo.hand_shape
            ]
    print(f"  the nearest by chamfer distance, with no fit: right shape {right / len(photos):.1%}")


def print_time(database: hands.HandDatabase, photos: list[hands.LabelledPhoto]) -> None:
    seconds = []
    for image in [hands.read_photo(photo.path) for photo in photos]:
        start = time.perf_counter()
        database.estimate(image)
        seconds.append(time.perf_counter() - start)
    median, mean = np.median(seconds) * 1e3, np.mean(seconds) * 1e3
    print(f"  decoded photo to pose, among all shapes: median {median:.1f} ms, mean {mean:.1f} ms")


def main(data: Path, only_times: bool) -> None:
    database = hands.HandDatabase.default()
    for name in ("massey", "ankara"):
        photos, _ = hands.labelled_photos(data / "hands" / name, database.shapes, data / f"hands/{name}-joints.csv")
        digits = [photo for photo in photos if photo.path.parent.name in DIGITS]
        if only_times:
            print_time(database, photos[::4])
            continue
        print_outcomes(f"{name}, among all 26 shapes", hands.evaluate(database, photos, n_jobs=1))
        print_outcomes(f"{name}, among the ten digits", hands.evaluate(database, digits, DIGITS, n_jobs=1))
        print_time(database, photos[::4])
    if not only_times:
        print("every twentieth of massey, by each search")
        print_searches(database, hands.labelled_photos(data / "hands/massey", database.shapes)[0][::20])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["time"])
