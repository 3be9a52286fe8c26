"""The methods pp and rw on wsd/check, and `entydig saldowsd` beside the Java tool's output.

ENTYDIG_VECTORS names spaCy's Swedish package. Training happens in a data folder of its own.
"""

import os
import re
import sys
import tempfile

from accuracy import summary
from common import DATA, ENTYDIG, Floors, measure, output, table

SAMPLES = DATA / "samples/saldowsd"
FILES = [f"-svFile={SAMPLES / 'senses.bin'}", f"-cvFile={SAMPLES / 'contexts.bin'}"]
VECTOR_WSD = ["-appName=se.gu.spraakbanken.wsd.VectorWSD", *FILES]
JAVA_RUNS = {
    "firstsense": ["-appName=se.gu.spraakbanken.wsd.FirstSenseWSD"],
    "w10-decay-prior1": [*VECTOR_WSD, "-s1Prior=1", "-decay=true", "-contextWidth=10"],
    "w2-flat-prior0": [*VECTOR_WSD, "-s1Prior=0", "-decay=false", "-contextWidth=2"],
}


def difference_from_java() -> float:
    """The largest in any probability. All other fields must be the same."""
    largest = 0.0
    for name, flags in JAVA_RUNS.items():
        rows = (SAMPLES / "input.tsv").read_text("utf-8")
        ours = output([ENTYDIG, "saldowsd", "-format=tab", *flags], rows)
        theirs = (SAMPLES / f"expected.java.{name}.tsv").read_text("utf-8")
        for a, b in zip(re.split(r"([\t\n|])", ours), re.split(r"([\t\n|])", theirs), strict=True):
            if a != b:
                largest = max(largest, abs(float(a) - float(b)))
    return largest


def main() -> None:
    vectors = os.environ.get("ENTYDIG_VECTORS") or sys.exit("set ENTYDIG_VECTORS")
    floors, difference = Floors(), difference_from_java()
    print(f"The largest difference from the Java tool is {difference:.1e}.\n")
    floors.add("saldowsd is within 1e-5 of Java", difference < 1e-5, 1)
    with tempfile.TemporaryDirectory() as home:
        os.environ["ENTYDIG_HOME"] = home
        output([ENTYDIG, "setup", "--from", DATA / "saldo", "--no-vectors"])
        rows = []
        for method, flags, floor in [("pp", ["--vectors", vectors], 69), ("rw", [], 61)]:
            cost = measure([ENTYDIG, "train", method, *flags], runs=1)
            accuracy = 100 * summary("--method", method)["accuracy"]["value"]
            rows.append((method, f"{accuracy:.1f}", f"{cost.seconds:.1f}", f"{cost.peak_mib:.0f}"))
            floors.add(method, accuracy, floor)
        table(["Method", "Accuracy", "Seconds to train", "MiB"], rows)
    floors.finish()


if __name__ == "__main__":
    main()
