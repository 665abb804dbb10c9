"""How well priors work on real masks, and what they cost: ``python -m benchmarks.priors DATA [PART ...]``."""

import sys
from pathlib import Path

from benchmarks.priors import bodies, judging, landmarks, speed

PARTS = {
    "faults": judging.report_faults,
    "calibration": judging.report_calibration,
    "feedback": judging.report_feedback,
    "landmarks": landmarks.report,
    "heads": bodies.report_heads,
    "actions": bodies.report_actions,
    "frames": bodies.report_frames,
    "samples": bodies.report_samples,
    "elbows": bodies.report_elbows,
    "speed": speed.report,
}

if len(sys.argv) < 2 or not {*sys.argv[2:]} <= {*PARTS}:
    sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
for part in sys.argv[2:] or PARTS:
    PARTS[part](Path(sys.argv[1]))
