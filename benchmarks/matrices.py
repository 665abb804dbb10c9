"""Seconds from masks in memory to a full distance matrix: ``python -m benchmarks.matrices DATA``."""

import sys
from pathlib import Path

import diskel
from benchmarks import peers, sets
from benchmarks.timing import timed
from diskel.matching import describe_all


def compare(title: str, masks: peers.Masks) -> None:
    own, peer = (timed(method, masks)[1] for method in (diskel.distance_matrix, peers.run_idsc))
    print(f"{title:12} diskel {own:6.1f} s  idsc {peer:6.1f} s  ratio {peer / own:.1f}", flush=True)


def main(data: Path) -> None:
    masks, _ = sets.read_scrambled(data / "mpeg7")
    for warm_up in (diskel.distance_matrix, peers.run_idsc):
        warm_up(masks[::40])
    one, two = (timed(describe_all, masks, n_jobs)[1] for n_jobs in (1, 2))
    print(f"describing: {1000 * one / len(masks):.1f} ms a shape on one core, and {one / two:.2f} times as fast on two")
    compare("kimia99", sets.read_scrambled(data / "kimia99")[0])
    compare("mpeg7[:400]", masks[:400])
    compare("mpeg7", masks)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
