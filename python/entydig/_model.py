"""A model's lexicon and vectors."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._display import Rows

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Path = str | os.PathLike[str]


def parse(text: str) -> Any:
    # Importing json takes longer than tagging a first sentence.
    import json

    return json.loads(text)


class Entry(NamedTuple):
    """One sense of one lemma."""

    id: str
    lemma: str
    pos: str
    gloss: str | None
    share: float | None
    """Its estimated share of the lemma's occurrences, if it has a profile."""
    path: list[str]
    """The primary descriptors, from the nearest to the topmost."""
    secondaries: list[str]
    cues: list[str]
    examples: list[str]
    """With the word in square brackets."""


class Neighbour(NamedTuple):
    id: str
    cosine: float


class Model:
    """A lexicon with all that tagging takes. It is memory-mapped, so opening one is quick.

    `name` is "embedded", "full", another stored model's name, or a path that ends in `.model`.
    The default is `$ENTYDIG_MODEL`, or else full once it is set up, or else embedded.
    """

    def __init__(self, name: Path | None = None) -> None:
        name = os.fspath(name or os.environ.get("ENTYDIG_MODEL", "")) or None
        self._native = _native.Model(name)
        # A copy in another process must open this model, whatever is the default there.
        is_path = name and name.endswith(".model")
        self._address = os.path.abspath(name) if name and is_path else name or self.name

    @property
    def name(self) -> str:
        return self._native.name

    def lookup(self, word: str) -> Rows[Entry]:
        """The senses of a lemma, an inflected form or a multiword; or the one with this id."""
        entries = parse(self._native.lookup(word))
        return Rows(Entry._make(entry[field] for field in Entry._fields) for entry in entries)

    def senses(self) -> list[str]:
        """The ids of all senses."""
        return self._native.senses()

    def word_vectors(self, words: Iterable[str]) -> NDArray[numpy.float32]:
        """A row of length 1 for each word, or of zeros if it has no vector."""
        return matrix(*self._native.word_vectors(several(words)))

    def sense_vectors(self, ids: Iterable[str], method: str = "pp") -> NDArray[numpy.float32]:
        """A row for each sense, from `train("pp")` or `train("rw")`; zeros if it has no vector."""
        return matrix(*_native.SenseVectors(self._native, method).rows(several(ids)))

    def nearest(self, id: str, count: int = 10, method: str = "pp") -> Rows[Neighbour]:
        """The senses whose vectors are nearest to that of this one."""
        found = _native.SenseVectors(self._native, method).nearest(id, count)
        return Rows(map(Neighbour._make, found))

    @cached_property
    def _identity(self) -> int:
        return self._native.identity

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._address, self._identity)

    def __repr__(self) -> str:
        return f"Model({self._address!r})"


def several(names: Iterable[str]) -> list[str]:
    """One string is one name, and not a name for each letter."""
    return [names] if isinstance(names, str) else list(names)


def matrix(dimensions: int, data: bytearray) -> NDArray[numpy.float32]:
    import numpy

    return numpy.frombuffer(data, numpy.float32).reshape(-1, dimensions)


def as_model(model: Model | Path | None) -> Model:
    return model if isinstance(model, Model) else Model(model)


def _reopen(address: str, identity: int) -> Model:
    model = Model(address)
    if model._identity != identity:
        raise _native.Error(
            f"the model {address} here is not the one that was pickled; "
            "use the same release of entydig, and a copy of the same model"
        )
    return model
