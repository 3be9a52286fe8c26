"""English `ppr` beside UKB's `ukb_wsd`: word-by-word PageRank on WordNet, on one thread each.

UKB gets WordNet's relations alone. Our graph has its glosses' links as well, and is several times
as large, so the ratio errs in UKB's favour. UKB's start-up is not counted; ours is.
"""

import os
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from common import ENTYDIG, Command, measure, output, peer, table
from english import ENGLISH, WORDNET, setup

PEER_INSTANCES, WINDOW = 200, 10
TAGS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def write_knowledge(graph: Path, dictionary: Path) -> None:
    edges, senses = set(), defaultdict(list)
    with tarfile.open(WORDNET) as tar:

        def rows(name: str) -> list[list[str]]:
            file = tar.extractfile(f"wordnet-3.0/{name}")
            assert file
            return [line.split() for line in file.read().decode().splitlines() if line[0] != " "]

        for name, tag in zip(["noun", "verb", "adj", "adv"], "nvar", strict=True):
            for row in rows(f"data.{name}"):
                first = 5 + 2 * int(row[3], 16)
                for at in range(first, first + 4 * int(row[first - 1]), 4):
                    edges.add(f"u:{row[0]}-{tag} v:{row[at + 1]}-{row[at + 2].replace('s', 'a')}\n")
        for key, offset, _, count in rows("index.sense"):
            lemma, kind = key.split("%")
            senses[lemma].append(f"{offset}-{'nvara'[int(kind[0]) - 1]}:{count}")
    graph.write_text("".join(sorted(edges)))
    dictionary.write_text("".join(f"{lemma} {' '.join(own)}\n" for lemma, own in senses.items()))


def contexts(corpus: Path) -> list[str]:
    """Each instance among the 20 nearest others, which is the context that UKB's authors advise."""
    found = ElementTree.parse(corpus).iter("instance")
    words = [f"{word.get('lemma')}#{TAGS[word.attrib['pos']]}" for word in found]
    lines = []
    for at in range(len(words)):
        near = range(max(0, at - WINDOW), min(len(words), at + WINDOW + 1))
        lines.append(f"c{at}\n" + " ".join(f"{words[i]}#w{i}#{int(i == at)}" for i in near) + "\n")
    return lines


def main(folder: Path) -> None:
    os.environ["ENTYDIG_HOME"] = str(folder)
    setup("wn")
    with tarfile.open(ENGLISH / "raganato.tar.gz") as tar:
        tar.extractall(folder, filter="data")
    corpus = folder / "raganato/ALL/ALL.data.xml"
    lines = contexts(corpus)
    tag: Command = [ENTYDIG, "tag", corpus, "--model", "wn", "--method", "ppr", "--to", "key"]
    ours = len(lines) / measure([*tag, "--threads", 1]).seconds
    rows = [("entydig `ppr`", f"{len(lines):,}", f"{ours:,.0f}", "")]
    if (ukb := peer("ukb_wsd")) and (compiler := peer("compile_kb")):
        graph, dictionary, asked = folder / "graph.txt", folder / "dict.txt", folder / "contexts"
        write_knowledge(graph, dictionary)
        output([compiler, "-o", folder / "graph.bin", graph])
        command: Command = [ukb, "--ppr_w2w", "-K", folder / "graph.bin", "-D", dictionary, asked]
        seconds = []
        for some in [], lines[:: len(lines) // PEER_INSTANCES][:PEER_INSTANCES]:
            asked.write_text("".join(some))
            seconds.append(measure(command, runs=1).seconds)
        theirs = PEER_INSTANCES / (seconds[1] - seconds[0])
        rows.append(("UKB", str(PEER_INSTANCES), f"{theirs:.1f}", f"{ours / theirs:,.0f}"))
    table(["Program", "Instances", "A second", "Times slower"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
