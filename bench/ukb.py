"""`entydig ukb` beside UKB's `ukb_wsd` and `compile_kb`: whole processes, word-by-word PageRank.

UKB would take hours on all instances, so it gets a few hundred, less its time on none.
"""

import gzip
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common import DATA, ENTYDIG, Command, measure, output, peer, table

FLAGS = ["--ppr_w2w", "--nopos", "--dict_noweight", "--allranks", "--ties"]
INSTANCES, PEER_INSTANCES, WINDOW = 500_000, 300, 10


def best_senses(answers: str) -> dict[str, str]:
    rows = (line.split() for line in answers.splitlines() if not line.startswith("!!"))
    return {row[0]: row[2].split("/")[0] for row in rows}


def dictionary() -> dict[str, list[str]]:
    senses = defaultdict(list)
    with gzip.open(DATA / "saldo/saldo.txt.gz", "rt", encoding="utf-8") as file:
        for sense, _, _, _, lemma, pos, _ in (line.split("\t") for line in file):
            if pos in ("nn", "vb", "av", "ab", "pm") and " " not in lemma and "#" not in lemma:
                senses[f"{lemma}_{pos}"].append(sense)
    return {word: list(dict.fromkeys(found)) for word, found in senses.items()}


def contexts(senses: dict[str, list[str]]) -> Iterator[str]:
    """Each ambiguous word of the parliamentary text once, in its window."""
    seen = set()
    for sentence in output(
        [ENTYDIG, "tag", "--method", "first", DATA / "text/riksdag.txt.gz"]
    ).split("\n\n"):
        rows = (line.split("\t") for line in sentence.splitlines() if line[0] != "#")
        words = [f"{row[2]}_{row[4]}" for row in rows]
        for at in (at for at, word in enumerate(words) if len(senses.get(word, ())) > 1):
            near = range(max(0, at - WINDOW), min(len(words), at + WINDOW + 1))
            line = " ".join(
                f"{words[i]}##w{i - at}#{int(i == at)}" for i in near if words[i] in senses
            )
            if line not in seen:
                seen.add(line)
                yield f"c{len(seen)}\n{line}\n"


def main() -> None:
    senses = dictionary()
    lines = list(itertools.islice(contexts(senses), INSTANCES))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graph, words = folder / "graph.txt", folder / "dict.txt"
        graph.write_bytes(gzip.decompress((DATA / "ukb/graph.txt.gz").read_bytes()))
        words.write_text("".join(f"{w} {' '.join(s)}\n" for w, s in senses.items()), "utf-8")
        for count in (0, PEER_INSTANCES, INSTANCES):
            (folder / str(count)).write_text("".join(lines[:count]), "utf-8")

        def seconds(command: Command, count: int, runs: int) -> float:
            full = [*command, *FLAGS, "-D", words, folder / str(count)]
            return measure(full, stdout=folder / "out", runs=runs).seconds

        rate = len(lines) / seconds([ENTYDIG, "ukb", "-K", graph], INSTANCES, 3)
        rows = [("entydig ukb", f"{len(lines):,}", f"{rate:,.0f}", "", "")]
        ours = best_senses((folder / "out").read_text("utf-8"))
        if (ukb := peer("ukb_wsd")) and (compiler := peer("compile_kb")):
            output([compiler, "-o", folder / "graph.bin", graph])
            command: Command = [ukb, "-K", folder / "graph.bin"]
            start_up = seconds(command, 0, 1)
            slow = PEER_INSTANCES / (seconds(command, PEER_INSTANCES, 1) - start_up)
            theirs = best_senses((folder / "out").read_text("utf-8"))
            same = sum(ours.get(key) == sense for key, sense in theirs.items()) / len(theirs)
            rows.append(
                ("UKB", str(PEER_INSTANCES), f"{slow:.1f}", f"{rate / slow:,.0f}", f"{same:.1%}")
            )
        table(["Program", "Instances", "A second", "Times slower", "Same sense"], rows)


if __name__ == "__main__":
    main()
