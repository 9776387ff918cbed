"""Builds HTML as a tree, in which a string can only ever be text."""

import base64
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

Content = Element | str


def tag(name: str, *children: Content, **attributes: str) -> Element:
    """An attribute may end in `_`, as `class_` must."""
    element = Element(
        name, {k.rstrip("_").replace("_", "-"): v for k, v in attributes.items() if v}
    )
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def note(text: str) -> Element:
    return tag("p", text, class_="note")


def missing(text: str = "not measured") -> Element:
    return tag("span", text, class_="missing")


def table(heading: Sequence[str], rows: Iterable[Sequence[Content]], texts: int = 1) -> Element:
    """The first `texts` columns hold text, and the others numbers. A cell may be a whole `td`, and
    a row of one cell is a subheading."""

    def cell(name: str, column: int, content: Content) -> Element:
        if not isinstance(content, str) and content.tag == "td":
            return content
        return tag(name, content, class_="text" * (column < texts))

    def line(row: Sequence[Content]) -> Element:
        if len(row) == 1:
            return tag("tr", tag("th", row[0], colspan=str(len(heading)), class_="text group"))
        return tag("tr", *(cell("td", *each) for each in enumerate(row)))

    top = tag("thead", tag("tr", *(cell("th", *each) for each in enumerate(heading))))
    return tag("div", tag("table", top, tag("tbody", *map(line, rows))), class_="scroll")


def figure(svg: bytes, title: str, caption: str) -> Element:
    source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    words = tag("figcaption", tag("strong", title), tag("br"), caption)
    return tag("figure", words, tag("img", src=source, alt=f"{title}. {caption}"))
