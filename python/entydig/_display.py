"""How results look in a notebook."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

SHOWN = 30
"""The most rows that a table shows."""

Row = TypeVar("Row", bound=NamedTuple)


def escape(value: object) -> str:
    """Text for HTML. Notebooks would read what is between dollar signs as mathematics."""
    import html

    return html.escape(str(value)).replace("$", "&#36;")


def cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list):
        more = ", …" if len(value) > 5 else ""
        return ", ".join(map(cell, value[:5])) + more
    if isinstance(value, dict):
        return ", ".join(f"{key} {cell(item)}" for key, item in value.items())
    return str(value)


def html_table(header: Iterable[str], rows: Iterable[Sequence[object]], total: int) -> str:
    def line(tag: str, values: Iterable[object]) -> str:
        cells = (f'<{tag} style="text-align:left">{escape(cell(v))}</{tag}>' for v in values)
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    note = f"<p>The first {SHOWN} of {total:,} rows.</p>" if total > SHOWN else ""
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{note}</div>'


def text_table(header: Iterable[str], rows: Iterable[Sequence[object]], total: int) -> str:
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join(text + [f"… {total:,} rows"] * (total > SHOWN))


class Rows(list[Row]):
    """A list of named tuples, which a notebook shows as a table. Data frames take it as it is."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        return html_table(self[0]._fields, self[:SHOWN], len(self)) if self else None
