"""Tagging raw text: throughput beside PyPI's saldowsd, start-up and setup.

With --memory, also the peak memory on ten copies of the text.
"""

import gzip
import os
import shutil
import sys
import tempfile
from pathlib import Path

from common import DATA, ENTYDIG, Command, measure, peer, table
from saldowsd_speed import sparv_flags, sparv_rows

SENTENCE = "Hon åt fil med müsli och sparade filen på datorn."


def peer_rate(folder: Path) -> float | None:
    """saldowsd's tokens a second, on tokens that are already analysed, at 200 dimensions."""
    if not (port := peer("saldowsd")):
        return None
    rows = sparv_rows()
    (folder / "rows").write_text("".join(rows), "utf-8")
    command = [port, *sparv_flags(folder, rows, 200)]
    return len(rows) / measure(command, folder / "rows", folder / "scores", runs=2).seconds


def throughput(folder: Path, text: Path) -> None:
    tagged, tokens = folder / "tagged.conllu", 0
    rates: list[tuple[str, float, str]] = []
    for model, method in [
        ("full", "auto"),
        ("embedded", "auto"),
        ("full", "ppr"),
        ("full", "first"),
    ]:
        command: Command = [ENTYDIG, "tag", "--model", model, "--method", method, text]
        cost = measure(command, stdout=tagged, runs=1 if rates else 2)
        with open(tagged, "rb") as file:
            tokens = tokens or sum(line[:1].isdigit() for line in file)
        rates.append((f"{model}, `{method}`", tokens / cost.seconds, f"{cost.peak_mib:.0f}"))
    copying = measure(["cat", tagged], stdout=folder / "copy")
    rates.append(("`cat` of the output", tokens / copying.seconds, ""))
    if theirs := peer_rate(folder):
        rates.append(("saldowsd, on analysed tokens", theirs, ""))
    rows = [(n, f"{r:,.0f}", f"{r / theirs:.1f}" if theirs else "", mib) for n, r, mib in rates]
    table(["Raw text to CoNLL-U", "Tokens a second", "Times saldowsd", "Peak MiB"], rows)


def memory(folder: Path, text: Path) -> None:
    rows = []
    for name, content in [
        ("lines", text.read_bytes()),
        ("one line", text.read_bytes().replace(b"\n", b" ")),
    ]:
        with open(folder / "ten.txt", "wb") as file:
            file.writelines([content] * 10)
        rows.append(
            (
                f"Ten copies, {name}",
                f"{measure([ENTYDIG, 'tag', folder / 'ten.txt'], runs=1).peak_mib:.0f}",
            )
        )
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
        if "--memory" in sys.argv:
            memory(folder, text)


if __name__ == "__main__":
    main()
