from .search import Hit as Hit
from .search import filter_and_refine as filter_and_refine
