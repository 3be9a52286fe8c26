"""Tokens, going in and coming out. `src/tokens.rs` relies on the order of the fields."""

from collections.abc import Sequence
from typing import NamedTuple

from ._display import Rows, escape

SHOWN_TOKENS = 2000


class Word(NamedTuple):
    """A token that is already analysed. A plain tuple of the first fields does as well."""

    form: str
    lemma: str | None = None
    pos: str | None = None
    """A SALDO, UD or SUC tag."""
    senses: Sequence[str] | str | None = None
    """Sense ids to choose among. A single one pins the token's sense."""
    space_after: bool = True


class Sense(NamedTuple):
    id: str
    p: float
    """The probability, to four decimals."""

    def __str__(self) -> str:
        return f"{self.id} {self.p:.0%}"


class Part(NamedTuple):
    """A part of a compound that the lexicon lacks."""

    lemma: str
    sense: str | None


class Multiword(NamedTuple):
    lemma: str
    first: int
    """The place of its first token in the list."""


class Token(NamedTuple):
    """A tagged token, with the fields that it has in JSON Lines, and its sentence's number."""

    form: str
    lemma: str
    pos: str
    senses: list[Sense]
    """Best first; empty if the lexicon lacks the word."""
    start: int
    end: int
    """The form is `text[start:end]`."""
    sentence: int
    lemgram: str | None
    compound: list[Part] | None
    multiword: Multiword | None
    because: list[str] | None
    """The words that decided the sense, if the tagger was asked to explain."""

    @property
    def sense(self) -> str | None:
        """The id of the best sense."""
        return self.senses[0].id if self.senses else None


class Tokens(Rows[Token]):
    """A text's tokens. A notebook shows the text, with the sense over each ambiguous word."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        parts, previous = [], None
        for token in self[:SHOWN_TOKENS]:
            if previous and token.sentence != previous.sentence:
                parts.append("<br>")
            elif previous and token.start != previous.end:
                parts.append(" ")
            form, previous = escape(token.form), token
            if len(token.senses) > 1 or (token.multiword and token.senses):
                hint, best = escape(", ".join(map(str, token.senses))), escape(token.senses[0])
                form = f'<ruby title="{hint}"><b>{form}</b><rt>{best}</rt></ruby>'
            parts.append(form)
        if len(self) > SHOWN_TOKENS:
            parts.append(f"<br>… {len(self):,} tokens")
        opening = (
            '<div class="tex2jax_ignore mathjax_ignore" style="line-height:2.4;font-size:120%">'
        )
        return f"{opening}{''.join(parts)}</div>"
