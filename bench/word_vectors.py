"""`entydig train words` beside gensim: whole processes, with the same text, settings and threads.

gensim reads the text with `corpus_file`, its fastest way. An argument sets the number of passes.
"""

import csv
import gzip
import os
import re
import sys
import tempfile
from pathlib import Path

from common import DATA, ENTYDIG, Command, measure, table
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

GENSIM = """
import sys
from gensim.models import Word2Vec
text, output, passes, threads = sys.argv[1:]
Word2Vec(
    corpus_file=text, sg=1, vector_size=200, window=10, negative=5, sample=1e-3, min_count=5,
    alpha=0.025, epochs=int(passes), workers=int(threads),
).wv.save_word2vec_format(output, binary=True)
"""


def write_sentences(path: Path) -> None:
    """The parliamentary text in lower case, without punctuation, a sentence a line."""
    with gzip.open(DATA / "text/riksdag.txt.gz", "rt", encoding="utf-8") as file:
        sentences = re.split(r"[.!?] |\n", file.read().lower())
    words = (re.findall(r"\w+", sentence) for sentence in sentences)
    path.write_text("".join(" ".join(line) + "\n" for line in words if line), "utf-8")


def supersim(vectors: KeyedVectors, kind: str) -> str:
    """Spearman's correlation with people's scores, on the pairs that have vectors."""
    path = DATA / f"similarity/supersim-superlim-{kind}_test.tsv"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    pairs = [(row["word_1"].lower(), row["word_2"].lower(), float(row["label"])) for row in rows]
    known = [
        (vectors.similarity(a, b), gold) for a, b, gold in pairs if a in vectors and b in vectors
    ]
    return f"{spearmanr(*zip(*known, strict=True)).statistic:.3f} ({len(known)} pairs)"


def main() -> None:
    passes, threads = sys.argv[1] if sys.argv[1:] else "2", os.cpu_count() or 1
    with tempfile.TemporaryDirectory() as name:
        text, output = Path(name) / "text.txt", Path(name) / "words.bin"
        write_sentences(text)
        ours: Command = [ENTYDIG, "train", "words", "--tokenised", text, "-o", output]
        programs: dict[str, Command] = {
            "entydig": [*ours, "--passes", passes, "--threads", threads],
            "gensim": [sys.executable, "-c", GENSIM, text, output, passes, threads],
        }
        rows, fastest = [], 0.0
        for label, command in programs.items():
            cost = measure(command, runs=1)
            fastest = fastest or cost.seconds
            vectors = KeyedVectors.load_word2vec_format(output, binary=True)
            time = (f"{cost.seconds:.1f}", f"{cost.seconds / fastest:.1f}", f"{cost.peak_mib:.0f}")
            rows.append(
                (label, *time, *(supersim(vectors, k) for k in ("relatedness", "similarity")))
            )
    table(
        ["Program", "Seconds", "Time", "MiB", "SuperSim relatedness", "SuperSim similarity"], rows
    )


if __name__ == "__main__":
    main()
