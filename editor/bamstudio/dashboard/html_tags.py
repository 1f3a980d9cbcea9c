"""This module builds HTML elements, in which users' text is never taken for markup."""

from collections.abc import Sequence
from typing import Any

from lxml import etree

from bamstudio.dashboard.figures import Grid
from bamstudio.document.value import xml_safe
from bamstudio.expressions.display import readable

Node = etree._Element


def tag(name: str, /, *content: Node | str, css_class: str = "", **attributes: str) -> Node:
    """Build an HTML element. The strings in its content are text, which stands before its children."""
    node = etree.Element(
        name, {key: xml_safe(value) for key, value in (attributes | {"class": css_class}).items() if value}
    )
    node.text = xml_safe("".join(part for part in content if isinstance(part, str)))
    node.extend([part for part in content if not isinstance(part, str)])
    return node


def table(grid: Grid, links: Sequence[str] = ()) -> Node:
    """Build a table that scrolls on a screen, and is whole on paper. `links` says where each row leads."""
    is_number = list(map(grid.is_numeric, range(len(grid.header))))

    def line(name: str, values: Sequence[Any]) -> Node:
        cells = zip(values, is_number, strict=True)
        return tag("tr", *(tag(name, readable(value), css_class="number" * is_right) for value, is_right in cells))

    rows = [line("td", row) for row in grid.rows]
    for row, address in zip(rows, links, strict=False):
        if address:
            row[0].append(tag("a", row[0].text or "(empty)", href=address))
            row[0].text = ""
            row.set("data-key", address)  # A page that refreshes itself finds the row again by this.
    foot = [tag("tfoot", rows.pop())] if grid.has_total else []
    whole = tag("table", tag("thead", line("th", grid.header)), tag("tbody", *rows), *foot)
    return tag("div", whole, css_class="scrolling")
