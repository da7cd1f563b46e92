"""Pieces of HTML. Every text that they are given stays text."""

from __future__ import annotations

import base64
import html
from pathlib import Path

from .figures import Row
from .text import printable
from .verdicts import Judged

SHORT_CELL = 24  # A cell of up to so many characters stays on one line.


def escaped(value: object) -> str:
    return html.escape(printable(str(value)))


def element(tag: str, text: object, css_class: str = "") -> str:
    attribute = f' class="{escaped(css_class)}"' * bool(css_class)
    return f"<{tag}{attribute}>{escaped(text)}</{tag}>"


def cell(column: str, value: object) -> str:
    if isinstance(value, Judged):
        return element("td", value, f"short {value.verdict}")
    return element("td", value, "config" if column == "config" else "short" * (len(str(value)) <= SHORT_CELL))


def table(rows: list[Row]) -> str:
    """Empty columns are left out."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    columns = [column for column in columns if any(row.get(column, "") != "" for row in rows)]
    head = "".join(element("th", column) for column in columns)
    body = "\n".join(f"<tr>{''.join(cell(each, row.get(each, '')) for each in columns)}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead>\n{body}\n</table></div>'


def bullets(items: list[str]) -> str:
    return "<ul>" + "".join(element("li", item) for item in items) + "</ul>"


def image(title: str, svg: Path) -> str:
    data = base64.b64encode(svg.read_bytes()).decode()
    return f'<img alt="{escaped(title)}" src="data:image/svg+xml;base64,{data}">'
