"""``diskel index`` and ``diskel search``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diskel import report as reports
from diskel.cli.inputs import check_replaceable, is_saved, origins, read_batch, titles
from diskel.cli.options import ALL_CORES, PLAIN, Comparing, GroundOption, Picture, Report, Rerank, Workers
from diskel.cli.output import JsonFlag, check_outputs, print_json, print_table
from diskel.errors import InputError
from diskel.matching import Comparison
from diskel.retrieval import Gallery
from diskel.retrieval.search.refining import check_count
from diskel.shape import Folder

_MOST_DRAWN = 59


def index(
    path: Path,
    /,
    *more: Path,
    output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("gallery.diskel"),
    add: Annotated[bool, Parameter(negative="")] = False,
    rerank: Rerank = False,
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    check_replaceable(output, "gallery")
    gallery = Gallery.load(output) if add else Gallery()
    batch = read_batch([path, *more], ground, workers.jobs, [output])
    with workers.started() as n_jobs:
        gallery.add(batch.shapes, batch.labels, n_jobs=n_jobs)
        if rerank:
            gallery.neighbors(n_jobs=n_jobs)
        gallery.save(output)
    summary = {"gallery": str(output), "shapes": len(gallery), "classes": len({*gallery.labels})}
    summary["added"] = len(batch.shapes)
    if as_json:
        print_json(summary | {"failures": [*map(str, batch.failures)]})
    else:
        print_table([summary | {"failures": len(batch.failures)}])
    return int(bool(batch.failures))


def search(
    gallery: Path,
    query: Path,
    /,
    *more: Path,
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 10,
    rerank: Rerank = False,
    report: Report = None,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    output
        A picture to write of one query beside its hits: .png, .svg or .pdf.
    """
    check_count("k", k)
    check_outputs([gallery, comparing.prior], [report, output])
    options = comparing.keywords()
    queries = read_batch([query, *more], ground, workers.jobs, [report, output])
    if output and len(queries.shapes) > 1:
        raise InputError(f"--output draws one query, not {len(queries.shapes):,}; --report shows them all")
    known = Folder() if is_saved(gallery) else read_batch([gallery], ground, workers.jobs, [report, output])
    failures = [*known.failures, *queries.failures]

    with workers.started() as n_jobs:
        opened = Gallery(known.shapes, known.labels, n_jobs=n_jobs) if known.shapes else Gallery.load(gallery)
        found = opened.search_all(queries.shapes, k, rerank=rerank, n_jobs=n_jobs, **options)
    hits = [[{"rank": rank, **asdict(hit)} for rank, hit in enumerate(own, 1)] for own in found]
    if as_json:
        print_json([origin | {"hits": own} for origin, own in zip(origins(queries), hits, strict=True)])
    else:
        print_table([{"query": title, **hit} for title, own in zip(titles(queries), hits, strict=True) for hit in own])

    if output:
        from diskel.plot import canvas, matches, sheets

        drawn = found[0][:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(drawn) + 1))
        canvas.save_picture(matches.draw_hits(queries.shapes[0], drawn, opened, ax, **options), output)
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
