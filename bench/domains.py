"""`link` on labels by people: WordNet Domains as a thesaurus, with its senses hidden.

Each domain is a class with its words in alphabetical order, so that neither the order nor the
paragraphs tell the synsets. A link is right if the domain has that sense of the word. Entries whose
every sense is in the domain are not counted. The weights for fields are fitted to every other
domain (`--fit FILE` does that), and accuracy is measured on the rest. A second table has one word
of each synset, so that no synonym gives a sense away.
"""

import argparse
import csv
import gzip
import io
import json
import os
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from common import DATA, ENTYDIG, Command, Floors, output, table

WORDNET = DATA / "english" / "wordnet-3.0.tar.gz"
TAGS = {"n": "n", "v": "v", "a": "av", "r": "ab"}
FLOORS = {"Every word": 94.5, "One word a synset": 87.0}
Entry = tuple[str, str, str]
Entries = dict[Entry, set[str]]


def read() -> tuple[Entries, Entries, dict[tuple[str, str], dict[str, str]]]:
    """Entries' right senses, for all words and for one a synset; and words' senses by synset."""
    senses: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    with tarfile.open(WORDNET) as tar:
        index = tar.extractfile("wordnet-3.0/index.sense")
        assert index
        for key, offset, _, _ in map(str.split, index.read().decode().splitlines()):
            lemma, kind = key.split("%")
            senses[TAGS["nvara"[int(kind[0]) - 1]], lemma.replace("_", " ")][offset] = key
    right, skipped = defaultdict(set), 0
    chosen: dict[tuple[str, str], Entry] = {}
    with gzip.open(DATA / "english" / "wordnet-domains-3.2.txt.gz", "rt") as file:
        for synset, name, *domains in map(str.split, file):
            word = TAGS.get(synset[-1], "av"), name.split("#")[0].lower().replace("_", " ")
            sense = senses.get(word, {}).get(synset[:8])
            skipped += sense is None
            for domain in domains if sense else []:
                right[domain, word[0], word[1]].add(str(sense))
                chosen.setdefault((domain, synset), (domain, *word))
    print(f"{len(right):,} entries; {skipped} rows match no sense and are skipped.\n")
    return right, {entry: right[entry] for entry in chosen.values()}, senses


def write(path: Path, entries: Entries, with_senses: bool = False) -> Path:
    rows = [["class", "pos", "word", "sense"]]
    rows += [[*entry, "|".join(sorted(entries[entry])) * with_senses] for entry in sorted(entries)]
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    return path


def main(folder: Path, args: argparse.Namespace) -> None:
    model = args.model
    if model is None:
        os.environ["ENTYDIG_HOME"], model = str(folder), "wn"
        output([ENTYDIG, "setup", "--wordnet", WORDNET, "--name", model])
    every_word, one_word, senses = read()
    held_out = set(sorted({entry[0] for entry in every_word})[1::2])
    rows, floors = [], Floors()
    for name, right in [("Every word", every_word), ("One word a synset", one_word)]:
        path = write(folder / "domains.tsv", right)
        ambiguous = {e: own for e, own in right.items() if len(own) < len(senses[e[1:]])}
        if args.fit:
            dev = {entry: own for entry, own in ambiguous.items() if entry[0] not in held_out}
            gold = write(folder / "gold.tsv", dev, with_senses=True)
            fit: Command = [path, "--gold", gold, "--model", model, "-o", args.fit]
            output([ENTYDIG, "train", "links", *fit])
            weights = json.loads(args.fit.read_text()).items()
            fields = {column: weight for column, weight in weights if column.startswith("field.")}
            args.fit.write_text(json.dumps(fields, indent=2) + "\n")
            return
        counted = [entry for entry in ambiguous if (entry[0] in held_out) != args.dev]
        for method in ["auto"] if args.floors else ["first", "classifier", "auto"]:
            start = time.perf_counter()
            linked = output([ENTYDIG, "link", path, "--model", model, "--method", method])
            seconds = time.perf_counter() - start
            table_rows = csv.DictReader(io.StringIO(linked), delimiter="\t")
            links = {(row["class"], row["pos"], row["word"]): row["sense"] for row in table_rows}
            accuracy = 100 * sum(links[entry] in right[entry] for entry in counted) / len(counted)
            figures = f"{len(counted):,}", f"{accuracy:.1f}", f"{seconds:.1f}"
            rows.append((name, f"`{method}`", *figures))
        floors.add(name, accuracy, FLOORS[name])
    table(["Thesaurus", "Method", "Ambiguous entries", "Accuracy", "Seconds"], rows)
    if args.floors:
        floors.finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="an English model, in place of one from WordNet alone")
    parser.add_argument("--fit", type=Path, metavar="FILE")
    parser.add_argument("--dev", action="store_true", help="measure on the fitted domains")
    parser.add_argument("--floors", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
