"""The spaCy component `entydig`, which sets `token._.senses` and `token._.sense`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Token

from ._results import Sense
from ._tagger import Tagger

# spaCy saves, copies and merges what is stored here, provided that it is plain data.
STORED = "entydig_senses"


def _key(token: Token) -> Any:
    """Where spaCy keeps the value. Going through `token._` is several times slower."""
    return ("._.", STORED, token.idx, None)


def _senses(token: Token) -> list[Sense]:
    return [Sense(*sense) for sense in token.doc.user_data.get(_key(token)) or ()]


def _sense(token: Token) -> str | None:
    return next((sense.id for sense in _senses(token)), None)


Token.set_extension(STORED, default=None, force=True)
Token.set_extension("senses", getter=_senses, force=True)
Token.set_extension("sense", getter=_sense, force=True)


class SenseTagger:
    """Tags spaCy's own tokens, with the lemmas, tags and sentences that it has found."""

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            sentences = [sentence for doc in batch for sentence in _sentences(doc)]
            tagged = self.tagger.tag_many([_word(t) for t in sentence] for sentence in sentences)
            for sentence, results in zip(sentences, tagged, strict=True):
                data = sentence[0].doc.user_data
                for token, result in zip(sentence, results, strict=True):
                    if result.senses:
                        data[_key(token)] = tuple(map(tuple, result.senses))
                    else:
                        data.pop(_key(token), None)
            yield from batch


def _word(token: Token) -> tuple[str, str, str]:
    return token.text, token.lemma_, token.pos_ or token.tag_


_SENTENCIZER = Sentencizer()


def _sentences(doc: Doc) -> Iterator[list[Token]]:
    """Without white space, which spaCy makes tokens of. The document's own marks are kept."""
    if doc.has_annotation("SENT_START"):
        starts = [bool(token.is_sent_start) for token in doc]
    else:
        starts = _SENTENCIZER.predict([doc])[0]
    sentence: list[Token] = []
    for token, starts_sentence in zip(doc, starts, strict=True):
        if starts_sentence and sentence:
            yield sentence
            sentence = []
        if not token.is_space:
            sentence.append(token)
    if sentence:
        yield sentence


@Language.factory(
    "entydig",
    default_config={"model": None, "method": "auto", "options": {}},
    assigns=["token._.senses", "token._.sense"],
)
def make(
    nlp: Language, name: str, model: str | None, method: str, options: dict[str, Any]
) -> SenseTagger:
    return SenseTagger(Tagger(model, method, **options))
