"""The colours of pictures and reports. Hues are Paul Tol's, which people with colour blindness can tell apart."""

FILL = "#e9edf2"
EDGE = "#46505c"
LEVELS = "#b9c3d0"
INK = "#1c232b"
MUTED = "#9aa3ae"
PROTRUSION = "#cc3311"
INDENTATION = "#0077bb"
RIGHT = "#117733"
WRONG = "#cc3311"
# None of these is red, which marks what is wrong.
PARTS = ("#0077bb", "#ee7733", "#009988", "#ee3377", "#332288", "#999933", "#33bbee", "#882255", "#aa4499", "#117733")


def part_colours(count: int) -> list[str]:
    """The first `count` of `part_colour`."""
    return [*map(part_colour, range(count))]


def part_colour(index: int) -> str:
    """The colour of a shape's protrusion or section, and so of its partners in other shapes."""
    return PARTS[index % len(PARTS)]
