import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from PIL import Image

from diskel import Gallery, match, plot, read_shape, report, skeletonize
from diskel.plot.canvas import detached_axes
from diskel.plot.colours import part_colour
from diskel.report import rankings
from diskel.samples import figure

MARKUP = "<script>alert('x')</script><img src=//example.invalid>&amp;\"-->"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@pytest.fixture(scope="module")
def gallery():
    return Gallery([figure("person", turn=40, name=MARKUP), figure("cat"), figure("horse")], [MARKUP, "cat", "horse"])


def written(path, gallery, queries, **options):
    found = [(query, gallery.search(query), label) for query, label in queries]
    results = [report.Ranking(query, hits, label, hits[0].label) for query, hits, label in found]
    report.write_rankings(path, MARKUP, results, gallery.shape, figures=report.tally(results), **options)
    return Page(path.read_text("utf-8"))


def test_names_and_labels_stay_text_and_nothing_is_fetched(tmp_path, gallery):
    query = read_shape(figure("person"), name="né\udcff")
    page = written(tmp_path / "page.html", gallery, [(query, MARKUP)], failures=[MARKUP])
    assert page.texts.count(MARKUP) >= 6
    assert r"né\udcff" in page.texts
    assert page.all("script") == page.all("img") == page.all("link") == []
    assert {use["href"] for use in page.all("use")} == {f"#{symbol['id']}" for symbol in page.all("symbol")}


def test_each_shape_is_stored_once_and_limbs_have_their_partners_colours(tmp_path, gallery):
    person = figure("person", {"shoulder1": 120})
    page = written(tmp_path / "page.html", gallery, [(person, None), (figure("cat"), None)])
    assert (len(page.all("symbol")), len(page.all("use"))) == (5, 8)
    found = match(person, gallery.shape(0))
    expected = {
        (str(found.second.protrusions.index(partner)), part_colour(found.first.protrusions.index(limb)))
        for limb, partner in found.pairs
        if limb.kind == "protrusion"
    }
    assert {*re.findall(r"--(\d+):(#\w+)", page.all("svg")[1]["style"])} == expected
    assert len(expected) == 5


def test_confusions_are_counted_and_the_worst_queries_kept(tmp_path, gallery, monkeypatch):
    monkeypatch.setattr(rankings, "MOST_QUERIES", 2)
    queries = [(figure("cat", name="sound"), "cat"), (figure("cat"), "horse"), (figure("cat"), "horse")]
    page = written(tmp_path / "page.html", gallery, [*queries, (figure("horse", name="sound"), "horse")])
    assert {"50.0%", "horse taken for cat: 2 of 3"} <= {*page.texts}
    assert "sound" not in page.texts
    assert any("Only 2 of the 4 queries" in text for text in page.texts)


def test_a_page_of_parts(tmp_path):
    drawings, cat = report.Drawings(), skeletonize(figure("cat"))
    rows = [{"shape": drawings.show(cat, MARKUP, limbs={0: "red"}), "share": 1 / 3, "note": None}]
    image = report.picture(plot.draw_shape(cat, detached_axes((1, 1))), MARKUP)
    report.write_page(tmp_path / "page.html", "Cats", report.table(rows), image, drawings.definitions())
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert "0.333" in page.texts
    (image,) = page.all("img")
    assert image["alt"] == MARKUP
    assert image["src"].startswith("data:image/png;base64,iVBOR")


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_draws_the_limbs(tmp_path, gallery):
    written(tmp_path / "page.html", gallery, [(figure("person"), None)])
    options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    options += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    options += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1200,900"]
    options += ["--force-device-scale-factor=2", f"--screenshot={tmp_path / 'page.png'}"]
    command = [shutil.which("chromium"), *options, (tmp_path / "page.html").as_uri()]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    with Image.open(tmp_path / "page.png") as image:
        seen = {"#{:02x}{:02x}{:02x}".format(*colour) for _, colour in image.convert("RGB").getcolors(1 << 24)}
    assert {*map(part_colour, range(5))} <= seen
