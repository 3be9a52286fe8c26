"""The examples in docs/sparv.md, run by Sparv itself on a tokenised corpus."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import entydig
import pytest
import yaml
from support import LEXICON, blocks, cli

CORPUS = [
    "Hon/PN sparade/VB filen/NN på/PP datorn/NN ./MAD",
    "Vi/PN åt/VB upp/PL fil/NN med/PP mjölk/NN &/KN ost/NN </MID",
    "Datormusen/NN och/KN gitarren/NN",
]
SENTENCES = [[tuple(word.rsplit("/", 1)) for word in line.split()] for line in CORPUS]
BASE = {
    "metadata": {"id": "test", "language": "swe"},
    "import": {"text_annotation": "text"},
    "xml_import": {"elements": ["text", "sentence", "w", "w:pos"]},
    "classes": {"sentence": "sentence", "token": "w", "token:pos": "w:pos", "token:msd": "w:pos"},
    "sparv": {"compression": "none"},
}
USAGE, STANDALONE, PRELOAD = map(yaml.safe_load, blocks("sparv.md", "yaml"))
RUN, RUN_PRELOADED = blocks("sparv.md", "sh")


def saldo_model():
    """The tiny lexicon and one more word, as Sparv's module saldo stores them."""
    model = {}
    for sense, _, lemgram, *forms in [*LEXICON, ["gitarr..1", "", "gitarr..nn.1", "gitarren"]]:
        lemma, tag = lemgram.split("..")[0], lemgram.split("..")[1][:2].upper()
        annotation = f"gf^3{lemma.replace('_', ' ')}^2lem^3{lemgram}^2saldo^3{sense}"
        for first, *rest in (form.split("_") for form in [lemma, *forms]):
            model.setdefault(first, []).append(
                "^1".join([annotation, tag, *(rest or [""]), "0", "0"])
            )
    return model


@pytest.fixture
def sparv(full, sandbox):
    """Runs commands in a corpus with some configuration, and returns the exported tokens."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SPARV_DATADIR": str(sandbox / "data"),
        "XDG_CONFIG_HOME": str(sandbox / "config"),
        "XDG_CACHE_HOME": str(sandbox / "cache"),
    }
    subprocess.run(["sparv", "setup", "--dir", "data"], env=environment, check=True, input="")
    classes = {"fil..4": {"bring": {"dokument"}}, "fil..3": {"bring": {"föda"}}}
    for name, model in [("saldo/saldo", saldo_model()), ("lexical_classes/blingbring", classes)]:
        path = Path(f"data/models/{name}.pickle")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(model))
    words = [" ".join(f'<w pos="{p}">{escape(w)}</w>' for w, p in s) for s in SENTENCES]
    Path("source").mkdir()
    sentences = "".join(f"<sentence>{sentence}</sentence>\n" for sentence in words)
    Path("source/a.xml").write_text(f"<text>\n{sentences}</text>\n", "utf-8")

    def run(commands, *parts):
        config = {}
        for part in [BASE, *parts]:
            for key, value in part.items():
                config[key] = {**config.get(key, {}), **value} if isinstance(value, dict) else value
        Path("config.yaml").write_text(yaml.safe_dump(config))
        with open("output", "w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            shell = subprocess.Popen(
                ["sh", "-ec", commands], env=environment, start_new_session=True, **streams
            )
        try:
            status = shell.wait(240)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        assert status == 0, Path("output").read_text()
        export = shutil.copy("export/xml_export.pretty/a_export.xml", "export.xml")
        return list(ElementTree.parse(export).iter("w"))

    return run


def scores(token):
    members = [member.rsplit(":", 1) for member in token.get("sense").split("|") if member]
    return [(name, float(p)) for name, p in members]


def test_it_stands_in_for_wsd_and_feeds_lexical_classes(sparv):
    more = ["<token>:saldo.baseform", "<token>:entydig_wsd.best"]
    tokens = sparv(RUN, USAGE, {"export": {"annotations": USAGE["export"]["annotations"] + more}})
    by_word = {token.text: token for token in tokens}
    assert [by_word[w].get("best") for w in ["filen", "fil", "&"]] == ["|fil..4|", "|fil..3|", "|"]
    assert [by_word[w].get("blingbring") for w in ["filen", "fil"]] == ["|dokument|", "|föda|"]
    assert by_word["åt"].get("sense") == "|äta..1:1.000|äta_upp..1:-1.000|"
    assert scores(by_word["upp"]) == [("äta_upp..1:2", -1)]
    assert by_word["upp"].get("best") == "|äta_upp..1|"
    assert by_word["gitarren"].get("best") == "|gitarr..1|"

    # The command line and Python agree, given the same analysis.
    again = ElementTree.fromstring(cli("tag", "export.xml")).iter("w")
    assert list(map(scores, again)) == list(map(scores, tokens))
    analysed = [
        (t.text, t.get("baseform").strip("|"), t.get("pos"), sorted(name for name, _ in scores(t)))
        for t in tokens[: len(SENTENCES[0])]
    ]
    expected = entydig.Tagger().tag_tokens(analysed)[2].senses
    assert scores(tokens[2]) == [(id, pytest.approx(p, abs=6e-4)) for id, p in expected]


def test_it_analyses_for_itself_in_the_preloader(sparv):
    os.remove("data/models/saldo/saldo.pickle")
    export = {"export": {"annotations": ["<token>:entydig_wsd.sense"]}}
    tokens = sparv(RUN_PRELOADED, STANDALONE, PRELOAD, export)
    assert "Running entydig_wsd:annotate" in Path("output").read_text()
    tagged = entydig.Tagger().tag_many([[word for word, _ in s] for s in SENTENCES])
    expected = [token for sentence in tagged for token in sentence]
    assert expected[-3].compound
    for token, own in zip(tokens, expected, strict=True):
        found = [(name.split(":")[0], p) for name, p in scores(token)]
        assert found == [(id, pytest.approx(p, abs=6e-4)) for id, p in own.senses]
