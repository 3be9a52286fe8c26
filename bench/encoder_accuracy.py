"""The method `encoder` on wsd/check. The first run downloads the default encoder."""

from accuracy import summary
from common import Floors


def main() -> None:
    floors = Floors()
    for model, floor in [("full", 88), ("embedded", 85.5)]:
        found = summary("--model", model, "--method", "encoder")
        floors.add(f"encoder, {model}", 100 * found["accuracy"]["value"], floor)
    floors.finish()


if __name__ == "__main__":
    main()
