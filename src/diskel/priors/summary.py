"""Priors and trajectories as rows of plain values, for tables and JSON."""

from collections.abc import Mapping
from typing import Any

from diskel.priors.prior import ArticulationPrior
from diskel.priors.trajectories import Trajectory


def section_rows(prior: ArticulationPrior, brief: bool = False) -> list[dict[str, Any]]:
    """A row for each section. A brief one leaves out its Gaussian, and the frame in which that holds."""
    swings, moving, presence = prior.swings, prior.moving, prior.presence
    rows = []
    for name, section in prior.sections.items():
        (mean_a, mean_b), ((var_a, cov_ab), (_, var_b)) = section.mean.tolist(), section.covariance.tolist()
        gaussian = {"frame": section.frame_name, "mean_a": mean_a, "mean_b": mean_b}
        gaussian |= {"var_a": var_a, "cov_ab": cov_ab, "var_b": var_b}
        motion = {
            "modes": len(section.modes),
            "presence": presence[name],
            "swing": swings[name],
            "moves": name in moving,
        }
        rows.append({"section": name, "kind": section.kind} | ({} if brief else gaussian) | motion)
    return rows


def trajectory_rows(trajectories: Mapping[str, Trajectory]) -> list[dict[str, Any]]:
    """A row for each section of a sequence."""
    return [
        {"section": name, "frames": len(path.frames), "swing": path.swing, "moves": path.moves}
        | {"departure": path.departure, "hidden joint": path.joint and _joint_text(*path.joint)}
        for name, path in trajectories.items()
    ]


def _joint_text(frame: int, point: tuple[float, float], angle: float) -> str:
    return f"bent {angle:.0f} degrees at ({point[0]:.0f}, {point[1]:.0f}) in frame {frame}"
