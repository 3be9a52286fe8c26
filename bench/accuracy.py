"""Sense accuracy on wsd/check, and agreement with UKB's recorded scores."""

import json
from typing import Any

from common import DATA, ENTYDIG, Floors, output
from ukb import FLAGS, best_senses


def summary(*options: str) -> Any:
    return json.loads(output([ENTYDIG, "eval", DATA / "wsd/check.jsonl", "--json", *options]))[0]


def ukb_agreement() -> float:
    files = [
        "-K",
        DATA / "ukb/graph.txt.gz",
        "-D",
        DATA / "ukb/dict.txt",
        DATA / "ukb/contexts.txt",
    ]
    ours = best_senses(output([ENTYDIG, "ukb", *FLAGS, *map(str, files)]))
    theirs = best_senses((DATA / "ukb/expected.txt").read_text(encoding="utf-8"))
    return 100 * sum(ours.get(key) == sense for key, sense in theirs.items()) / len(theirs)


def main() -> None:
    floors = Floors()
    floors.add("ukb picks UKB's sense", ukb_agreement(), 99)
    for name, options, floor in [
        ("ppr", ["--model", "full", "--method", "ppr"], 62.6),
        ("embedded", ["--model", "embedded", "--method", "auto"], 77),
        ("full", ["--model", "full", "--method", "auto"], 83),
        ("full, raw text", ["--model", "full", "--method", "auto", "--raw"], 78),
    ]:
        found = summary(*options)
        floors.add(name, 100 * found["accuracy"]["value"], floor)
        if name == "full":
            floors.add("full, the surer half", 100 * found["confident_half"]["value"], 95)
            floors.add(
                "full, 100 less calibration error", 100 - 100 * found["calibration_error"], 96
            )
    floors.finish()


if __name__ == "__main__":
    main()
