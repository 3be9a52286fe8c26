"""Million tokens a second of `tag` on the same analysed text in each format.

With --large, instead the memory that an XML and a VRT file of 2 GB take. They need that much disk.
"""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr, unescape

from common import DATA, ENTYDIG, measure, output, table

LINES = 12_000
COLUMNS = ["word", "upos", "msd", "baseform", "lex", "ref", "dephead_ref", "deprel", "sense"]
MSD = "NN.UTR.SIN.IND.NOM"
Sentence = list[list[str]]


def sentences() -> list[Sentence]:
    """Parliamentary text with a value for each of COLUMNS. The syntax is a filler of usual size."""
    with gzip.open(DATA / "text/riksdag.txt.gz", "rt", encoding="utf-8") as file:
        text = "\n".join(line for _, line in zip(range(LINES), file, strict=False))
    found: list[Sentence] = []
    for line in output([ENTYDIG, "tag", "--to", "vrt"], text).split("\n"):
        if line.startswith("<sentence"):
            found.append([])
        elif "\t" in line:
            word, tag, lemma, lemgram, senses = unescape(line).split("\t")
            number = str(len(found[-1]) + 1)
            found[-1].append([word, tag, MSD, lemma, lemgram, number, "1", "SS", senses])
    return found


def conllu(text: list[Sentence], _: int) -> Iterator[str]:
    for sentence in text:
        for word, tag, msd, lemma, _lemgram, number, head, relation, _senses in sentence:
            row = [number, word, lemma.strip("|") or "_", tag, msd, "_", head, relation, "_", "_"]
            yield "\t".join(row) + "\n"
        yield "\n"


def xml(text: list[Sentence], columns: int) -> Iterator[str]:
    yield "<text>\n"
    for sentence in text:
        yield "<sentence>\n"
        for row in sentence:
            pairs = zip(COLUMNS[1:columns], row[1:columns], strict=True)
            attributes = "".join(f" {name}={quoteattr(value)}" for name, value in pairs)
            yield f"  <token{attributes}>{escape(row[0])}</token>\n"
        yield "</sentence>\n"
    yield "</text>\n"


def vrt(text: list[Sentence], columns: int) -> Iterator[str]:
    yield f"<!-- #vrt positional-attributes: {' '.join(COLUMNS[:columns])} -->\n"
    for sentence in text:
        yield "<sentence>\n"
        yield from (escape("\t".join(row[:columns])) + "\n" for row in sentence)
        yield "</sentence>\n"


def large(text: list[Sentence], folder: Path) -> None:
    rows = []
    for name, write, head, tail in [
        ("xml", xml, b"<corpus>", b"</corpus>"),
        ("vrt", vrt, b"", b""),
    ]:
        path, body = folder / f"corpus.{name}", "".join(write(text, 9)).encode()
        for copies in [1, 2 * 10**9 // len(body) + 1]:
            with path.open("wb") as file:
                file.writelines([head, *[body] * copies, tail])
            cost = measure([ENTYDIG, "tag", path, "--model", "embedded"], runs=1)
            rows.append([name, path.stat().st_size // 10**6, f"{cost.peak_mib:.0f}"])
        path.unlink()
    table(["Format", "MB", "Peak MiB"], rows)


def speed(text: list[Sentence], folder: Path) -> None:
    def rate(*command: str | Path) -> float:
        return sum(map(len, text)) / measure([ENTYDIG, *command]).seconds / 1e6

    rows: list[list[object]] = []
    bases: dict[str, float] = {}
    for name, extension, write, columns in [
        ("CoNLL-U", "conllu", conllu, 0),
        ("VRT with lemmas", "vrt", vrt, 8),
        ("VRT with lemmas and candidates", "vrt", vrt, 9),
        ("XML with lemmas", "xml", xml, 8),
        ("XML with lemmas and candidates", "xml", xml, 9),
    ]:
        path = folder / f"corpus.{extension}"
        path.write_text("".join(write(text, columns)), encoding="utf-8")
        rows.append([name, path.stat().st_size // 10**6])
        for model in ["full", "embedded"]:
            found = rate("tag", path, "--model", model)
            rows[-1].append(f"{found:.2f} ({found / bases.setdefault(model, found):.0%})")
    table(["Input", "MB", "Full model", "Embedded model"], rows)
    others = [
        (f"`tag -o` with `.{kind}`", rate("tag", path, "-o", folder / f"out.xml.{kind}"))
        for kind in ["zst", "gz"]
    ]
    others.append(("`frequencies`", rate("frequencies", "mål", path)))
    table(["On the last input", "Million tokens a second"], [[n, f"{r:.2f}"] for n, r in others])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (large if "--large" in sys.argv else speed)(sentences(), Path(folder))


if __name__ == "__main__":
    main()
