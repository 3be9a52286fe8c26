"""What the benchmarks share: where things are, and how a process is measured."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("ENTYDIG_DATA", ROOT.parent / "shared" / "data"))
ENTYDIG = Path(os.environ.get("ENTYDIG", ROOT / "target" / "release" / "entydig"))

Command = Sequence[str | Path | int]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def output(command: Command, stdin: str | None = None) -> str:
    """Runs a command, and returns what it prints."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout


def measure(
    command: Command, stdin: Path | None = None, stdout: Path | None = None, runs: int = 3
) -> Cost:
    """The least wall time and peak memory of a whole process, over some runs."""
    # A child of this process would inherit its peak memory, so GNU time starts the command.
    timer = shutil.which("gtime") or shutil.which("time") or sys.exit("install GNU time")
    costs = []
    for _ in range(runs):
        with (
            open(stdin or os.devnull, "rb") as source,
            open(stdout or os.devnull, "wb") as sink,
            tempfile.NamedTemporaryFile("r") as peak,
        ):
            words = [timer, "-f", "%M", "-o", peak.name, *map(str, command)]
            start = time.perf_counter()
            subprocess.run(words, stdin=source, stdout=sink, check=True)
            costs.append(Cost(time.perf_counter() - start, int(peak.read()) / 1024))
    return Cost(min(c.seconds for c in costs), min(c.peak_mib for c in costs))


def borrow_full_model(home: Path) -> Path:
    """Lets later commands use the full model, but store what they train in `home`."""
    data = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    usual = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / data) / "entydig"
    model = Path(os.environ.get("ENTYDIG_HOME") or usual) / "full.model"
    if not model.exists():
        sys.exit(f"there is no {model}; run `entydig setup`")
    os.environ.update(ENTYDIG_MODEL=str(model), ENTYDIG_HOME=str(home))
    return model


def peer(name: str) -> str | None:
    """A peer's program: from the variable with its name in capitals, or from the search path."""
    found = os.environ.get(name.upper()) or shutil.which(name)
    if not found:
        print(f"{name} is not installed; its rows are left out.", file=sys.stderr)
    return found


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


class Floors:
    """Figures that must not fall below a floor. `finish` prints them, and fails if one did."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, float, float]] = []

    def add(self, name: str, value: float, floor: float) -> None:
        self.rows.append((name, value, floor))

    def finish(self) -> None:
        cells = [(n, f"{v:.1f}", f, "ok" if v >= f else "BELOW") for n, v, f in self.rows]
        table(["Figure", "Measured", "Floor", ""], cells)
        if any(not value >= floor for _, value, floor in self.rows):
            sys.exit(1)
