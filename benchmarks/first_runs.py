"""Wall-clock seconds of each command with empty caches, and then again: ``python -m benchmarks.first_runs``."""

import contextlib
import tempfile
from pathlib import Path

from benchmarks.speed import command_seconds, write_inputs

CAT, OTHER_CAT = "shapes/cat/1.png", "shapes/cat/11.png"
COMMANDS = (
    f"skeleton {CAT}",
    f"measure {CAT} --parts",
    f"match {CAT} {OTHER_CAT}",
    f"match {CAT} {OTHER_CAT} --partial",
    "index shapes -o gallery.diskel",
    f"search gallery.diskel {CAT}",
    f"classify shapes {CAT}",
    "evaluate shapes",
    "prior fit people -o prior.diskel",
    "prior score prior.diskel people",
    "prior fit people --landmarks marks.csv -o marked.diskel",
    "prior landmarks marked.diskel people/1.png",
    f"find {CAT} {CAT}",
    "hand pose photos/1.png",
    "puppet train hand.mp4 labels.csv -o puppet.diskel",
    "puppet run puppet.diskel hand.mp4",
    "demo",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(Path(), 1)
        Path("marks.csv").write_text("file,name,x,y\n0.png,middle,40,60\n")
        print(f"{'':56}{'first':>7}{'second':>7}")
        for number, words in enumerate(COMMANDS):
            caches = {"NUMBA_CACHE_DIR": f"numba-{number}", "DISKEL_CACHE": f"diskel-{number}"}
            print(f"{words:56}", *(f"{command_seconds(words, **caches):6.1f}" for _ in range(2)), flush=True)


if __name__ == "__main__":
    main()
