"""Reruns the comparison in Nieto Piña and Johansson, "Benchmarking word sense disambiguation
systems for Swedish": trains every method, and prints the accuracy table beside the paper's.

It needs the full model (`entydig setup`). What it trains goes in a temporary folder.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from common import DATA, ENTYDIG, borrow_full_model, output, table

# Our methods, each with the paper's name for it.
METHODS = {
    "rw": "RW",
    "ppr-tree": "UKB",
    "ppr": "",
    "pp": "PP",
    "svm": "Sup.",
    "first": "S1",
    "random": "Rand",
    "auto": "",
}
PAPER = {
    "SALDO-ex": {"RW": 52.1, "UKB": 55.5, "PP": 64.0, "S1": 53.2, "Rand": 39.3},
    "SweFN-ex": {"RW": 51.0, "UKB": 53.7, "PP": 64.2, "S1": 54.3, "Rand": 40.3},
    "Blogs": {"RW": 49.8, "UKB": 70.0, "PP": 74.9, "S1": 72.4, "Rand": 40.8},
    "Europarl": {"RW": 55.7, "UKB": 67.6, "PP": 74.3, "S1": 67.9, "Rand": 42.3},
    "Novels": {"RW": 56.6, "UKB": 70.1, "PP": 78.3, "S1": 77.2, "Rand": 40.1},
    "Wikipedia": {"RW": 60.4, "UKB": 69.5, "PP": 80.4, "S1": 76.8, "Rand": 41.2},
    "Senseval": {"RW": 38.5, "UKB": 45.0, "PP": 54.1, "Sup.": 77.9, "S1": 50.8, "Rand": 35.7},
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="default: wsd/check")
    parser.add_argument("--train", type=Path, help="for svm; default: wsd/dev and the profiles")
    parser.add_argument("--key", type=Path, help="a Senseval sample's answers")
    parser.add_argument("--mapping", type=Path, help="from a Senseval sample's senses to SALDO's")
    parser.add_argument("--vectors", type=Path, help="for pp; default: the model's own")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw our figures in")
    return parser.parse_args()


def option(name: str, value: Path | None) -> list[str | Path]:
    return [name, value] if value else []


def cell(row: Any) -> str:
    p = row["versus"].get("first", {"p": 1})["p"]
    return f"{100 * row['accuracy']['value']:.1f}" + ("†" if p < 0.05 else "")


def main() -> None:
    args = arguments()
    corpora = args.corpora or [DATA / "wsd/check.jsonl"]
    mapping = option("--mapping", args.mapping)
    training = [args.train, *mapping] if args.train else [DATA / "wsd/dev.jsonl", "--profiles"]
    with tempfile.TemporaryDirectory() as home:
        borrow_full_model(Path(home))
        output([ENTYDIG, "train", "svm", *training])
        output([ENTYDIG, "train", "pp", *option("--vectors", args.vectors)])
        output([ENTYDIG, "train", "rw"])
        options = [*mapping, *option("--key", args.key), *option("--chart", args.chart)]
        methods = ",".join(METHODS)
        rows = json.loads(
            output([ENTYDIG, "eval", *corpora, "--method", methods, "--json", *options])
        )
    ours = [rows[at : at + len(METHODS)] for at in range(0, len(rows), len(METHODS))]
    table(
        [
            "Corpus",
            "n",
            *(f"`{m}`" + (f" ({name})" if name else "") for m, name in METHODS.items()),
        ],
        [[row[0]["corpus"], row[0]["accuracy"]["n"], *map(cell, row)] for row in ours]
        + [
            [f"The paper: {corpus}", "", *(figures.get(name, "") for name in METHODS.values())]
            for corpus, figures in PAPER.items()
        ],
    )
    print("† Differs from the first sense by McNemar's exact test, p < 0.05.")


if __name__ == "__main__":
    main()
