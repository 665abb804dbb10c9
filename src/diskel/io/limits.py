"""The most that one input may hold."""

from diskel.errors import LimitError

MAX_PIXELS = 16384 * 16384
MAX_FRAMES = 10_000
MAX_PIXELS_IN_ALL = 1 << 34  # over all the frames or objects of an input
MAX_OBJECTS = 2_000_000
MAX_PIECES = 256
MAX_OUTLINE_POINTS = 1_000_000
MAX_POINTS_IN_ALL = 20_000_000  # over all the pieces of a mask, or the outlines of a text
MAX_CROSSINGS = 10_000
MAX_CLOSE_EDGES = 200_000_000  # pairs of an outline's edges whose boxes overlap
MAX_COORDINATE = 1e15
MIN_EXTENT = 1e-15
MAX_FOLDER_DEPTH = 32
MAX_TEXT_BYTES = 256 << 20
MAX_JSON_BYTES = 1 << 30
MAX_JSON_CONTAINERS = 50_000_000
MAX_ARRAY_BYTES = 1 << 30  # of a compressed array, once unpacked
MAX_DRAWING_BYTES = 32 << 20
MAX_ROWS = 4_000_000
MAX_CELLS = 16_000_000
MAX_NESTING = 64


def check_limit(count: float, limit: float, things: str) -> None:
    """Refuse more than `limit` things."""
    if count > limit:
        raise LimitError(f"{count:,.0f} {things} are over the limit of {limit:,.0f}")
