"""Word sense disambiguation with entydig."""

# Sparv names a plugin's annotations after its top-level package, so this is not within entydig.

import re
from collections.abc import Iterator
from itertools import chain

import entydig
from sparv.api import Annotation, Config, Output, SparvErrorMessage, annotator

__language__ = ["swe"]
__config__ = [
    Config(
        "entydig_wsd.model",
        description="embedded, full, or another model's name or path. "
        "The default is full, once it is set up",
        datatype=str,
    ),
    Config("entydig_wsd.method", "auto", description="How senses are ranked", datatype=str),
    Config(
        "entydig_wsd.threads", 1, description="Threads for each file", datatype=int, min_value=1
    ),
    Config(
        "entydig_wsd.candidates",
        "<token>:saldo.sense",
        description="The senses to choose among. If this is empty, entydig finds them",
        datatype=str,
    ),
    Config(
        "entydig_wsd.baseform",
        "<token>:saldo.baseform",
        description="The tokens' lemmas. If this is empty, entydig finds them",
        datatype=str,
    ),
    Config(
        "entydig_wsd.pos",
        "<token:pos>",
        description="The tokens' parts of speech. If this is empty, entydig finds them",
        datatype=str,
    ),
]

ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"} | dict.fromkeys("\t\n\r", " "))
# The id of a set's first member, less its score and any reference to a multiword's first word.
BEST = re.compile(r"\|([^|]+?)(?::\d+)?:-?\d\.\d+\|")


def vertical(columns: dict[str, list[str]], sentences: list[list[int]]) -> Iterator[str]:
    """The tokens as lines of VRT, so that they are tagged just as in an export."""
    yield f"<!-- #vrt positional-attributes: {' '.join(columns)} -->"
    cells = (
        [value.translate(ESCAPES).strip() or "_" for value in values] for values in columns.values()
    )
    rows = list(map("\t".join, zip(*cells, strict=True)))
    for numbers in sentences:
        yield "<sentence>"
        yield from (rows[number] for number in numbers)
        yield "</sentence>"


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def load(model: str | None, method: str, threads: int) -> entydig.Tagger:
    try:
        return entydig.Tagger(model, method, threads=threads)
    except (entydig.Error, OSError) as error:
        raise SparvErrorMessage(str(error)) from error


@annotator(
    "Word sense disambiguation",
    preloader=load,
    preloader_params=["model", "method", "threads"],
    preloader_target="tagger",
)
def annotate(
    sense: Output = Output(
        "<token>:entydig_wsd.sense",
        description="SALDO senses with their probabilities, best first, as in wsd.sense",
    ),
    best: Output = Output(
        "<token>:entydig_wsd.best",
        cls="token:sense",
        description="The best SALDO sense, without a score",
    ),
    sentence: Annotation = Annotation("<sentence>"),
    token: Annotation = Annotation("<token>"),
    word: Annotation = Annotation("<token:word>"),
    baseform: Annotation | None = Annotation("[entydig_wsd.baseform]"),
    pos: Annotation | None = Annotation("[entydig_wsd.pos]"),
    candidates: Annotation | None = Annotation("[entydig_wsd.candidates]"),
    model: str | None = Config("entydig_wsd.model"),
    method: str = Config("entydig_wsd.method"),
    threads: int = Config("entydig_wsd.threads"),  # type: ignore[assignment]
    tagger: entydig.Tagger | None = None,
) -> None:
    """Ranks each token's senses."""
    given = {"word": word, "pos": pos, "baseform": baseform, "sense": candidates}
    columns = {name: list(values.read()) for name, values in given.items() if values}
    sentences, orphans = sentence.get_children(token)
    sentences.append(orphans)
    document = "\n".join(vertical(columns, sentences)) + "\n"
    tagged = (tagger or load(model, method, threads)).tag_document(document, "vrt")
    rows = (line for line in tagged.split("\n") if line and not line.startswith("<"))
    senses = ["|"] * len(columns["word"])
    for number, row in zip(chain.from_iterable(sentences), rows, strict=True):
        senses[number] = unescape(row.rpartition("\t")[2])
    sense.write(senses)
    best.write([f"|{found[1]}|" if (found := BEST.match(value)) else "|" for value in senses])
