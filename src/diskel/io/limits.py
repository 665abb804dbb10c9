"""The most that one input may hold. Those for text files are in `diskel.io.table`."""

from diskel.errors import LimitError

MAX_PIXELS = 16384 * 16384
MAX_FRAMES = 10_000
MAX_PIXELS_IN_ALL = 1 << 34  # over all the frames or objects of an input
MAX_OBJECTS = 100_000
MAX_PIECES = 256
MAX_OUTLINE_POINTS = 1_000_000
MAX_CROSSINGS = 10_000
MAX_CLOSE_EDGES = 200_000_000  # pairs of an outline's edges whose boxes overlap
MAX_COORDINATE = 1e15
MIN_EXTENT = 1e-15
MAX_FOLDER_DEPTH = 32


def check_limit(count: float, limit: float, things: str) -> None:
    """Refuse more than `limit` things."""
    if count > limit:
        raise LimitError(f"{count:,.0f} {things} are over the limit of {limit:,.0f}")
