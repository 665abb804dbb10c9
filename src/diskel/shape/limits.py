"""The most that one input may hold."""

from diskel.errors import LimitError

MAX_PIXELS = 8192 * 8192
MAX_OUTLINE_POINTS = 1_000_000
MAX_PIECES = 256
MAX_COORDINATE = 1e15


def check_limit(count: float, limit: float, things: str) -> None:
    """Refuse more than `limit` things."""
    if count > limit:
        raise LimitError(f"{count:,.0f} {things} are over the limit of {limit:,.0f}")
