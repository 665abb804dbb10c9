"""A page of queries beside their hits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from diskel.io.outputs import FilePath
from diskel.matching import Comparison, Descriptions, describe_all, match_pairs
from diskel.plot.colours import part_colour
from diskel.report.drawings import Drawings
from diskel.report.markup import element, fold, row, section, table, tiles
from diskel.report.page import write_page
from diskel.retrieval.search import Hit
from diskel.shape import ShapeLike
from diskel.skeleton import Skeleton, skeletonize_all

Described = tuple[Sequence[Skeleton], Descriptions]

MOST_QUERIES = 2000
MOST_HITS = 12_000  # on one page

_MOST_CONFUSIONS = 10
_OPEN_QUERIES = 60


class Ranking(NamedTuple):
    """One query and what was found for it.

    Attributes
    ----------
    query : path, array, image, polygon, Shape or Skeleton
    hits : sequence of Hit
    label : hashable or None
        The query's true class, if that is known.
    answer : hashable or None
        The class that it was taken for, if any.

    Examples
    --------
    >>> Ranking("cat.png", [], label="cat", answer="dog").faults
    (True, 0)
    """

    query: ShapeLike
    hits: Sequence[Hit]
    label: Hashable | None = None
    answer: Hashable | None = None

    @property
    def faults(self) -> tuple[bool, int]:
        """Whether the answer is wrong, and how many hits are."""
        return _is_wrong(self, self.answer), sum(_is_wrong(self, hit.label) for hit in self.hits)


def tally(rankings: Sequence[Ranking]) -> dict[str, object]:
    """Headline figures: the number of queries and, of those whose class is known, the share of right answers.

    Parameters
    ----------
    rankings : sequence of Ranking

    Returns
    -------
    dict
        Each figure by its name.

    Examples
    --------
    >>> tally([Ranking("a.png", [], "cat", "cat"), Ranking("b.png", [], "cat", "dog")])
    {'queries': 2, 'right, of 2 with a known class': '50.0%'}
    """
    wrong = [_is_wrong(ranking, ranking.answer) for ranking in rankings if ranking.label is not None]
    score = {f"right, of {len(wrong):,} with a known class": f"{1 - sum(wrong) / len(wrong):.1%}"} if wrong else {}
    return {"queries": len(rankings), **score}


def write_rankings(
    path: FilePath,
    title: str,
    rankings: Sequence[Ranking],
    shape_of: Callable[[int], ShapeLike],
    *,
    figures: Mapping[str, object] | None = None,
    failures: Iterable[object] = (),
    suspects: Sequence[int] = (),
    comparison: Comparison | None = None,
    described: Described | None = None,
    n_jobs: int = -1,
) -> None:
    """Write a page with scores, the worst confusions, and each query beside its hits with matched limbs.

    Parameters
    ----------
    path : path
    title : str
    rankings : sequence of Ranking
        Of more than 2,000, those with most faults are drawn. Each shows as many hits as keep the page to 12,000.
    shape_of : callable
        Gives the shape at a hit's index, as `Gallery.shape` does.
    figures : mapping, optional
        Headline figures by name.
    failures : iterable, optional
        Messages about files that could not be read.
    suspects : sequence of int, optional
        Which rankings look mislabelled. They are shown first.
    comparison : diskel.matching.Comparison, optional
        How limbs are paired; by default, as `match` does.
    described : (skeletons, descriptions), optional
        If every query and hit is one of these skeletons, none is described again.
    n_jobs : int

    Examples
    --------
    >>> from diskel import Gallery
    >>> wedge, bar = [(0, 0), (9, 0), (0, 9)], [(0, 0), (90, 0), (90, 9), (0, 9)]
    >>> gallery = Gallery([wedge, bar], ["wedge", "bar"])
    >>> write_rankings("hits.html", "Wedges", [Ranking(wedge, gallery.search(wedge))], gallery.shape)
    """
    worst_first = sorted(range(len(rankings)), key=lambda index: rankings[index].faults, reverse=True)
    chosen = sorted(worst_first[:MOST_QUERIES])
    drawn = [rankings[index] for index in chosen]
    drawn = [ranking._replace(hits=ranking.hits[: MOST_HITS // len(drawn)]) for ranking in drawn]
    drawings = Drawings()
    rows = _draw_rows(drawn, shape_of, drawings, comparison or Comparison(), described, n_jobs)

    content = [tiles(figures or {})]
    if problems := [{"file and cause": failure} for failure in failures]:
        content.append(
            section("Files that could not be read", "All else on this page leaves them out.", table(problems))
        )
    if doubted := [rows[chosen.index(index)] for index in suspects if index in chosen]:
        note = "Taught without them, the classifier was sure of another class."
        content.append(section("Shapes that look mislabelled", note, *doubted))
    if confusions := _confusions(rankings, drawn, rows):
        content.append(section("Worst confusions", "The commonest wrong answers, each with an example.", *confusions))
    note = "Each query is followed by its hits. Matched limbs share a colour; a hit of another class is framed in red."
    if len(drawn) < len(rankings):
        note += f" Only {len(drawn):,} of the {len(rankings):,} queries are drawn: those with most faults."
    write_page(path, title, *content, section("Queries", note, *_by_class(drawn, rows)), drawings.definitions())


def _draw_rows(
    rankings: Sequence[Ranking],
    shape_of: Callable[[int], ShapeLike],
    drawings: Drawings,
    comparison: Comparison,
    described: Described | None,
    n_jobs: int,
) -> list[Element]:
    found = {index: shape_of(index) for index in {hit.index for ranking in rankings for hit in ranking.hits}}
    # A shape may be a query and many hits, yet it is drawn and described once.
    if described is None:
        shapes = {id(shape): shape for shape in [*(ranking.query for ranking in rankings), *found.values()]}
        fresh = skeletonize_all(shapes.values(), n_jobs=n_jobs)
        keys, described = [*shapes], (fresh, describe_all(fresh, n_jobs))
    else:
        keys = [*map(id, described[0])]
    places, skeletons = {key: place for place, key in enumerate(keys)}, described[0]
    pairs = [(places[id(one.query)], places[id(found[hit.index])]) for one in rankings for hit in one.hits]
    matches = iter(match_pairs(comparison, *described, np.array(pairs, int).reshape(-1, 2)))

    rows = []
    for ranking in rankings:
        query = skeletons[places[id(ranking.query)]]
        hues = {limb: part_colour(limb) for limb in range(len(query.protrusions))}
        answer = "" if ranking.answer is None else element("b", "→ ", ranking.answer)
        titles = query.shape.name, _text(ranking.label), answer
        cells = [drawings.show(query, *titles, limbs=hues, wrong=_is_wrong(ranking, ranking.answer))]
        for hit in ranking.hits:
            skeleton = skeletons[places[id(found[hit.index])]]
            paired = {
                skeleton.protrusions.index(other): hues[query.protrusions.index(limb)]
                for limb, other in next(matches).pairs
                if limb.kind == "protrusion"
            }
            caption = _text(hit.name), _text(hit.label), f"{hit.distance:.3f}"
            cells.append(drawings.show(skeleton, *caption, limbs=paired, wrong=_is_wrong(ranking, hit.label)))
        rows.append(row(cells, ranked=True))
    return rows


def _confusions(rankings: Sequence[Ranking], drawn: Sequence[Ranking], rows: Sequence[Element]) -> list[Element]:
    sizes = Counter(ranking.label for ranking in rankings)
    counts = Counter((ranking.label, ranking.answer) for ranking in rankings if _is_wrong(ranking, ranking.answer))
    examples = {(ranking.label, ranking.answer): example for ranking, example in zip(drawn, rows, strict=True)}
    return [
        fold(
            f"{label} taken for {'none of these' if answer is None else answer}: {count} of {sizes[label]}",
            [examples[label, answer]] if (label, answer) in examples else [],
            is_open=True,
        )
        for (label, answer), count in counts.most_common(_MOST_CONFUSIONS)
    ]


def _by_class(rankings: Sequence[Ranking], rows: Sequence[Element]) -> list[Element]:
    """A fold for each class, the one with most wrong answers and then most wrong hits first."""
    classes = defaultdict(list)
    for index, ranking in enumerate(rankings):
        classes[ranking.label].append(index)
    faults = {label: np.sum([rankings[i].faults for i in own], axis=0).tolist() for label, own in classes.items()}
    folds: list[Element] = []
    for label in sorted(classes, key=faults.__getitem__, reverse=True):
        own, (answers, hits) = classes[label], faults[label]
        if label is None:
            summary = f"Of no known class: {len(own)}"
        else:
            shown = sum(len(rankings[index].hits) for index in own)
            summary = f"{label}: {len(own) - answers} of {len(own)} right, and {shown - hits} of {shown} hits"
        folds.append(fold(summary, [rows[index] for index in own], len(rankings) <= _OPEN_QUERIES or not folds))
    return folds


def _is_wrong(ranking: Ranking, label: Hashable | None) -> bool:
    """Whether a class is known not to be the query's."""
    return ranking.label is not None and label != ranking.label


def _text(value: object) -> object:
    return "" if value is None else value
