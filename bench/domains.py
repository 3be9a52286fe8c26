"""`link` on labels by people: WordNet Domains as a thesaurus, with its senses hidden.

Each domain is a class with its words in alphabetical order, so that neither the order nor the
paragraphs tell the synsets. A link is right if the domain has that sense of the word. Entries whose
every sense is in the domain are not counted. For speed, only one in `--every` of the ambiguous
entries is kept. `--model` names an English model to use.
"""

import argparse
import csv
import gzip
import io
import os
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from common import DATA, ENTYDIG, output, table

WORDNET = DATA / "english" / "wordnet-3.0.tar.gz"
TAGS = {"n": "n", "v": "v", "a": "av", "r": "ab"}
Entry = tuple[str, str, str]


def read() -> tuple[dict[Entry, set[str]], dict[tuple[str, str], dict[str, str]]]:
    """Each entry's right senses, and each word's senses by their synsets."""
    senses: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    with tarfile.open(WORDNET) as tar:
        index = tar.extractfile("wordnet-3.0/index.sense")
        assert index
        for key, offset, _, _ in map(str.split, index.read().decode().splitlines()):
            lemma, kind = key.split("%")
            senses[TAGS["nvara"[int(kind[0]) - 1]], lemma.replace("_", " ")][offset] = key
    right, skipped = defaultdict(set), 0
    with gzip.open(DATA / "english" / "wordnet-domains-3.2.txt.gz", "rt") as file:
        for synset, name, *domains in map(str.split, file):
            word = TAGS.get(synset[-1], "av"), name.split("#")[0].lower().replace("_", " ")
            sense = senses.get(word, {}).get(synset[:8])
            skipped += sense is None
            for domain in domains if sense else []:
                right[domain, word[0], word[1]].add(str(sense))
    print(f"{len(right):,} entries; {skipped} rows match no sense and are skipped.\n")
    return right, senses


def main(folder: Path, model: str | None, every: int) -> None:
    if model is None:
        os.environ["ENTYDIG_HOME"], model = str(folder), "wn"
        output([ENTYDIG, "setup", "--wordnet", WORDNET, "--name", model])
    right, senses = read()
    ambiguous = sorted(entry for entry in right if len(senses[entry[1:]]) > 1)
    for entry in set(ambiguous) - set(ambiguous[::every]):
        del right[entry]
    path = folder / "domains.tsv"
    path.write_text("class\tpos\tword\n" + "".join("\t".join(e) + "\n" for e in sorted(right)))
    counted = {entry for entry, own in right.items() if len(own) < len(senses[entry[1:]])}
    rows = []
    for method in ["first", "classifier", "auto"]:
        start = time.perf_counter()
        linked = output([ENTYDIG, "link", path, "--model", model, "--method", method])
        seconds = time.perf_counter() - start
        table_rows = csv.DictReader(io.StringIO(linked), delimiter="\t")
        links = {(row["class"], row["pos"], row["word"]): row["sense"] for row in table_rows}
        accuracy = 100 * sum(links[entry] in right[entry] for entry in counted) / len(counted)
        rows.append((f"`{method}`", f"{len(counted):,}", f"{accuracy:.1f}", f"{seconds:.1f}"))
    table(["Method", "Ambiguous entries", "Accuracy", "Seconds"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--every", type=int, default=8)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), args.model, args.every)
