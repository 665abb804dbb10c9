"""The parts of a page. They are trees rather than strings, so whatever is not an element can only be text."""

from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element

from diskel.core.printable import cell_text, printable


def element(tag: str, *content: object, **attributes: object) -> Element:
    """An element that holds elements and text. An attribute that is None is left out, and ``class_`` is ``class``.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> from xml.etree.ElementTree import tostring
    >>> tostring(element("p", "<b>", element("i", 2), "&", class_="note"), "unicode")
    '<p class="note">&lt;b&gt;<i>2</i>&amp;</p>'
    """
    node = Element(tag, {name.rstrip("_"): printable(value) for name, value in attributes.items() if value is not None})
    for item in content:
        if isinstance(item, Element):
            node.append(item)
        elif len(node):
            node[-1].tail = (node[-1].tail or "") + printable(item)
        else:
            node.text = (node.text or "") + printable(item)
    return node


def section(heading: str, note: str, *content: Element) -> Element:
    """A part of the page under a heading, with a line on how to read it.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> [child.tag for child in section("Scores", "Higher is better.", tiles({"right": 0.9}))]
    ['h2', 'p', 'div']
    """
    return element("section", element("h2", heading), element("p", note, class_="note"), *content)


def tiles(figures: Mapping[str, object]) -> Element:
    """Headline figures, each in large type over its name.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> [*tiles({"shapes": 92}).itertext()]
    ['92', 'shapes']
    """
    parts = (element("div", element("b", cell_text(value)), name) for name, value in figures.items())
    return element("div", *parts, class_="tiles")


def table(rows: Sequence[Mapping[str, object]]) -> Element:
    """A table of rows that share their keys. A cell may be an element.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> [*table([{"name": "cat", "area": 2.5}]).itertext()]
    ['name', 'area', 'cat', '2.500']
    """
    head = element("tr", *(element("th", name) for name in (rows[0] if rows else ())))
    return element("table", head, *(element("tr", *map(_cell, row.values())) for row in rows))


def row(cells: Iterable[Element], ranked: bool = False) -> Element:
    """Drawings side by side. If they are `ranked`, the first is a query and stands apart.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> len(row([element("figure"), element("figure")]))
    2
    """
    return element("div", *cells, class_="row ranked" if ranked else "row")


def fold(summary: str, content: Iterable[Element], is_open: bool = False) -> Element:
    """Content that a click on its summary shows or hides. Browsers spend no time on what is hidden.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> fold("More", [element("p", "Details")]).tag
    'details'
    """
    return element("details", element("summary", summary), *content, open="" if is_open else None)


def _cell(value: object) -> Element:
    return element("td", value if isinstance(value, Element) else cell_text(value))
