"""Lemmas and parts of speech from raw text, on two treebanks that the tagger has not seen.

A gold noun, verb, adjective or adverb counts as right if a token with the same characters has the
same UD tag, or the same lemma in any letter case. A word that is tokenised otherwise is wrong.
"""

import gzip
import sys
from collections.abc import Iterator

from common import DATA, ENTYDIG, Floors, output

CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}
Row = list[str]


def rows(conllu: str) -> Iterator[Row]:
    return (line.split("\t") for line in conllu.splitlines() if line.split("\t")[0].isdigit())


def by_span(conllu: str) -> dict[tuple[int, int], Row]:
    """Tokens by their place in the text without its spaces."""
    tokens, start = {}, 0
    for row in rows(conllu):
        end = start + len("".join(row[1].split()))
        tokens[start, end], start = row, end
    return tokens


def pairs(name: str) -> list[tuple[Row, Row | None]]:
    """Each gold content word, with our token if there is one."""
    with gzip.open(DATA / "treebanks" / f"{name}.conllu.gz", "rt", encoding="utf-8") as file:
        gold = file.read()
    lines = [line[9:] for line in gold.splitlines() if line.startswith("# text = ")]
    ours = by_span(output([ENTYDIG, "tag", "--model", "full"], " ".join(lines)))
    return [(row, ours.get(span)) for span, row in by_span(gold).items() if row[3] in CONTENT]


def main() -> None:
    floors = Floors()
    for name in sys.argv[1:] or ["sv_talbanken-ud-test", "sv_pud-ud-test"]:
        found = pairs(name)
        lemmas = sum(ours is not None and ours[2].lower() == g[2].lower() for g, ours in found)
        tags = sum(ours is not None and ours[3] == g[3] for g, ours in found)
        floors.add(f"{name}, lemma", 100 * lemmas / len(found), 95)
        floors.add(f"{name}, part of speech", 100 * tags / len(found), 94.5)
    floors.finish()


if __name__ == "__main__":
    main()
