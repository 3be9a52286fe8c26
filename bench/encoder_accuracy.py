"""The method `encoder` on wsd/check. The first run downloads the encoder.

With --base, xlm-roberta-base stands in for the default, at half the download.
"""

import sys

from accuracy import summary
from common import Floors

BASE = "FacebookAI/xlm-roberta-base"


def main() -> None:
    floors, runs = Floors(), [("full", 88.0), ("embedded", 85.5)]
    options: list[str] = []
    if "--base" in sys.argv:
        options, runs = ["--encoder", BASE], [("full", 86.0)]
    for model, floor in runs:
        found = summary("--model", model, "--method", "encoder", *options)
        floors.add(f"encoder, {model}", 100 * found["accuracy"]["value"], floor)
    floors.finish()


if __name__ == "__main__":
    main()
