"""Repeat every figure of docs/benchmarks.md, or those of some topics: ``python -m benchmarks DATA [TOPIC ...]``."""

import subprocess
import sys

TOPICS = (
    "reading",
    "skeletons",
    "parts",
    "matching",
    "matrices",
    "classifying",
    "classifier_speed",
    "priors",
    "chamfer",
    "finding",
    "hands",
    "rooms",
    "tracking",
    "speed",
    "first_runs",
    "galleries",
)

if len(sys.argv) < 2 or not {*sys.argv[2:]} <= {*TOPICS}:
    sys.exit(f"{__doc__}\nThe topics are {', '.join(TOPICS)}.")
for topic in sys.argv[2:] or TOPICS:
    print(f"\n== {topic}", flush=True)
    # A process each, so that one topic's memory and threads do not show in another's figures.
    subprocess.run([sys.executable, "-m", f"benchmarks.{topic}", sys.argv[1]], check=True)
