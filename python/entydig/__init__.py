"""Tells which sense of a word is meant.

>>> import entydig
>>> entydig.Tagger().tag("Han spelar gitarr i ett band.")[5].lemma
'band'
"""

from ._commands import add, setup, train
from ._display import Rows
from ._evaluation import Estimate, Score, evaluate
from ._model import Entry, Model, Neighbour
from ._native import VERSION, Error
from ._results import Multiword, Part, Sense, Token, Tokens, Word
from ._table import Table
from ._tagger import Tagger
from ._thesaurus import Link, Links, Suggestion, Suggestions, link, suggest

__version__ = VERSION
__all__ = [
    "Entry",
    "Error",
    "Estimate",
    "Link",
    "Links",
    "Model",
    "Multiword",
    "Neighbour",
    "Part",
    "Rows",
    "Score",
    "Sense",
    "Suggestion",
    "Suggestions",
    "Table",
    "Tagger",
    "Token",
    "Tokens",
    "Word",
    "add",
    "evaluate",
    "link",
    "setup",
    "suggest",
    "train",
]
