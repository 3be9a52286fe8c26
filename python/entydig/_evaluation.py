"""Measuring methods on sense-annotated corpora."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _native
from ._display import Rows
from ._model import Model, Path, as_model, parse, several
from ._records import Records, json_lines
from ._tagger import Tagger


class Estimate(NamedTuple):
    """A proportion with its 95% interval."""

    value: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.value:.1%} ({100 * self.low:.1f}–{100 * self.high:.1f})"


class Score(NamedTuple):
    """One method's results on a corpus. No answer counts as wrong."""

    corpus: str
    model: str
    method: str
    accuracy: Estimate
    sense_average: Estimate
    """The mean over gold senses of the accuracy on each, so that rare ones count."""
    confident_half: Estimate
    answered: float
    calibration_error: float
    by_pos: dict[str, Estimate]
    f1: float
    left_out: int
    """Labelled words of the benchmark paper's corpora that do not count, as in `entydig eval`."""


def evaluate(
    corpus: Path | Records,
    methods: Iterable[str] = ("first", "auto"),
    *,
    model: Model | Path | None = None,
    format: str | None = None,
    key: Path | None = None,
    mapping: Path | None = None,
    raw: bool = False,
    **options: Any,
) -> Rows[Score]:
    """Scores each method on a corpus with gold senses. `options` are those of `Tagger`.

    The corpus is a file, or a data frame or dictionaries with the fields of JSON Lines.
    `key` and `mapping` go with a Senseval sample.
    With `raw`, only the bare text is used: tokens, lemmas and tags must be found too.
    """
    model = as_model(model)
    taggers = [Tagger(model, method, **options) for method in several(methods)]
    if isinstance(corpus, str | os.PathLike):
        gold, left_out = _native.Corpus.read(corpus, model._native, format, key, mapping)
    else:
        gold, left_out = _native.Corpus.of_jsonl(json_lines(corpus)), 0
    if raw:
        gold = gold.raw()

    def score(tagger: Tagger) -> Score:
        summary = parse(gold.evaluate(tagger._native))
        return Score(
            gold.name,
            tagger.model.name,
            tagger.method,
            Estimate(**summary["accuracy"]),
            Estimate(**summary["sense_average"]),
            Estimate(**summary["confident_half"]),
            summary["answered"],
            summary["calibration_error"],
            {pos: Estimate(**estimate) for pos, estimate in summary["by_pos"].items()},
            summary["f1"],
            left_out,
        )

    return Rows(map(score, taggers))
