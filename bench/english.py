"""English: F1 on the sets of Raganato et al. 2017, and the speed of `ppr` beside UKB's.

`--floors` checks the figures against floors. `--keep FOLDER` keeps the models for the next run.
UKB gets a graph of the same kind and size, and a few hundred instances.
"""

import argparse
import json
import os
import re
import tarfile
import tempfile
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from pathlib import Path

from common import DATA, ENTYDIG, Command, Floors, measure, output, peer, table

ENGLISH = DATA / "english"
WORDNET, SEMCOR = ENGLISH / "wordnet-3.0.tar.gz", ENGLISH / "semcor-3.0.tar.gz"
SETS = ["senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015", "ALL"]
LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
PEER_INSTANCES, WINDOW = 200, 20
FLOORS = {("wn", "first"): 65.1}


def setup(name: str, *options: str | Path) -> None:
    if not (Path(os.environ["ENTYDIG_HOME"]) / f"{name}.model").exists():
        output([ENTYDIG, "setup", "--wordnet", WORDNET, "--name", name, *options])


def keys(text: str) -> dict[str, list[str]]:
    return {row[0]: row[1:] for row in map(str.split, text.splitlines())}


def f1(answers: dict[str, list[str]], gold: dict[str, list[str]], part: str = "ALL") -> float:
    """As the framework's scorer counts it, written apart from `entydig eval` to check that."""
    ids = [id for id in gold if part == "ALL" or id.startswith(part)]
    answered = [id for id in ids if id in answers]
    right = sum(len(set(answers[id]) & set(gold[id])) / len(answers[id]) for id in answered)
    return 200 * right / (len(answered) + len(ids))


def ukb_files(folder: Path, corpus: Path) -> None:
    """A dictionary with counts, and one context for each of the first instances."""
    with tarfile.open(WORDNET) as tar:
        index = tar.extractfile("wordnet-3.0/index.sense")
        assert index
        words = defaultdict(list)
        for key, offset, _, count in map(str.split, index.read().decode().splitlines()):
            lemma, kind = key.split("%")
            words[lemma].append(f"{offset}-{'nvara'[int(kind[0]) - 1]}:{count}")
    (folder / "dict").write_text("".join(f"{w} {' '.join(s)}\n" for w, s in words.items()))
    found = [e.attrib for e in ElementTree.parse(corpus).iter("instance")]
    with open(folder / "contexts", "w") as file:
        for at in range(PEER_INSTANCES):
            near = range(max(0, at - WINDOW // 2), at + WINDOW // 2 + 1)
            line = (f"{found[i]['lemma']}#{LETTERS[found[i]['pos']]}#w{i}#{int(i == at)}" for i in near)
            print(f"c{at}", " ".join(line), sep="\n", file=file)
    (folder / "none").write_text("")


def ukb_graph(folder: Path) -> None:
    """WordNet's pointers, and an edge to the commonest sense of each word of a definition."""
    commonest = {}
    for word, *senses in map(str.split, (folder / "dict").read_text().splitlines()):
        commonest[word] = max(senses, key=lambda sense: int(sense[11:]))[:10]
    with tarfile.open(WORDNET) as tar, open(folder / "graph", "w") as graph:
        for member in (m for m in tar if "/data." in m.name):
            file = tar.extractfile(member)
            assert file
            for line in (line for line in file.read().decode().splitlines() if line[0] != " "):
                fields, gloss = line.split("|", 1)
                own = f"{line[:8]}-{line[12]}".replace("s", "a")
                ends = [f"{o}-{p}" for o, p in re.findall(r" (\d{8}) ([nvar]) ", fields)]
                ends += filter(None, map(commonest.get, re.findall(r"\w{4,}", gloss.split('"')[0])))
                graph.writelines(f"u:{own} v:{end}\n" for end in ends if end != own)


def speed(folder: Path, corpus: Path, instances: int, models: list[str]) -> None:
    rows = []
    for model, method in [("wn", "ppr"), (models[-1], "auto")]:
        tag: Command = [ENTYDIG, "tag", corpus, "--model", model, "--method", method, "--to", "key"]
        cost = measure([*tag, "--threads", 1], runs=2)
        rows.append((f"entydig `{method}`, {model}", instances / cost.seconds))
    if (ukb := peer("ukb_wsd")) and (compiler := peer("compile_kb")):
        ukb_files(folder, corpus)
        ukb_graph(folder)
        output([compiler, "-o", folder / "kb", folder / "graph"])
        run: Command = [ukb, "--ppr_w2w", "--dict_weight", "-K", folder / "kb", "-D", folder / "dict"]
        some, none = (measure([*run, folder / name], runs=1) for name in ["contexts", "none"])
        rows.append(("UKB, less its start", PEER_INSTANCES / (some.seconds - none.seconds)))
    table(["One thread", "Instances a second"], [(name, f"{rate:,.0f}") for name, rate in rows])


def main(folder: Path, args: argparse.Namespace) -> None:
    os.environ["ENTYDIG_HOME"] = str(args.keep or folder)
    with tarfile.open(ENGLISH / "raganato.tar.gz") as tar:
        tar.extractall(folder, filter="data")
    corpus = folder / "raganato/ALL/ALL.data.xml"
    gold = keys(corpus.with_name("ALL.gold.key.txt").read_text())
    vectors = ["--vectors", args.vectors] if args.vectors else []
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
        choice = [corpus, "--model", model, "--method", method]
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
        speed(folder, corpus, len(gold), models)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="English word vectors")
    parser.add_argument("--syntagnet", action="store_true", help="add a row with its relations")
    parser.add_argument("--floors", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
