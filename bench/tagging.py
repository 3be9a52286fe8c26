"""Tagging raw text: throughput beside PyPI's saldowsd, memory, start-up and setup."""

import gzip
import os
import shutil
import tempfile
from pathlib import Path

from common import DATA, ENTYDIG, measure, table

SENTENCE = "Hon åt fil med müsli och sparade filen på datorn."


def throughput(folder: Path, text: Path) -> None:
    tagged = folder / "tagged.conllu"
    rows, tokens = [], 0
    for model, method in [("full", "auto"), ("embedded", "auto"), ("full", "ppr"), ("full", "first")]:
        command = [ENTYDIG, "tag", "--model", model, "--method", method, text]
        cost = measure([str(word) for word in command], stdout=tagged, runs=1 if rows else 2)
        with open(tagged, "rb") as file:
            tokens = sum(line[:1].isdigit() for line in file)
        rows.append((f"{model}, {method}", f"{tokens / cost.seconds:,.0f}", f"{cost.peak_mib:.0f}"))
    copying = measure(["cat", text, tagged], stdout=folder / "copy")
    rows.append(("`cat` of input and output", f"{tokens / copying.seconds:,.0f}", ""))
    table(["Raw text to CoNLL-U", "Tokens a second", "Peak MiB"], rows)


def memory(folder: Path, text: Path) -> None:
    rows = []
    for name, content in [("lines", text.read_bytes()), ("one line", text.read_bytes().replace(b"\n", b" "))]:
        with open(folder / "ten.txt", "wb") as file:
            file.writelines([content] * 10)
        rows.append((f"Ten copies, {name}", f"{measure([ENTYDIG, 'tag', folder / 'ten.txt'], runs=1).peak_mib:.0f}"))
    table(["Input", "Peak MiB"], rows)


def start_up(folder: Path) -> None:
    rows = []
    for model in ("embedded", "full"):
        cost = measure([ENTYDIG, "tag", "--model", model, "--text", SENTENCE], runs=20)
        rows.append((f"One sentence, {model}", f"{1000 * cost.seconds:.1f} ms"))
    if vectors := os.environ.get("ENTYDIG_VECTORS"):
        setup = ["setup", "--from", str(DATA / "saldo"), "--vectors", vectors]
        cost = measure(["env", f"ENTYDIG_HOME={folder}", ENTYDIG, *setup], runs=1)
        rows.append(("Setup from local files", f"{cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB"))
    rows.append(("The binary", f"{ENTYDIG.stat().st_size / 1e6:.1f} MB"))
    table(["", "Measured"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), Path(name) / "riksdag.txt"
        with gzip.open(DATA / "text/riksdag.txt.gz") as packed, open(text, "wb") as plain:
            shutil.copyfileobj(packed, plain)
        throughput(folder, text)
        start_up(folder)
        memory(folder, text)


if __name__ == "__main__":
    main()
