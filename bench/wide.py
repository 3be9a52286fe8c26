"""Every command and method, through the command line, Python and HTTP, at two sizes.

A pattern picks rows by their names. Python's rows need the package installed, and the English ones
the models `en` (WordNet with SemCor and vectors); they are left out otherwise.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from common import DATA, ENTYDIG, ROOT, Command, borrow_full_model, measure, output, table
from inputs import Inputs
from serve import serving

SENTENCE = "Hon åt fil med müsli och sparade filen på datorn."
METHODS = ["auto", "first", "random", "ppr", "ppr-tree", "svm", "pp", "rw"]
IN_PYTHON = f"""
import entydig, sys
tagger = entydig.Tagger(method=sys.argv[1])
tagger.table(open(sys.argv[2], encoding="utf-8")) if sys.argv[2:] else tagger.tag({SENTENCE!r})
"""


@dataclass
class Case:
    name: str
    # The words after `entydig`, for the smallest input and for inputs of a size.
    least: Command | None = None
    sized: Callable[[Inputs], Command] | None = None
    program: Path = ENTYDIG


def tagging(name: str, *options: str | Path, of: Callable[[Inputs], Path] = Inputs.text) -> Case:
    least: Command | None = ["tag", *options, "--text", SENTENCE] if of is Inputs.text else None
    return Case(name, least, lambda inputs: ["tag", *options, of(inputs)])


def cases(out: Path, usual: Inputs, english: Path) -> Iterator[Case]:
    roget, gold = DATA / "thesaurus/roget-1911.txt.gz", DATA / "thesaurus/stand-in.gold.tsv"
    yield Case("train svm", None, lambda i: ["train", "svm", "--profiles", i.labelled()])
    yield Case("train pp", ["train", "pp"])
    yield Case("train rw, one pass", ["train", "rw", "--passes", 1])
    words: Command = ["train", "words", "--passes", 1, "-o", out / "words.bin"]
    yield Case("train words, one pass", None, lambda i: [*words, i.text()])
    weights: Command = ["train", "weights", "-o", out / "weights.json"]
    yield Case("train weights", None, lambda i: [*weights, i.labelled()])
    treebank = DATA / "treebanks/eukalyptus_romaner.conllu.gz"
    yield Case("train tagger", ["train", "tagger", treebank, "-o", out / "tagger"])
    yield Case("export", ["export", "pp", out / "exported"])
    yield Case("check", ["check", ROOT / "crates/entydig-sv/profiles"])
    yield Case("add", None, lambda i: ["add", i.labelled(), "--name", f"added{i.times}"])
    yield Case("eval", None, lambda i: ["eval", i.labelled(), "--method", "first,ppr,auto"])

    yield tagging("tag, embedded", "--model", "embedded")
    yield from (tagging(f"tag, {method}", "--method", method) for method in METHODS)
    yield tagging("tag, explaining", "--explain")
    yield tagging("tag, with classes", "--classes", usual.linked())
    yield tagging("tag, sentences of 3 words", of=lambda i: i.regrouped(3))
    yield tagging("tag, sentences of 300 words", of=lambda i: i.regrouped(300))
    yield tagging("tag, JSON Lines", of=Inputs.records)
    yield tagging("tag, CoNLL-U", of=Inputs.tagged)
    for kind in ["gz", "zst", "bz2"]:
        yield tagging(f"tag, to .{kind}", "-o", out / f"tagged.conllu.{kind}")
    yield tagging("tag, 1,000 small files", "--again", "-o", out / "files", of=Inputs.files)
    yield Case("concordance", None, lambda i: ["concordance", "ha..1", i.tagged()])
    yield Case("frequencies", None, lambda i: ["frequencies", "ha", i.tagged()])
    yield Case("lookup", ["lookup", "fil"])
    yield Case("similarity", ["similarity", "fil", "yoghurt", "--thesaurus", usual.linked()])

    for method in ["auto", "classifier", "prototype"]:
        link: Command = ["link", "--method", method]
        yield Case(f"link, {method}", None, lambda i, own=link: [*own, i.thesaurus()])  # type: ignore[misc]
    yield Case("link, explaining", None, lambda i: ["link", "--explain", i.thesaurus()])
    yield Case("link, to xlsx", None, lambda i: ["link", i.linked(), "-o", out / "linked.xlsx"])
    yield Case("suggest, a word", None, lambda i: ["suggest", i.linked(), "dator"])
    yield Case("suggest, all senses", ["suggest", usual.linked(), "--top", 1])
    stand_in = DATA / "thesaurus/stand-in.tsv"
    yield Case("thesaurus tables", ["thesaurus", "tables", stand_in, "--gold", gold])

    if english.exists():
        for method in ["auto", "ppr"]:
            options: Command = ["--model", english, "--method", method]
            case = tagging(f"tag English, {method}", *map(str, options), of=Inputs.english)
            case.least = ["tag", *options, "--text", "The geese sat on the bank of the river."]
            yield case
        yield Case("link Roget", ["link", "--model", english, roget])
    for method in METHODS if find_spec("entydig") else []:
        script: Command = ["-c", IN_PYTHON, method]
        sized = lambda i, own=script: [*own, i.text()]  # noqa: E731
        yield Case(f"Python, {method}", script, sized, Path(sys.executable))


def run(case: Case, sizes: list[Inputs]) -> list[str]:
    cells, peak = [], 0.0
    for words in [case.least, *(case.sized(inputs) if case.sized else None for inputs in sizes)]:
        cost = measure([case.program, *words], runs=1) if words else None
        if words and cost and cost.seconds < 1 and case.name != "add":
            cost = measure([case.program, *words], runs=2)
        cells.append(f"{cost.seconds:.{3 if cost.seconds < 0.1 else 2}f}" if cost else "")
        peak = cost.peak_mib if cost else peak
    return [case.name, *cells, f"{peak:,.0f}"]


def over_http(method: str, sizes: list[Inputs]) -> list[str]:
    """A warm server, which gets the usual text as one document, once or ten times."""
    with serving(sizes[0].folder, "--method", method) as server:
        least = min(server.timed("tag", {"text": SENTENCE})[0] for _ in range(5))
        cells = [f"HTTP, {method}", f"{least / 1000:.4f}"]
        for inputs in sizes:
            url = f"{server.address.rstrip('/')}/api/tag/document?format=text&to=conllu"
            post: Command = ["curl", "-sSf", "--data-binary", f"@{sizes[0].text()}"]
            cells.append(f"{measure([*post, *[url] * inputs.times], runs=1).seconds:.2f}")
        return [*cells, ""]


def main(folder: Path, pattern: str, times: int) -> None:
    english = borrow_full_model(folder).with_name("en.model")
    sizes = [Inputs(folder / "usual", 1), Inputs(folder / "large", times)]
    print(f"The usual text has {sizes[0].words:,} tokens.\n")
    rows, everything = [], list(cases(folder, sizes[0], english))
    for case in everything:
        if re.search(pattern, case.name):
            rows.append(run(case, sizes))
            print(*rows[-1], sep="\t", file=sys.stderr)
        elif re.match("train (svm|pp|rw)", case.name):
            # Other rows need what these store.
            output([ENTYDIG, *(case.least or ["train", "svm", "--profiles"])])
    rows += [over_http(m, sizes) for m in METHODS if re.search(pattern, f"HTTP, {m}")]
    table(["Seconds", "Smallest input", "Usual", f"{times} times", "Peak MiB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--times", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), args.pattern, args.times)
