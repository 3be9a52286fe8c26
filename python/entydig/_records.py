"""Rows that are given in memory, as the text that the engine's readers take."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol


class Frame(Protocol):
    """A data frame of pandas or Polars."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


Records = Iterable[Mapping[str, Any]] | Frame


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ == "NAType"


def dictionaries(records: Records) -> Iterator[dict[str, Any]]:
    """Each record without its empty cells."""
    rows: Any = records
    if hasattr(rows, "columns"):
        names = list(rows.columns)
        cells = zip(*(rows[name].to_list() for name in names), strict=True)
        rows = (dict(zip(names, row, strict=True)) for row in cells)
    for row in rows:
        if not isinstance(row, Mapping):
            kind = type(row).__name__
            raise TypeError(f"expected a path, a data frame or dictionaries, but found {kind}")
        yield {name: value for name, value in row.items() if not is_missing(value)}


def json_lines(records: Records) -> str:
    import json

    def plain(value: Any) -> object:
        """NumPy's values as Python's. Other objects are in fields that are not read."""
        return value.tolist() if hasattr(value, "tolist") else str(value)

    rows = dictionaries(records)
    return "".join(json.dumps(row, ensure_ascii=False, default=plain) + "\n" for row in rows)


def tab_separated(records: Records) -> str:
    import csv
    import io

    def cell(value: Any) -> object:
        # pandas makes floats of the integers in a column with gaps.
        if isinstance(value, float) and value.is_integer():
            return int(value)
        is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
        return "|".join(map(str, value)) if is_list else value

    rows, text = list(dictionaries(records)), io.StringIO()
    names = list({name: None for row in rows for name in row})
    writer = csv.writer(text, "excel-tab")
    writer.writerow(names)
    writer.writerows([cell(row.get(name, "")) for name in names] for row in rows)
    return text.getvalue()
