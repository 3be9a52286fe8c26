"""Linking, suggestions and similarity: accuracy, or with `--speed`, time at Bring's size.

The timed thesaurus is generated from SALDO, and the peer is scikit-learn's liblinear.
"""

import csv
import gzip
import json
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from common import DATA, ENTYDIG, Command, Floors, measure, output, table

STAND_IN = DATA / "thesaurus/stand-in.tsv"
GOLD = DATA / "thesaurus/stand-in.gold.tsv"
# Blingbring's figures, from the paper.
CLASSES, ENTRIES, WORDS, AMBIGUOUS_WORDS = 1000, 127_000, 39_000, 5300
PARAGRAPH = 10
# liblinear trains one class after another, so some of them tell the time for all.
TIMED_CLASSES = 20


def result(*arguments: str | Path) -> Any:
    return json.loads(output([ENTYDIG, *arguments, "--json"]))


def percent(estimate: dict[str, float] | None) -> str:
    return f"{100 * estimate['value']:.1f}" if estimate else "–"


def accuracy() -> None:
    floors = Floors()
    report = result("thesaurus", "tables", STAND_IN, "--gold", GOLD)
    methods = {row["method"]: row for row in report["accuracy"]}
    rows = [["random", percent(report["random"]), *[""] * 5]]
    for name, row in methods.items():
        by_pos = [percent(row["by_pos"][pos]) for pos in "nvo"]
        half, error = percent(row["confident_half"]), f"{row['calibration_error']:.3f}"
        rows.append([name, percent(row["accuracy"]), *by_pos, half, error])
    table(["Method", "All", "Nouns", "Verbs", "Others", "Surer half", "Calibration"], rows)
    for name, figure, floor in [
        ("classifier, paths, overlap", "accuracy", 74.0),
        ("auto, built-in weights", "accuracy", 88.5),
        ("auto, cross-validated", "accuracy", 88.5),
        ("auto, cross-validated", "confident_half", 98.0),
    ]:
        floors.add(f"{name}: {figure}", 100 * methods[name][figure]["value"], floor)

    rows = []
    for name, floor in [("stand-in", 88.0), ("simple", 88.0)]:
        found = result("thesaurus", "holdout", DATA / f"thesaurus/{name}.tsv")
        for row in found:
            figures = [percent(row[key]) for key in ["top_1", "top_5", "paragraph"]]
            error = f"{row['calibration_error']:.3f}"
            rows.append([name, row["method"], row["top_1"]["n"], *figures, error])
        floors.add(f"suggest on {name}: top 5", 100 * found[1]["top_5"]["value"], floor)
    table(["Thesaurus", "Method", "Senses", "Top 1", "Top 5", "Paragraph", "Calibration"], rows)

    sets = sorted((DATA / "similarity").iterdir())
    by_measure = defaultdict(list)
    for row in result("eval", *sets, "--thesaurus", STAND_IN):
        cell = f"{row['on_all']:.2f} ({row['on_covered']:.2f} on {row['covered']})"
        by_measure[row["measure"]].append(cell)
    rows = [[name, *cells] for name, cells in by_measure.items()]
    table(["Measure", *(path.name for path in sets)], rows)
    floors.finish()


def saldo() -> tuple[dict[str, str], dict[tuple[str, str], set[str]]]:
    """Each sense's primary descriptor, and the senses of each word in Bring's three groups."""
    primaries, words = {}, defaultdict(set)
    with gzip.open(DATA / "saldo/saldo.txt.gz", "rt", encoding="utf-8") as file:
        for line in file:
            sense, primary, _, _, lemma, tag, _ = line.split("\t")
            primaries[sense] = primary
            if not tag.startswith("pm"):
                words[lemma, {"nn": "n", "vb": "v"}.get(tag[:2], "o")].add(sense)
    return primaries, words


def path_of(sense: str, primaries: dict[str, str]) -> list[str]:
    return [sense, *path_of(primaries[sense], primaries)] if sense in primaries else []


def generate(path: Path) -> None:
    """A thesaurus of Bring's size, whose paragraphs are runs of neighbours in SALDO's tree."""
    (primaries, words), rng = saldo(), random.Random(1)
    plain = [word for word, senses in words.items() if len(senses) == 1]
    ambiguous = [word for word, senses in words.items() if len(senses) > 1]
    chosen = rng.sample(plain, WORDS) + rng.sample(ambiguous, AMBIGUOUS_WORDS)
    listed = [(w, s) for w in chosen for s in rng.sample(sorted(words[w]), min(2, len(words[w])))]
    listed.sort(key=lambda pair: path_of(pair[1], primaries)[::-1])
    with path.open("w", encoding="utf-8") as file:
        file.write("class\tpos\tparagraph\tword\n")
        for number in range(CLASSES):
            topics = [rng.randrange(len(listed)) for _ in range(4)]
            for place in range(ENTRIES // CLASSES):
                paragraph, offset = divmod(place, PARAGRAPH)
                start = topics[paragraph % 4] + paragraph // 4 * PARAGRAPH
                (word, pos), _ = listed[(start + offset) % len(listed)]
                file.write(f"k{number}\t{pos}\t{paragraph}\t{word}\n")


def liblinear_seconds(linked: Path) -> float:
    """An estimate of the time to train every class on the unambiguous entries' paths."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    primaries, _ = saldo()
    with linked.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if row["link_status"] == "unambiguous"]
    print(f"{ENTRIES - len(rows):,} of the {ENTRIES:,} entries are ambiguous.\n")
    paths = (path_of(row["sense"], primaries) for row in rows)
    features = DictVectorizer().fit_transform(dict.fromkeys(p, len(p) ** -0.5) for p in paths)
    features.indices = features.indices.astype("int32")
    features.indptr = features.indptr.astype("int32")
    labels = [[row["class"] == f"k{k}" for row in rows] for k in range(TIMED_CLASSES)]
    start = time.perf_counter()
    for own in labels:
        LogisticRegression(C=100, solver="liblinear").fit(features, own)
    return (time.perf_counter() - start) * CLASSES / TIMED_CLASSES


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        large, linked = Path(folder, "large.tsv"), Path(folder, "linked.tsv")
        generate(large)
        commands: dict[str, Command] = {
            "`link`": ["link", large, "-o", linked],
            "`link --method classifier`": ["link", large, "--method", "classifier"],
            "`suggest`, every missing sense": ["suggest", large],
            "`link` on the stand-in": ["link", STAND_IN],
            "`suggest` for one word on the stand-in": ["suggest", STAND_IN, "dator"],
        }
        costs = {name: measure([ENTYDIG, *words], runs=1) for name, words in commands.items()}
        peer = liblinear_seconds(linked)
    rows = [[name, f"{c.seconds:.1f}", f"{c.peak_mib:.0f}"] for name, c in costs.items()]
    table(["Command", "Seconds", "MiB"], [*rows, ["liblinear, training alone", f"{peer:.0f}", ""]])
    ratio = peer / costs["`link --method classifier`"].seconds
    print(f"The classifier is {ratio:.1f} times as fast, on {os.cpu_count()} cores.")


if __name__ == "__main__":
    speed() if "--speed" in sys.argv else accuracy()
