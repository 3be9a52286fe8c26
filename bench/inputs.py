"""Inputs for the wide benchmark, made from data that the code's speed was not tuned on."""

import gzip
import json
import re
import tarfile
from collections.abc import Callable, Iterable
from pathlib import Path

from common import DATA, ENTYDIG, output

# The usual size is this many copies of the treebanks' sentences.
COPIES = 3


def sentences() -> list[str]:
    """PUD, Talbanken and Eukalyptus: news, encyclopaedia, blogs, novels and debates."""
    found = []
    for path in sorted((DATA / "treebanks").iterdir()):
        for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
            rows = (line.split("\t") for line in block.splitlines() if line[:1].isdigit())
            found.append(" ".join(row[1] for row in rows if row[0].isdigit()))
    return found * COPIES


def semcor() -> list[str]:
    """The sentences of SemCor's first part, as raw text."""
    with tarfile.open(DATA / "english" / "semcor-3.0.tar.gz") as tar:
        files = [tar.extractfile(member) for member in tar if "brown1/tagfiles/br-a" in member.name]
        text = "".join(file.read().decode() for file in files if file)
    words = (re.findall(r">([^<\n]+)</", part) for part in text.split("</s>"))
    return [" ".join(own).replace("_", " ") for own in words if own]


class Inputs:
    """Files in a folder, each made when it is first wanted. `times` scales them."""

    def __init__(self, folder: Path, times: int) -> None:
        self.folder, self.times, self.sentences = folder, times, sentences()
        self.words = times * sum(len(sentence.split()) for sentence in self.sentences)
        folder.mkdir(exist_ok=True)

    def made(self, name: str, lines: Callable[[], Iterable[str]]) -> Path:
        path = self.folder / name
        if not path.exists():
            path.write_text("".join(f"{line}\n" for line in lines()) * self.times, "utf-8")
        return path

    def text(self) -> Path:
        return self.made("text.txt", lambda: self.sentences)

    def regrouped(self, length: int) -> Path:
        """The same words, without punctuation, in sentences of one length."""
        words = re.findall(r"\w+", " ".join(self.sentences))
        parts = (" ".join(words[at : at + length]) for at in range(0, len(words), length))
        return self.made(f"{length}.txt", lambda: (f"{part.capitalize()}.\n" for part in parts))

    def records(self) -> Path:
        return self.made("text.jsonl", lambda: (json.dumps({"text": s}) for s in self.sentences))

    def tagged(self) -> Path:
        if not (path := self.folder / "tagged.conllu").exists():
            output([ENTYDIG, "tag", self.text(), "-o", path])
        return path

    def files(self) -> Path:
        """A thousand files of three sentences each."""
        if not (folder := self.folder / "files").exists():
            folder.mkdir()
            for at in range(1000 * self.times):
                (folder / f"{at}.txt").write_text(" ".join(self.sentences[3 * at :][:3]), "utf-8")
        return folder

    def english(self) -> Path:
        return self.made("english.txt", semcor)

    def labelled(self) -> Path:
        lines = (DATA / "wsd" / "dev.jsonl").read_text("utf-8").splitlines()
        return self.made("labelled.jsonl", lambda: lines * 10)

    def thesaurus(self) -> Path:
        """The stand-in, with each copy's classes named apart."""
        header, *rows = (DATA / "thesaurus" / "stand-in.tsv").read_text("utf-8").splitlines()
        copies = (f"{copy}{row}\n" for copy in range(self.times) for row in rows)
        (path := self.folder / "thesaurus.tsv").write_text(f"{header}\n{''.join(copies)}", "utf-8")
        return path

    def linked(self) -> Path:
        if not (path := self.folder / "linked.tsv").exists():
            output([ENTYDIG, "link", self.thesaurus(), "-o", path])
        return path
