"""Tagged texts as columns."""

from __future__ import annotations

from collections.abc import Iterator, KeysView
from typing import TYPE_CHECKING, Any, NamedTuple

from ._display import SHOWN, html_table, text_table

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    from numpy.typing import NDArray


# Rows that are made at a time, when a table is iterated.
STEP = 1 << 16


class TableRow(NamedTuple):
    text: int
    sentence: int
    start: int
    end: int
    form: str
    lemma: str
    pos: str
    sense: str | None
    p: float


class Table:
    """A row for each token: text, sentence, start, end, form, lemma, pos, sense and p.

    `table["sense"]` is a NumPy array. A token without a sense has None there, and NaN for p.
    Iterating gives the rows as named tuples, which is far slower than `to_pandas`.
    """

    def __init__(self, columns: dict[str, tuple[str, bytearray, list[str] | None]]) -> None:
        import numpy

        # A column of strings is kept as their numbers in a list, with -1 for none.
        self._columns = {
            name: (numpy.frombuffer(data, kind), values)
            for name, (kind, data, values) in columns.items()
        }

    def keys(self) -> KeysView[str]:
        return self._columns.keys()

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[TableRow]:
        for start in range(0, len(self), STEP):
            yield from self._rows(slice(start, start + STEP))

    def __len__(self) -> int:
        return len(self._columns["text"][0])

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._part(name, slice(None))

    def _part(self, name: str, rows: slice) -> NDArray[Any]:
        import numpy

        data, values = self._columns[name]
        if values is None:
            return data[rows]
        strings: NDArray[Any] = numpy.array([*values, None], dtype=object).take(data[rows])
        return strings

    def to_pandas(self) -> pandas.DataFrame:
        """A pandas data frame. The columns of strings are categorical."""
        import pandas

        return pandas.DataFrame(
            {
                name: data if values is None else pandas.Categorical.from_codes(data, values)
                for name, (data, values) in self._columns.items()
            }
        )

    def to_polars(self) -> polars.DataFrame:
        import polars

        def column(data: NDArray[Any], values: list[str] | None) -> polars.Series:
            if values is None:
                return polars.Series(data, nan_to_null=True)
            return polars.Series([*values, None], dtype=polars.String).gather(data)

        return polars.DataFrame({name: column(*parts) for name, parts in self._columns.items()})

    def to_arrow(self) -> pyarrow.Table:
        """An Arrow table. The columns of strings are dictionary-encoded."""
        import pyarrow

        def column(data: NDArray[Any], values: list[str] | None) -> pyarrow.Array:
            if values is None:
                return pyarrow.array(data, from_pandas=True)
            codes, strings = pyarrow.array(data, mask=data < 0), pyarrow.array(values, "string")
            return pyarrow.DictionaryArray.from_arrays(codes, strings)

        return pyarrow.table({name: column(*parts) for name, parts in self._columns.items()})

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _rows(self, rows: slice) -> Iterator[TableRow]:
        return map(TableRow, *(self._part(name, rows).tolist() for name in self._columns))

    def __repr__(self) -> str:
        return text_table(self._columns, self._rows(slice(SHOWN)), len(self))

    def _repr_html_(self) -> str:
        return html_table(self._columns, self._rows(slice(SHOWN)), len(self))
