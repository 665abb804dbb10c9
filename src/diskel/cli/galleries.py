"""``diskel index`` and ``diskel search``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diskel import report as reports
from diskel.cli.comparing import PLAIN, Comparing
from diskel.cli.guard import Writes
from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import LABELLED_BY_FOLDER, LabelledReader, is_saved, origins
from diskel.cli.options import ALL_CORES, OUTPUT, Picture, Report, Rerank, Workers
from diskel.cli.output import TABLE, Printing
from diskel.errors import InputError
from diskel.io.outputs import saved
from diskel.matching import Comparison
from diskel.retrieval import Gallery
from diskel.retrieval.search import check_count
from diskel.shape import Folder

_MOST_DRAWN = 59
_QUERY_COLUMNS = {"shape": "query", "file": "file", "name": "query"}  # A hit has a name too.


def index(
    path: Path,
    /,
    *more: Path,
    output: Annotated[Path, Writes(saved("gallery")), OUTPUT] = Path("gallery.diskel"),
    add: Annotated[bool, Parameter(negative="")] = False,
    rerank: Rerank = False,
    reader: LabelledReader = LABELLED_BY_FOLDER,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Describe shapes once, and save them as a gallery to search.

    Parameters
    ----------
    path
        A file or a folder. A shape's label is its subfolder, or the start of its name.
    more
        More of them.
    output
        The gallery to write.
    add
        Keep the shapes that are already in it.
    rerank
        Save each shape's neighbours too, so that search --rerank need not find them.
    """
    expect_matching()
    gallery = Gallery.load(output) if add else Gallery()
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        gallery.add(batch.shapes, batch.labels, n_jobs=n_jobs)
        if rerank:
            gallery.neighbors(n_jobs=n_jobs)
        gallery.save(output)
    summary = {"gallery": str(output), "shapes": len(gallery), "classes": len({*gallery.labels})}
    summary["added"] = len(batch.shapes)
    printing.show(
        [summary | {"failures": len(batch.failures)}], json=summary | {"failures": [*map(str, batch.failures)]}
    )
    return int(bool(batch.failures))


def search(
    gallery: Path,
    query: Path,
    /,
    *more: Path,
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 10,
    rerank: Rerank = False,
    partial: Annotated[bool, Parameter(negative="")] = False,
    report: Report = None,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    reader: LabelledReader = LABELLED_BY_FOLDER,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Find the shapes of a gallery that are nearest to each query.

    Parameters
    ----------
    gallery
        A file from diskel index, or a folder of shapes.
    query
        A file or a folder.
    more
        More of them.
    k
        How many hits to give for each query.
    partial
        Allow for queries that are cut, partly hidden, or joined to something else.
    output
        A picture to write of one query beside its hits: .png, .svg or .pdf.
    """
    check_count("k", k)
    if not partial:
        expect_matching()
    options = comparing.keywords()
    queries = reader.queries([query, *more], workers.jobs, gallery)
    if output and len(queries.shapes) > 1:
        raise InputError(f"--output draws one query, not {len(queries.shapes):,}; --report shows them all")
    known = Folder() if is_saved(gallery) else reader.batch([gallery], workers.jobs)
    failures = [*known.failures, *queries.failures]

    with workers.started() as n_jobs:
        opened = Gallery(known.shapes, known.labels, n_jobs=n_jobs) if known.shapes else Gallery.load(gallery)
        if partial:
            found = [
                opened.search(one, k, rerank=rerank, partial=True, n_jobs=n_jobs, **options) for one in queries.shapes
            ]
        else:
            found = opened.search_all(queries.shapes, k, rerank=rerank, n_jobs=n_jobs, **options)
    hits = [[{"rank": rank, **asdict(hit)} for rank, hit in enumerate(own, 1)] for own in found]
    rows, records = [], []
    for origin, own in zip(origins(queries, printing), hits, strict=True):
        rows += [{_QUERY_COLUMNS[name]: cell for name, cell in origin.items()} | hit for hit in own]
        records.append({**origin, "hits": own})
    printing.show(rows, json=records)

    if output:
        from diskel.plot import canvas, matches, sheets

        drawn = found[0][:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(drawn) + 1))
        canvas.save_picture(matches.draw_hits(queries.shapes[0], drawn, opened, ax, partial=partial, **options), output)
    if report:
        classes = {*opened.labels}
        rankings = [
            reports.Ranking(shape, own, label if label in classes else None, own[0].label if own else None)
            for shape, label, own in zip(queries.shapes, queries.labels, found, strict=True)
        ]
        reports.write_rankings(
            report,
            f"Search of {gallery}",
            rankings,
            opened.shape,
            figures={"shapes searched": len(opened), **reports.tally(rankings)},
            failures=failures,
            comparison=Comparison(**options),
            n_jobs=workers.jobs,
        )
    return int(bool(failures))
