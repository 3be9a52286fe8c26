"""Tagging."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from . import _native
from ._model import Model, Path, as_model
from ._results import Sense, Tokens
from ._table import Table

Analysed = Sequence[str | tuple[Any, ...]]
"""A sentence of tokens: each a form, a `Word`, or a tuple such as (form, lemma, pos)."""

# Characters for each thread in a batch. Tokens take far more memory than columns.
TOKENS_BATCH = 1 << 15
TABLE_BATCH = 1 << 20


def check_range(name: str, value: float | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise _native.Error(f"{name} must be from {low} to {high}, not {value}")


class Tagger:
    """Tags words with their senses. Threads may share one, and its pickle holds no model.

    Args:
        model: A `Model`, or its name or path.
        method: How senses are ranked; `entydig tag --help` lists the methods.
        threshold: A word whose best sense is less probable than this gets none.
        window: Tokens of context to each side, if not the method's own number.
        seed: For the method "random".
        explain: Whether to fill in `Token.because`.
        encoder: For the method "encoder": a folder, or a name on the Hugging Face hub.
        encoder_below: The encoder is asked where the best sense is less probable than this.
        threads: The default is one for each core. Results do not depend on it.
    """

    def __init__(
        self,
        model: Model | Path | None = None,
        method: str = "auto",
        *,
        threshold: float = 0.0,
        window: int | None = None,
        seed: int = 0,
        explain: bool = False,
        encoder: Path | None = None,
        encoder_below: float | None = None,
        threads: int | None = None,
    ) -> None:
        check_range("threshold", threshold, 0, 1)
        check_range("window", window, 0, 1000)
        check_range("threads", threads, 1, 1024)
        check_range("encoder_below", encoder_below, 0, 1)
        self._model = as_model(model)
        self._settings: dict[str, Any] = {
            "method": method,
            "threshold": threshold,
            "window": window,
            "seed": seed,
            "explain": explain,
            "encoder": os.fspath(encoder or os.environ.get("ENTYDIG_ENCODER", "")) or None,
            "encoder_below": encoder_below,
            "threads": threads,
        }
        self._native = _native.Tagger(self._model._native, self._settings)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def method(self) -> str:
        return self._native.method

    def tag(self, text: str) -> Tokens:
        """Tags a text of any length."""
        if not isinstance(text, str):
            raise TypeError(
                f"tag takes a str, not {type(text).__name__}; "
                "tag_many takes several texts, and tag_tokens a list of tokens"
            )
        return self._native.tag([text])[0]

    def tag_tokens(self, tokens: Analysed) -> Tokens:
        """Tags one sentence that is already split into tokens. What they lack is found."""
        if isinstance(tokens, str):
            raise TypeError("tag_tokens takes a list of tokens; tag takes a text")
        return self._native.tag([list(tokens)])[0]

    def tag_many(self, texts: Iterable[str | Analysed | None]) -> Iterator[Tokens]:
        """Tags a stream of texts, or of lists of tokens, in parallel and in order."""
        batches = self._batches(texts, TOKENS_BATCH)
        return (tokens for batch in batches for tokens in self._native.tag(batch))

    def table(self, texts: Iterable[str | Analysed | None]) -> Table:
        """Like `tag_many`, but faster, with all tokens and their best senses as columns."""
        columns = _native.Columns(self._native)
        for batch in self._batches([texts] if isinstance(texts, str) else texts, TABLE_BATCH):
            columns.add(batch)
        return Table(columns.take())

    def tag_document(self, document: str, format: str, to: str | None = None) -> str:
        """What `entydig tag --format FORMAT --to TO` writes for this input."""
        return self._native.document(document, format, to)

    def disambiguate(
        self, text: str, start: int, end: int, *, lemma: str | None = None, pos: str | None = None
    ) -> list[Sense]:
        """The senses of the word `text[start:end]`, best first."""
        if not 0 <= start < end <= len(text):
            raise _native.Error(
                f"start {start} and end {end} mark no word in a text of {len(text)} code points"
            )
        word = text[start:end]
        if word.strip():
            # A selection with the mouse often takes a space with it.
            start += len(word) - len(word.lstrip())
            end = start + len(word.strip())
        return self._native.senses(text[:start], text[start:end], text[end:], lemma, pos)

    def _batches(self, texts: Iterable[object], size: int) -> Iterator[list[object]]:
        # These are iterable too, but by letter or by column name.
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise TypeError(f"expected several texts or a column, not {type(texts).__name__}")
        return batches(texts, size * self._native.threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Tagger, **self._settings), (self._model,)

    def __repr__(self) -> str:
        return f"Tagger({self._model._address!r}, {self.method!r})"


def batches(texts: Iterable[object], size: int) -> Iterator[list[object]]:
    batch: list[object] = []
    room = size
    for text in texts:
        if isinstance(text, str):
            room -= len(text)
        elif isinstance(text, list | tuple):
            # A generator may refill the same list.
            text = tuple(text)
            room -= 6 * len(text)
        batch.append(text)
        room -= 8
        if room <= 0:
            yield batch
            batch, room = [], size
    if batch:
        yield batch
