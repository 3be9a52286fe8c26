"""Splits SemCor for fitting the weights of `auto` on wordnets.

    python bench/english_holdout.py FOLDER

writes FOLDER/train and FOLDER/held, which share no document, and FOLDER/wordnet. WordNet's sense
counts and numbers come from SemCor, so that copy has them as they would be without FOLDER/held.
"""

import re
import sys
import tarfile
from collections import Counter, defaultdict
from pathlib import Path

from common import DATA

EVERY = 8
TAGGED = re.compile(r"lemma=(\S+) wnsn=\S+ lexsn=([^ >]+)")


def members(archive: Path) -> dict[str, bytes]:
    with tarfile.open(archive) as tar:
        return {m.name: file.read() for m in tar if (file := tar.extractfile(m))}


def without(index: str, held: Counter[str]) -> str:
    """`index.sense` with lower counts, and renumbered where they change."""
    lemmas = defaultdict(list)
    for key, offset, number, count in map(str.split, index.splitlines()):
        lemma = key[: key.index("%") + 2].replace("%5", "%3")
        left = max(0, int(count) - held[key])
        # A sense that only the held part has must not keep the place that this gave it.
        place = int(number) if left or count == "0" else 1 + int(offset) % 7
        lemmas[lemma].append((-left, place, offset, key))
    return "".join(
        f"{key} {offset} {number} {-count}\n"
        for senses in lemmas.values()
        for number, (count, _, offset, key) in enumerate(sorted(senses), 1)
    )


def main(folder: Path) -> None:
    for part in ["train", "held", "wordnet"]:
        (folder / part).mkdir(parents=True, exist_ok=True)
    held: Counter[str] = Counter()
    semcor = members(DATA / "english" / "semcor-3.0.tar.gz")
    for number, name in enumerate(sorted(name for name in semcor if "/br-" in name)):
        is_held = number % EVERY == 0 and "brownv" not in name
        (folder / ("held" if is_held else "train") / Path(name).name).write_bytes(semcor[name])
        for lemma, keys in TAGGED.findall(semcor[name].decode() if is_held else ""):
            held.update(f"{lemma}%{key}" for key in keys.split(";"))
    for name, content in members(DATA / "english" / "wordnet-3.0.tar.gz").items():
        if name.endswith("index.sense"):
            content = without(content.decode(), held).encode()
        (folder / "wordnet" / Path(name).name).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
