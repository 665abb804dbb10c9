"""A hand's pose as the records and rows that ``diskel hand pose`` prints."""

from typing import Any

from diskel import hands
from diskel.cli.output import Printing
from diskel.hands.model.bones import ANGLE_NAMES, JOINT_NAMES, MIDDLE_KNUCKLE


def hand_record(estimate: "hands.Estimate") -> dict[str, Any]:
    """All that is known of one hand, for JSON."""
    matches = [
        {
            "hand_shape": match.hand_shape,
            "hand": match.hand,
            "orientation": match.orientation.as_rotvec(degrees=True),
            "distance": match.distance,
        }
        for match in estimate.matches
    ]
    whole = {"confidence": estimate.confidence, "angles": estimate.angles, "joints": estimate.joints}
    return {**matches[0], **whole, "matches": matches}


def match_rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A row of the table for each match of a record."""
    origin: dict[str, Any] = {name: record[name] for name in ("file", "number") if name in record}
    matches = enumerate(record["matches"], 1)
    return [{**origin, "rank": rank, **match, "confidence": record["confidence"]} for rank, match in matches]


def frame_cells(estimate: "hands.Estimate | None", printing: Printing) -> dict[str, Any]:
    """A table has the middle knuckle's place. CSV has a column for every number, and JSON is as for a photo."""
    if printing.json:
        return hand_record(estimate) if estimate else {"hand_shape": None, "matches": []}
    names = ["hand_shape", "hand", "confidence", "x", "y"]
    if printing.csv:
        names += [f"{name}_{axis}" for name in ("orientation", *JOINT_NAMES) for axis in "xyz"] + [*ANGLE_NAMES]
    if estimate is None:
        return dict.fromkeys(names)
    numbers = [estimate.confidence, *estimate.joints[MIDDLE_KNUCKLE, :2], *estimate.orientation.as_rotvec(degrees=True)]
    cells = [estimate.hand_shape, estimate.hand, *map(float, [*numbers, *estimate.joints.flat, *estimate.angles])]
    return dict(zip(names, cells, strict=False))
