"""The result of a search for a shape."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from diskel.matching import Comparison
from diskel.retrieval.search import Hit
from diskel.shape import Shape

if TYPE_CHECKING:
    from diskel.retrieval.galleries.gallery import Gallery

_MOST_SHOWN = 11


class Hits(list[Hit]):
    """A list of hits that shows itself in a notebook, beside its query. It pickles as a plain list."""

    def __init__(
        self, hits: Iterable[Hit], query: Shape, gallery: "Gallery", comparison: Comparison, in_part: bool
    ) -> None:
        super().__init__(hits)
        self._query, self._gallery = query, gallery
        self._options: dict[str, Any] = vars(comparison) | {"partial": in_part}

    def __reduce__(self) -> tuple[Any, ...]:
        return list, ([*self],)

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, matches, sheets

        shown = self[:_MOST_SHOWN]
        draw = partial(matches.draw_hits, self._query, shown, **self._options)
        return canvas.as_png(draw, self._gallery, sheets.sheet_size(len(shown) + 1))
