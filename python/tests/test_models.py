"""The lexicon, vectors, training and evaluation."""

import json
from pathlib import Path

import entydig
import numpy
import pandas
import pytest
from entydig import Model, Tagger
from support import GOLD, LEXICON, cli, gold


def write_gold(path="gold.jsonl"):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in GOLD))
    return path


@pytest.mark.parametrize("word", ["fil", "Musen", "fil..4"])
def test_lookup_gives_what_the_command_gives(tagger, word):
    expected = json.loads(cli("lookup", word, "--json"))
    assert [entry._asdict() for entry in tagger.model.lookup(word)] == expected


def test_the_lexicon(full):
    assert sorted(full.senses()) == sorted(row[0] for row in LEXICON)
    assert full.lookup("ost")[0].path == ["mjölk..1", "mat..1"]
    assert full.lookup("xyzzy") == []


def test_the_default_model(full, monkeypatch):
    assert Model().name == "full"
    monkeypatch.setenv("ENTYDIG_MODEL", "embedded")
    assert (Model().name, Model("full").name) == ("embedded", "full")


def test_word_vectors_point_as_in_their_file(full):
    lines = Path("saldo/vectors.txt").read_text("utf-8").splitlines()[1:]
    given = {word: numpy.array(values, float) for word, *values in map(str.split, lines)}
    found = full.word_vectors(["Mjölk", "xyzzy"])
    assert found.dtype == numpy.float32 and found.shape == (2, 16)
    assert found[0] == pytest.approx(given["mjölk"] / numpy.linalg.norm(given["mjölk"]), abs=0.01)
    assert not found[1].any() and full.word_vectors([]).shape == (0, 16)
    with pytest.raises(entydig.Error, match="entydig setup"):
        Model("embedded").word_vectors(["ost"])


@pytest.mark.parametrize("raw", [False, True])
def test_evaluation_gives_what_the_command_gives(tagger, raw):
    expected = json.loads(cli("eval", write_gold(), "--json", *["--raw"] * raw))
    scores = entydig.evaluate("gold.jsonl", raw=raw)
    assert [score.method for score in scores] == ["first", "auto"]
    for score, row in zip(scores, expected, strict=True):
        assert score.accuracy._asdict() == row["accuracy"]
        assert score.sense_average._asdict() == row["sense_average"]
        assert score.by_pos["nn"]._asdict() == row["by_pos"]["nn"]
        assert score.f1 == row["f1"]
        assert score.calibration_error == row["calibration_error"]
    assert "%" in scores._repr_html_()


def test_the_paper_s_corpora_are_read_with_the_model(full):
    words = ["filen", "osten"]
    examples = [f'<karp:example><karp:e name="LU">{word}</karp:e></karp:example>' for word in words]
    units = '<feat att="LU" val="ost..1"/><feat att="LU" val="fil..3"/>'
    frame = f'<Sense id="swefn--Food">{"".join(examples)}{units}</Sense>'
    Path("swefn.xml").write_text(
        '<LexicalResource xmlns:karp="urn:karp"><Lexicon>'
        f"<LexicalEntry>{frame}</LexicalEntry></Lexicon></LexicalResource>"
    )
    [score] = entydig.evaluate("swefn.xml", "first", threads=1)
    assert (score.accuracy.n, score.left_out) == (1, 1)


def test_a_list_repeats_an_option():
    given = {"examples": ["a", Path("b")], "from_": "c"}
    assert entydig._commands.flags(given) == ["--examples=a", "--examples=b", "--from=c"]


def test_evaluation_of_records():
    frame = pandas.DataFrame([{**GOLD[0], "lemma": "fil"}, *GOLD[1:]] * 1000)
    [score] = entydig.evaluate(frame, "first")
    assert (score.accuracy.n, score.accuracy.value) == (6000, pytest.approx(2 / 6))
    with pytest.raises(TypeError, match="dictionaries"):
        entydig.evaluate(["gold.jsonl"])
    with pytest.raises(entydig.Error, match="records:2: start 0 and end 99"):
        entydig.evaluate([GOLD[0], {**GOLD[0], "start": 0, "end": 99}])
    with pytest.raises(FileNotFoundError):
        entydig.evaluate("absent.jsonl")


def test_added_examples_change_the_answer():
    text = "Kvirpen blurfade filen glont."
    examples = [gold(f"Kvirpen blurfade [filen] glont {n}.", "fil..1") for n in range(8)]
    assert Tagger().tag(text)[2].sense != "fil..1"
    with pytest.warns(UserWarning, match="xyzzy..1"):
        mine = entydig.add(examples, [*GOLD, gold("En [fil].", "xyzzy..1")], name="mine")
    assert Tagger(mine).tag(text)[2].sense == "fil..1"


def test_a_failed_command_is_an_exception():
    with pytest.raises(entydig.Error, match="--absent.jsonl"):
        entydig.add("--absent.jsonl", name="mine")
    with pytest.raises(entydig.Error, match="--colour"):
        entydig.train("weights", write_gold(), colour="red")


def test_commands_import_nothing_from_the_working_folder():
    Path("entydig.py").write_text("raise SystemExit(3)")
    Path("signal.py").write_text("raise SystemExit(3)")
    assert entydig.add(GOLD, name="mine").name == "mine"


@pytest.mark.parametrize("method", ["pp", "rw"])
def test_trained_sense_vectors(full, method):
    with pytest.raises(entydig.Error, match=f"entydig train {method}"):
        full.sense_vectors(["fil..3"], method)
    entydig.train(method, model=full, dimensions=8)
    ids = full.senses()
    vectors = full.sense_vectors(ids, method)
    assert vectors.dtype == numpy.float32 and len(vectors) == len(ids)
    own = vectors[ids.index("fil..3")]
    nearest = full.nearest("fil..3", 3, method)
    assert len(nearest) == 3
    for id, cosine in nearest:
        other = vectors[ids.index(id)]
        lengths = numpy.linalg.norm(own) * numpy.linalg.norm(other)
        assert cosine == pytest.approx(own @ other / lengths, abs=1e-5)
    assert Tagger(method=method).tag(GOLD[0]["text"])[2].sense.startswith("fil..")
    with pytest.raises(KeyError):
        full.sense_vectors(["xyzzy..1"], method)


def test_word_experts_learn_from_records(full):
    entydig.train("svm", pandas.DataFrame(GOLD), cost=100)
    first, svm = entydig.evaluate(GOLD, ["first", "svm"])
    assert first.accuracy.value < svm.accuracy.value == 1
