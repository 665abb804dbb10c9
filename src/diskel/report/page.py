"""The frame of every page."""

from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from diskel.io.outputs import REPORT, FilePath, replacing
from diskel.plot import colours
from diskel.report.markup import element

# A page runs no script and fetches nothing, whatever it holds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_COLOURS = {
    "fill": colours.FILL,
    "edge": colours.EDGE,
    "ink": colours.INK,
    "muted": colours.MUTED,
    "right": colours.RIGHT,
    "wrong": colours.WRONG,
}


def write_page(path: FilePath, title: str, *content: Element) -> None:
    """Write one HTML file that needs nothing else. A failure leaves any old file whole.

    Parameters
    ----------
    path : path
    title : str
    *content : xml.etree.ElementTree.Element
        What `section`, `table` and the other parts give.

    Examples
    --------
    >>> write_page("notes.html", "Notes", element("p", "All is well."))
    """
    style = Element("style")
    variables = "".join(f"--{name}:{colour};" for name, colour in _COLOURS.items())
    style.text = f":root{{{variables}}}\n{(files(__package__) / 'style.css').read_text('utf-8')}"
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("meta", **{"http-equiv": "Content-Security-Policy"}, content=_POLICY),
        element("title", title),
        style,
    )
    page = element("html", head, element("body", element("h1", title), *content), lang="en")
    with replacing(path, REPORT) as file:
        file.write(b"<!doctype html>\n" + tostring(page, "utf-8", "html"))
