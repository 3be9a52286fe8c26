"""`entydig saldowsd` beside PyPI's `saldowsd`: whole processes, on input as Sparv sends it.

The rows are the parliamentary text with its real candidate senses, so this needs the full model.
The vectors are random, for all of SALDO's senses and for 300,000 lemmas.
"""

import gzip
import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, ENTYDIG, Command, measure, output, peer, table

TOKENS, LEMMAS, WIDTH = 2_000_000, 300_000, 10


def sparv_rows() -> list[str]:
    with gzip.open(DATA / "text/riksdag.txt.gz", "rt", encoding="utf-8") as file:
        text = file.read(TOKENS * 6)
    command: Command = [ENTYDIG, "tag", "--model", "full", "--method", "first", "--to", "jsonl"]
    rows = []
    for line in output(command, text).split("\n")[:-1]:
        for number, token in enumerate(json.loads(line)["tokens"], 1):
            # A word may be divided at a line end.
            form, lemgram = "".join(token["form"].split()), token.get("lemgram")
            short = lemgram.rpartition(".")[0] if lemgram else f"{form}..{token['pos']}"
            senses = "|".join(sense["id"] for sense in token["senses"]) or "_"
            rows.append(f"{number}\t{form}\t_\t{lemgram or '_'}\t{short}\t{senses}\n")
        rows.append("_\t_\t_\t_\t$SENT$\t_\n")
    return rows[:TOKENS]


def write_vectors(path: Path, keys: list[str], dimensions: int) -> None:
    values = np.random.default_rng(len(keys)).random((len(keys), dimensions), np.float32) - 0.5
    with path.open("wb") as file:
        file.write(f"{len(keys)} {dimensions}\n".encode())
        for key, vector in zip(keys, values, strict=True):
            file.write(b"%b %b\n" % (key.encode(), vector.tobytes()))


def sparv_flags(folder: Path, rows: list[str], dimensions: int) -> Command:
    """Writes vectors for the rows, and returns the flags with which Sparv would use them."""
    with gzip.open(DATA / "saldo/saldo.txt.gz", "rt", encoding="utf-8") as file:
        senses = list(dict.fromkeys(line.split("\t")[0] for line in file))
    seen = (row.split("\t")[4] for row in rows)
    lemmas = list(dict.fromkeys(key for key in seen if " " not in key and key != "$SENT$"))
    lemmas += (f"ord{number}..nn" for number in range(LEMMAS - len(lemmas)))
    write_vectors(folder / "s.bin", senses, dimensions)
    write_vectors(folder / "c.bin", lemmas, dimensions)
    return [
        *("--format", "tab", "vector-wsd", "--s1-prior", 1, "--decay"),
        *("--sv-file", folder / "s.bin", "--cv-file", folder / "c.bin"),
        *("--context-width", WIDTH),
    ]


def largest_difference(ours: Path, theirs: Path) -> float:
    """Past the first rows, to which the port gives no context."""
    with ours.open("rb") as a, theirs.open("rb") as b:
        rows = itertools.islice(zip(a, b, strict=True), WIDTH, None)
        cells = ((x.split(b"\t")[-1], y.split(b"\t")[-1]) for x, y in rows if x != y)
        pairs = (pair for x, y in cells for pair in zip(x.split(b"|"), y.split(b"|"), strict=True))
        return max((abs(float(x) - float(y)) for x, y in pairs), default=0)


def main() -> None:
    rows = sparv_rows()
    programs: dict[str, Command] = {"entydig saldowsd": [ENTYDIG, "saldowsd"]}
    programs["entydig saldowsd --threads 1"] = [ENTYDIG, "saldowsd", "--threads", 1]
    if port := peer("saldowsd"):
        programs["saldowsd"] = [port]
    results = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size, count in (("none", 0), ("all", len(rows))):
            (folder / size).write_text("".join(rows[:count]), "utf-8")
        for dimensions in (200, 512):
            flags = sparv_flags(folder, rows, dimensions)
            fastest = 0.0
            for label, program in programs.items():
                command, runs = [*program, *flags], 1 if label == "saldowsd" else 3
                start = measure(command, folder / "none", runs=runs)
                whole = measure(command, folder / "all", folder / label, runs)
                fastest = fastest or whole.seconds
                difference = largest_difference(folder / "entydig saldowsd", folder / label)
                results.append(
                    (
                        dimensions,
                        f"`{label}`",
                        f"{len(rows) / whole.seconds:,.0f}",
                        f"{whole.seconds / fastest:.1f}",
                        f"{start.seconds * 1000:.0f} ms",
                        f"{start.peak_mib:.0f}, {whole.peak_mib:.0f}",
                        f"{difference:.0e}",
                    )
                )
    header = ["Dimensions", "Program", "Rows a second", "Time", "Start-up"]
    table([*header, "MiB with no rows, and with all", "Largest difference"], results)


if __name__ == "__main__":
    main()
