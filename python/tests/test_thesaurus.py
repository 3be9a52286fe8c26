import csv
import gzip
import io
import multiprocessing
import pickle
from pathlib import Path

import entydig
import pandas
import polars
import pytest
from support import THESAURUS, cli


@pytest.fixture(autouse=True)
def thesaurus(full):
    Path("thesaurus.tsv").write_text(THESAURUS, "utf-8")


def table(text):
    return list(csv.DictReader(io.StringIO(text), dialect="excel-tab"))


@pytest.mark.parametrize("method", ["auto", "first", "classifier"])
def test_links_are_those_of_the_command(method):
    expected = cli("link", "thesaurus.tsv", "--method", method, "--explain")
    links = entydig.link("thesaurus.tsv", method, explain=True)
    for link, row in zip(links, table(expected), strict=True):
        assert (link.class_name, link.word) == (row["class"], row["word"])
        assert (link.sense or "", link.status) == (row["sense"], row["link_status"])
        assert link.probability == (float(row["probability"]) if row["probability"] else None)
        assert "|".join(link.because) == row["because"]
        if link.status == "automatic":
            assert "|".join(f"{id}:{p:.4f}" for id, p in link.candidates) == row["ranking"]
    links.save("linked.tsv")
    assert Path("linked.tsv").read_text("utf-8") == expected


def test_a_data_frame_is_linked_as_its_file_is():
    expected = entydig.link("thesaurus.tsv")
    assert [link.sense for link in expected if link.word == "fil"] == ["fil..3", "fil..1", "fil..4"]
    frame = pandas.read_table("thesaurus.tsv")
    for given in [
        frame,
        frame.to_dict("records"),
        polars.read_csv("thesaurus.tsv", separator="\t"),
    ]:
        assert entydig.link(given) == expected
    assert pandas.DataFrame(expected)["sense"][0] == "mjölk..1"
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_odd_cells_stay_whole_and_other_columns_are_kept():
    rows = [
        {"Klass": 'a\t"b"', "Ord": "fil", "candidates": ["fil..4"], "note": "x\ny"},
        {"Klass": "c", "Ord": "ost"},
    ]
    links = entydig.link(rows)
    assert [(link.word, link.sense) for link in links] == [("fil", "fil..4"), ("ost", "ost..1")]
    links.save("linked.csv")
    saved = pandas.read_csv("linked.csv").iloc[0]
    assert (saved["Klass"], saved["note"]) == ('a\t"b"', "x\ny")


def test_suggestions_are_those_of_the_command():
    words = ["grädde", "tång..1", "mus"]
    for given, arguments in [(words, words), (None, [])]:
        found = entydig.suggest("thesaurus.tsv", given, top=2)
        expected = table(cli("suggest", "thesaurus.tsv", "--top=2", *arguments))
        assert [(s.sense, s.rank, s.class_name, s.beside, s.probability) for s in found] == [
            (r["sense"], int(r["rank"]), r["class"], r["beside"], float(r["probability"]))
            for r in expected
        ]
    found.enlarge("enlarged.tsv", threshold=0.2)
    expected = cli("suggest", "thesaurus.tsv", "--top=2", "--threshold=0.2", "--enlarge")
    assert "proposed" in expected and Path("enlarged.tsv").read_text("utf-8") == expected
    links = entydig.link("thesaurus.tsv")
    assert entydig.suggest(links, "grädde")[0].class_name == "föda"
    assert entydig.suggest(links, []) == []


def test_linking_works_in_a_forked_process():
    expected = entydig.link("thesaurus.tsv")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(entydig.link, ["thesaurus.tsv"]).get(60) == expected


def test_mistakes_name_their_cause():
    with pytest.raises(entydig.Error, match="no column named word"):
        entydig.link([{"class": "föda", "term": "ost"}])
    with pytest.raises(entydig.Error, match="choose among"):
        entydig.link("thesaurus.tsv", "best")
    with pytest.raises(entydig.Error, match="entydig setup"):
        entydig.suggest("thesaurus.tsv", model="embedded")
    with pytest.raises(entydig.Error, match="go with classifier"):
        entydig.link("thesaurus.tsv", no_overlap=True)
    with pytest.raises(FileNotFoundError):
        entydig.link("thesaurus.tsv").save("absent/linked.tsv")


def test_a_saved_file_is_compressed_as_its_name_says():
    entydig.link("thesaurus.tsv", threads=1).save("linked.tsv.gz")
    saved = gzip.decompress(Path("linked.tsv.gz").read_bytes())
    assert saved.decode() == cli("link", "thesaurus.tsv")
