"""The Python package's speed, beside the command line's. Install the package first."""

import gzip
import os
import pickle
import statistics
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import entydig
from common import DATA, ENTYDIG, Command, measure, output, table

PARAGRAPHS = 50_000
FIRST = """
import time
start = time.perf_counter()
import entydig
entydig.Tagger({!r}).tag("Han spelar gitarr i ett band.")
print(time.perf_counter() - start)
"""


def best(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def figures(model: str, corpus: Path) -> dict[str, str]:
    def columns() -> int:
        """From the file, and with a new tagger, as the command has it."""
        with corpus.open(encoding="utf-8") as lines:
            tokens = entydig.Tagger(model).table(lines)
        return len(list(map(tokens.__getitem__, tokens.keys()))[0])

    def rate(count: int, seconds: float) -> str:
        return f"{count / seconds / 1e6:.2f}M"

    count, found = columns(), {}
    tag: Command = [ENTYDIG, "tag", corpus, "--format=lines", "--model", model]
    # In turns, so that a slow spell of the machine meets both.
    turns = [(measure(tag, runs=1).seconds, best(columns, 1)) for _ in range(5)]
    command, seconds = map(min, zip(*turns, strict=True))
    found["`entydig tag`, text to CoNLL-U, tokens/s"] = rate(count, command)
    found["`table`, all columns read back"] = f"{rate(count, seconds)} ({command / seconds:.0%})"

    tagger, texts = entydig.Tagger(model), corpus.read_text("utf-8").splitlines()[:2000]
    sentences: dict[tuple[int, int], tuple[int, int]] = {}
    count = 0
    for number, tokens in enumerate(tagger.tag_many(texts)):
        count += len(tokens)
        for token in tokens:
            start, _ = sentences.get((number, token.sentence), (token.start, 0))
            sentences[number, token.sentence] = start, token.end
    found["`tag_many`"] = rate(count, best(lambda: deque(tagger.tag_many(texts), 0)))
    if find_spec("spacy"):
        import spacy

        nlp = spacy.blank("sv")
        docs, component = list(nlp.pipe(texts)), nlp.add_pipe("entydig", config={"model": model})
        seconds = best(lambda: deque(component.pipe(docs), 0), 1)  # type: ignore[attr-defined,unused-ignore]
        found["The spaCy component"] = rate(sum(map(len, docs)), seconds)

    # Each sentence is new to the tagger, though most of its words soon are not.
    tagger, times = entydig.Tagger(model), []
    for (number, _), (start, end) in sentences.items():
        text, before = texts[number][start:end], time.perf_counter()
        tagger.tag(text)
        times.append(1e6 * (time.perf_counter() - before))
    name = f"`tag`, a sentence of {count / len(times):.0f} tokens on average: median, mean"
    found[name] = f"{statistics.median(times):.0f} µs, {statistics.mean(times):.0f} µs"
    first = min(float(output([sys.executable, "-c", FIRST.format(model)])) for _ in range(5))
    found["`import entydig` and a first sentence"] = f"{1e3 * first:.0f} ms"
    data = pickle.dumps(tagger)
    found["Unpickling a tagger"] = f"{1e3 * best(lambda: pickle.loads(data)):.1f} ms"
    return found


def main() -> None:
    models = sorted({"embedded", entydig.Model().name})
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        with gzip.open(DATA / "text" / "riksdag.txt.gz") as lines:
            corpus.write_bytes(b"".join(lines.readlines()[:PARAGRAPHS]))
        results = [figures(model, corpus) for model in models]
    rows = [[name, *(result[name] for result in results)] for name in results[0]]
    table([f"{os.cpu_count()} threads", *models], rows)


if __name__ == "__main__":
    main()
