"""English: F1 on the sets of Raganato et al. 2017, and speed.

`--floors` checks the figures against floors. `--keep FOLDER` keeps the models for the next run.
"""

import argparse
import json
import os
import tarfile
import tempfile
from pathlib import Path

from common import DATA, ENTYDIG, Command, Floors, measure, output, table

ENGLISH = DATA / "english"
WORDNET, SEMCOR = ENGLISH / "wordnet-3.0.tar.gz", ENGLISH / "semcor-3.0.tar.gz"
SETS = ["senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015", "ALL"]
# With given lemmas and tags, and on raw text.
FLOORS = {
    ("wn", "first"): (65.1, 58.8),
    ("wn", "ppr"): (66.3, 59.8),
    ("wn", "auto"): (66.9, 60.7),
    ("semcor", "svm"): (67.0, 61.0),
    ("en", "svm"): (67.0, 61.0),
    ("en", "auto"): (74.2, 67.2),
}


def setup(name: str, *options: str | Path | int) -> None:
    if not (Path(os.environ["ENTYDIG_HOME"]) / f"{name}.model").exists():
        cost = measure([ENTYDIG, "setup", "--wordnet", WORDNET, "--name", name, *options], runs=1)
        print(f"Setting up {name}: {cost.seconds:.0f} s, {cost.peak_mib:,.0f} MiB\n", flush=True)


def keys(text: str) -> dict[str, list[str]]:
    return {row[0]: row[1:] for row in map(str.split, text.splitlines())}


def f1(answers: dict[str, list[str]], gold: dict[str, list[str]], part: str = "ALL") -> float:
    """As the framework's scorer counts it, written apart from `entydig eval` to check that."""
    ids = [id for id in gold if part == "ALL" or id.startswith(part)]
    answered = [id for id in ids if id in answers]
    right = sum(len(set(answers[id]) & set(gold[id])) / len(answers[id]) for id in answered)
    return 200 * right / (len(answered) + len(ids))


def speed(corpus: Path, instances: int, models: list[str]) -> None:
    rows = []
    for model, method in [("wn", "ppr"), (models[-1], "auto")]:
        tag: Command = [ENTYDIG, "tag", corpus, "--model", model, "--method", method, "--to", "key"]
        cost = measure([*tag, "--threads", 1], runs=1)
        rows.append((f"entydig `{method}`, {model}", instances / cost.seconds))
    table(["One thread", "Instances a second"], [(name, f"{rate:,.0f}") for name, rate in rows])


def main(folder: Path, args: argparse.Namespace) -> None:
    os.environ["ENTYDIG_HOME"] = str(args.keep or folder)
    with tarfile.open(ENGLISH / "raganato.tar.gz") as tar:
        tar.extractall(folder, filter="data")
    corpus = folder / "raganato/ALL/ALL.data.xml"
    gold = keys(corpus.with_name("ALL.gold.key.txt").read_text())
    vectors: Command = ["--vectors", args.vectors] if args.vectors else []
    runs = [("wn", method) for method in ["first", "ppr", "auto"]]
    models = ["wn", "en" if vectors else "semcor"]
    setup("wn")
    setup(models[-1], "--examples", SEMCOR, *vectors)
    runs += [(models[-1], "svm"), (models[-1], "auto")]
    output([ENTYDIG, "train", "svm", SEMCOR, "--model", models[-1]])
    if args.syntagnet:
        setup("syntagnet", "--relations", ENGLISH / "syntagnet-1.0.txt.gz")
        runs.append(("syntagnet", "ppr"))

    rows, floors = [], Floors()
    for model, method in runs:
        choice: Command = [corpus, "--model", model, "--method", method]
        answers = keys(output([ENTYDIG, "tag", *choice, "--to", "key"]))
        own, raw = (
            100 * json.loads(output([ENTYDIG, "eval", *choice, "--json", *more]))[0]["f1"]
            for more in [[], ["--raw"]]
        )
        assert abs(own - f1(answers, gold)) < 1e-6, "eval and tag disagree"
        scores = [f1(answers, gold, part) for part in SETS] + [raw]
        rows.append([model, f"`{method}`", *(f"{score:.1f}" for score in scores)])
        if floor := FLOORS.get((model, method)):
            floors.add(f"{model} {method}", own, floor[0])
            floors.add(f"{model} {method}, raw", raw, floor[1])
    table(["Model", "Method", *SETS, "ALL, raw"], rows)
    if args.floors:
        floors.finish()
    else:
        speed(corpus, len(gold), models)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="English word vectors")
    parser.add_argument("--syntagnet", action="store_true", help="add a row with its relations")
    parser.add_argument("--floors", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
