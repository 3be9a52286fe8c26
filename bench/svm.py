"""The word experts: their accuracy, and their decisions and speed beside scikit-learn's LinearSVC.

Both train on the profiles' examples, as a corpus, and decide wsd/dev. Training is timed from
features in memory: ours as the command reports it, and the peer's as its `fit` calls.
"""

import json
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import DATA, ENTYDIG, ROOT, Floors, borrow_full_model, measure, output, table
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

DEV, CHECK = DATA / "wsd/dev.jsonl", DATA / "wsd/check.jsonl"
# A sense, the number of its item in the corpus, and its features.
Case = tuple[str, int, dict[int, float]]


def write_examples(path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        for file in sorted((ROOT / "crates/entydig-sv/profiles").glob("*.txt")):
            for line in file.read_text(encoding="utf-8").splitlines():
                if line.startswith("sense "):
                    sense = line.split()[1]
                elif line.startswith("> "):
                    text = line[2:].replace("[", "", 1).replace("]", "", 1)
                    start, end = line.index("[") - 2, line.index("]") - 3
                    record = {"text": text, "start": start, "end": end, "sense": sense}
                    print(json.dumps(record), file=out)


def cases(corpus: Path) -> dict[str, list[Case]]:
    """Our own features, by lemma."""
    found = defaultdict(list)
    for line in output([ENTYDIG, "train", "svm", corpus, "--export", "-"]).splitlines():
        _, lemma, *features, _, sense, item = line.split(" ")
        pairs = (feature.split(":") for feature in features)
        found[lemma].append((sense, int(item), {int(at): float(value) for at, value in pairs}))
    return found


def peer(train: dict[str, list[Case]], test: dict[str, list[Case]]) -> tuple[dict[int, str], float]:
    """The sense that LinearSVC gives each item, and the seconds that it trained."""
    decisions: dict[int, str] = {}
    seconds = 0.0
    for lemma, known in train.items():
        if len({case[0] for case in known}) < 2:
            continue
        rows = [case[2] for case in known + test[lemma]]
        columns = np.unique([at for row in rows for at in row], return_inverse=True)[1]
        ends = np.cumsum([0, *map(len, rows)])
        x = csr_matrix(([value for row in rows for value in row.values()], columns, ends))
        seen, unseen, labels = x[: len(known)], x[len(known) :], [case[0] for case in known]
        start = time.perf_counter()
        expert = LinearSVC().fit(seen, labels)
        seconds += time.perf_counter() - start
        if test[lemma]:
            items = (case[1] for case in test[lemma])
            decisions.update(zip(items, expert.predict(unseen), strict=True))
    return decisions, seconds


def training_seconds(corpus: Path) -> float:
    command = [str(ENTYDIG), "train", "svm", str(corpus)]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    return float(re.findall(r"lemmas in ([\d.]+) s", said)[0])


def accuracy(*options: str) -> float:
    output([ENTYDIG, "train", "svm", DEV, "--profiles", *options])
    rows = json.loads(output([ENTYDIG, "eval", CHECK, "--method", "svm", "--json"]))
    return 100 * float(rows[0]["accuracy"]["value"])


def main() -> None:
    floors = Floors()
    with tempfile.TemporaryDirectory() as home:
        borrow_full_model(Path(home))
        corpus = Path(home) / "examples.jsonl"
        write_examples(corpus)
        train = cases(corpus)
        theirs, seconds = peer(train, cases(DEV))
        whole = measure([ENTYDIG, "train", "svm", corpus], runs=1).seconds
        own = training_seconds(corpus)
        lines = output([ENTYDIG, "tag", DEV, "--method", "svm"]).splitlines()
        ours = [json.loads(line)["senses"][0]["id"] for line in lines]
        same = sum(ours[item - 1] == sense for item, sense in theirs.items())
        floors.add(f"The same decision, of {len(theirs)}", 100 * same / len(theirs), 99)
        floors.add("wsd/check", accuracy(), 75)
        floors.add("wsd/check, with collocations", accuracy("--collocations"), 77.5)
    times = [f"{seconds:.2f}", f"{own:.3f}", f"{seconds / own:.0f}", f"{whole:.2f}"]
    header = ["Lemmas", "Examples", "LinearSVC, s", "Ours, s", "Times as fast", "Whole command, s"]
    table(header, [[len(train), sum(map(len, train.values())), *times]])
    floors.finish()


if __name__ == "__main__":
    main()
