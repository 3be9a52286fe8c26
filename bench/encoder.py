"""The method `encoder` beside PyTorch: hidden states, and speed on running text.

    python bench/encoder.py [ENCODER [WORDS]]

Needs torch and transformers, and `cargo build --release --example vectors`.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from common import DATA, ENTYDIG, measure, table
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

BATCH = 16


def paragraphs(words: int) -> list[str]:
    found: list[str] = []
    with gzip.open(DATA / "text/riksdag.txt.gz", "rt", encoding="utf-8") as lines:
        while words > 0:
            found.append(next(lines).strip())
            words -= len(found[-1].split())
    return found


def torch_seconds(model: Any, tokenizer: Any, sentences: list[str]) -> float:
    """Every sentence through the loaded model, in batches of like length."""
    start, ordered = time.perf_counter(), sorted(sentences, key=len)
    for at in range(0, len(ordered), BATCH):
        batch = ordered[at : at + BATCH]
        model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    return time.perf_counter() - start


def cosines(name: str, model: Any, tokenizer: Any, sentences: list[str]) -> list[str]:
    """Of every word's vector: least and mean, and again with the mean vector taken away."""
    last = min(model.config.num_hidden_layers * 3 // 4 + 2, model.config.num_hidden_layers)
    first, rows, expected = max(last - 2, 1), [], []
    for text in sentences:
        inputs = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        starts, ends = inputs.pop("offset_mapping")[0].T
        layers = model(**inputs, output_hidden_states=True).hidden_states[first : last + 1]
        states = torch.cat(layers).mean(0)
        for word in re.finditer(r"(?<!\S)\w+(?=[\s.,])", text):
            rows.append(json.dumps([text, *(len(text[:at].encode()) for at in word.span())]))
            expected.append(states[(starts < word.end()) & (ends > word.start())].mean(0))
    folder = Path(name if Path(name).is_dir() else hf_hub_download(name, "config.json")[:-11])
    command = [str(ENTYDIG.parent / "examples/vectors"), str(folder), str(first), str(last)]
    raw = subprocess.check_output(command, input="\n".join(rows).encode())
    theirs = torch.stack(expected)
    ours = torch.frombuffer(bytearray(raw), dtype=torch.float32).reshape(theirs.shape)
    found = [torch.cosine_similarity(ours - c, theirs - c) for c in (0, theirs.mean(0))]
    return [str(len(rows)), *(f"{value:.4f}" for c in found for value in (c.min(), c.mean()))]


def main(name: str = "FacebookAI/xlm-roberta-base", words: str = "3000") -> None:
    torch.set_grad_enabled(False)
    text, threads = paragraphs(int(words)), len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    sentences = [part for line in text for part in re.split(r"(?<=[.!?]) (?=[A-ZÅÄÖ])", line)]
    count = sum(len(line.split()) for line in text)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "text.txt")
        source.write_text("\n\n".join(text), encoding="utf-8")
        tag = [str(ENTYDIG), "tag", "--method", "encoder", "--encoder", name]
        first = measure([*tag, source], runs=1)
        again = measure([*tag, source], runs=1)
        start = measure([*tag, "--text", ""], runs=1)
    loading = time.perf_counter()
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    loading = time.perf_counter() - loading
    torch_seconds(model, tokenizer, sentences[:4])
    theirs, ours = torch_seconds(model, tokenizer, sentences), again.seconds - start.seconds
    print(f"{name}, {count} words, {threads} threads; the first run took {first.seconds:.1f} s\n")
    rows = [
        ["PyTorch", f"{loading:.1f}", f"{count / theirs:.0f}", "1.0", ""],
        [
            "entydig",
            f"{start.seconds:.1f}",
            f"{count / ours:.0f}",
            f"{theirs / ours:.1f}",
            f"{again.peak_mib:.0f}",
        ],
    ]
    table(["", "Loading, s", "Words a second", "Ratio", "Peak MiB"], rows)
    short = [sentence for sentence in sentences if len(sentence) < 300][:20]
    header = ["Words", "Least cosine", "Mean", "Least, centred", "Mean, centred"]
    table(header, [cosines(name, model, tokenizer, short)])


if __name__ == "__main__":
    main(*sys.argv[1:])
