"""The colours of pictures and reports. Hues are Paul Tol's, which people with colour blindness can tell apart."""

from itertools import cycle

from diskel.matching import Match
from diskel.skeleton import Branch

FILL = "#e9edf2"
EDGE = "#46505c"
LEVELS = "#b9c3d0"
INK = "#1c232b"
MUTED = "#9aa3ae"
PROTRUSION = "#cc3311"
INDENTATION = "#0077bb"
RIGHT = "#117733"
WRONG = "#cc3311"
PARTS = ("#0077bb", "#ee7733", "#009988", "#ee3377", "#332288", "#999933", "#33bbee", "#cc3311", "#aa4499", "#117733")


def limb_colours(match: Match) -> dict[Branch, str]:
    """A colour for each paired protrusion of both shapes. It depends on the first's alone, whatever the second is."""
    own = dict(zip(match.first.protrusions, cycle(PARTS)))
    return {branch: own[pair[0]] for pair in match.pairs if pair[0] in own for branch in pair}
