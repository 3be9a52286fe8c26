"""Linking a thesaurus, and suggesting classes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _native
from ._display import Row, Rows
from ._model import Model, Path, as_model, several
from ._records import Records, tab_separated
from ._results import Sense
from ._tagger import check_range


class Link(NamedTuple):
    """An entry of a thesaurus, with its sense."""

    class_name: str
    word: str
    pos: str
    paragraph: str
    sense: str | None
    """If the thesaurus itself gives several, they are joined by `|`."""
    probability: float | None
    status: str
    """As in the column link_status: "unambiguous", "automatic", "unmatched" and so on."""
    candidates: list[Sense]
    because: list[str] | None
    """The words of the class that decided the link, if it was to be explained."""


class Suggestion(NamedTuple):
    """A class and paragraph for a word."""

    word: str
    sense: str | None
    rank: int
    class_name: str
    pos: str
    paragraph: str
    probability: float
    beside: str
    """The word in that paragraph that is most like it."""
    listed: bool
    """Whether the class has it already."""


class Saveable(Rows[Row]):
    """Rows with the thesaurus behind them. A slice or a pickle has the rows alone."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (list(self),)


class Links(Saveable[Link]):
    """A `Link` for each entry, in the thesaurus's order."""

    def __init__(self, linked: _native.Linked) -> None:
        super().__init__(
            Link._make((*fields, list(map(Sense._make, candidates)), because))
            for *fields, candidates, because in linked.rows()
        )
        self._linked = linked

    def save(self, path: Path, format: str | None = None, *, narrow: bool = False) -> None:
        """Writes the thesaurus as `entydig link` does, whatever has been done to this list."""
        self._linked.save(path, format, narrow)


class Suggestions(Saveable[Suggestion]):
    """Each word's or sense's classes, best first."""

    def __init__(self, suggested: _native.Suggested) -> None:
        super().__init__(map(Suggestion._make, suggested.rows()))
        self._suggested = suggested

    def enlarge(self, path: Path, format: str | None = None, *, threshold: float = 0.5) -> None:
        """Writes the linked thesaurus, with the suggestions that reach `threshold` as entries."""
        check_range("threshold", threshold, 0, 1)
        self._suggested.enlarge(path, format, threshold)


def read(thesaurus: Path | Records) -> _native.Thesaurus:
    if isinstance(thesaurus, str | os.PathLike):
        return _native.Thesaurus.read(thesaurus)
    return _native.Thesaurus.of_table(tab_separated(thesaurus))


def link(
    thesaurus: Path | Records,
    method: str = "auto",
    *,
    model: Model | Path | None = None,
    representation: str | None = None,
    no_overlap: bool = False,
    relink: bool = False,
    explain: bool = False,
    weights: Path | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Links:
    """Links each word of a thesaurus to a sense. The options are those of `entydig link`.

    The thesaurus is a file, or a data frame or dictionaries with `class` and `word`.
    """
    if (representation or no_overlap) and method.lower() not in ("classifier", "prototype"):
        raise _native.Error("representation and no_overlap go with classifier or prototype")
    check_range("threads", threads, 1, 1024)
    settings = {
        "method": method,
        "representation": representation,
        "no_overlap": no_overlap,
        "relink": relink,
        "explain": explain,
        "weights": weights,
        "seed": seed,
        "threads": threads,
    }
    return Links(read(thesaurus).link(as_model(model)._native, settings))


def suggest(
    thesaurus: Links | Path | Records,
    words: Iterable[str] | None = None,
    *,
    top: int = 5,
    threshold: float = 0.0,
    model: Model | Path | None = None,
    threads: int | None = None,
) -> Suggestions:
    """Suggests classes for words or sense ids; by default, for all senses that the thesaurus lacks.

    The result of `link` is used as it is, with its model. Any other thesaurus is linked first.
    """
    check_range("top", top, 1, 24)
    check_range("threshold", threshold, 0, 1)
    check_range("threads", threads, 1, 1024)
    if not isinstance(thesaurus, Links):
        thesaurus = link(thesaurus, model=model, threads=threads)
    subjects = None if words is None else several(words)
    return Suggestions(_native.Suggested(thesaurus._linked, subjects, top, threshold, threads))
