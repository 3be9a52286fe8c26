import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor

import entydig
import pandas
import polars
import pyarrow
import pytest
from entydig import Tagger, Word
from support import GOLD, SENTENCES, cli, cli_conllu, cli_jsonl, texts


def as_json(token):
    def plain(value):
        if isinstance(value, tuple):
            return {k: plain(v) for k, v in value._asdict().items() if v is not None}
        return [plain(item) for item in value] if isinstance(value, list) else value

    return {name: value for name, value in plain(token).items() if name != "sentence"}


def rows(tagged):
    """What a table must hold."""
    return [
        (n, t.sentence, t.start, t.end, t.form, t.lemma, t.pos, *(t.senses or [(None, None)])[0])
        for n, tokens in enumerate(tagged)
        for t in tokens
    ]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"explain": True, "window": 3}, ["--explain", "--window=3"]),
        ({"threshold": 0.9}, ["--threshold=0.9"]),
        ({"method": "random", "seed": 7}, ["--method=random", "--seed=7"]),
    ],
)
def test_texts_get_what_the_command_gives(tagger, options, flags):
    sample = texts(20)
    expected = [record["tokens"] for record in cli_jsonl([{"text": t} for t in sample], *flags)]
    tagger = Tagger(tagger.model, **options)
    assert [list(map(as_json, tagger.tag(text))) for text in sample] == expected


def test_compounds_and_multiwords(full):
    tokens = Tagger().tag("Vi åt upp datormusen.")
    assert tokens[1].multiword == tokens[2].multiword == ("äta upp", 1)
    assert tokens[2].sense == "äta_upp..1"
    assert tokens[3].compound == [("dator", "dator..1"), ("mus", tokens[3].sense)]


def test_a_long_text_is_tagged_in_pieces_with_the_result_of_the_whole(tagger):
    text = "\n\n".join(texts(700)) + " utan slut" * 5000
    tokens = tagger.tag(text)
    assert list(map(as_json, tokens)) == cli_jsonl([{"text": text}])[0]["tokens"]
    assert tokens[-1].sentence == sum(t.form in ".!?" for t in tokens) - 1
    table = tagger.table(["Hej.", text]).to_polars()
    assert table.rows() == rows([tagger.tag("Hej."), tokens])


def test_offsets_count_code_points_in_any_text():
    rng, tagger = random.Random(3), Tagger()
    bits = ["fil", "Å", "e\u0301", "🚗", " ", "\r\n", "\0", ". ", "\u00ad", "\ufeff", "\u2028", "-"]
    sample = ["".join(rng.choices(bits, k=rng.choice([0, 5, 50, 20000]))) for _ in range(30)]
    for text, tokens in zip(sample, tagger.tag_many(sample), strict=True):
        assert all(text[token.start : token.end] == token.form for token in tokens)
        assert sum(token.form.count("🚗") for token in tokens) == text.count("🚗")


def test_analysed_tokens_get_what_conllu_gets(tagger):
    sentences = [[(t.form, t.lemma, t.pos) for t in tagger.tag(text)] for text in SENTENCES]
    sentences.append([("Filen", "fil", "NOUN"), ("i dag", None, "AB"), ("åt", "_", None)])
    found = [t.senses[0] if t.senses else None for s in sentences for t in tagger.tag_tokens(s)]
    assert any(found) and found == cli_conllu(sentences)
    assert list(tagger.tag_many(sentences)) == [tagger.tag_tokens(s) for s in sentences]


def test_given_senses_limit_the_choice():
    def ids(senses):
        tokens = Tagger().tag_tokens(["Hon", "sparade", Word("filen", senses=senses)])
        return [sense.id for sense in tokens[2].senses]

    assert ids(None)[0] == "fil..4" and ids([]) == ids(None)
    assert ids("fil..1") == ["fil..1"]
    assert sorted(ids(["fil..3", "fil..1"])) == ["fil..1", "fil..3"]


def test_tokens_are_placed_as_if_joined_by_their_spaces():
    tokens = Tagger().tag_tokens([Word("Åk", space_after=False), "!", "nu"])
    assert [(token.start, token.end) for token in tokens] == [(0, 2), (2, 3), (4, 6)]


def test_one_word_gets_what_a_target_in_json_lines_gets(tagger):
    records = [{**GOLD[0], "lemma": "fil", "pos": "NN"}, *GOLD]
    for r, expected in zip(records, cli_jsonl(records), strict=True):
        known = {name: r.get(name) for name in ["lemma", "pos"]}
        senses = tagger.disambiguate(r["text"], r["start"], r["end"], **known)
        assert senses and [sense._asdict() for sense in senses] == expected["senses"]


def test_results_do_not_depend_on_threads():
    sample, one = texts(3000), Tagger(threads=1)
    expected = [one.tag(text) for text in sample]
    assert list(Tagger(threads=3).tag_many(iter(sample))) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(one.tag, sample[:500])) == expected[:500]


def test_a_stream_is_read_as_far_as_needed():
    endless = Tagger().tag_many(itertools.cycle(SENTENCES))
    assert next(endless)[0].form == "Han"
    assert next(Tagger().tag_many(itertools.repeat(""))) == []


def test_a_table_in_each_library(monkeypatch):
    monkeypatch.setattr("entydig._tagger.TABLE_BATCH", 5000)
    tagger, sample = Tagger(threads=3), [*texts(400), "", ["Hon", "åt", "fil"], *texts(5)]
    table, expected = tagger.table(sample), rows(tagger.tag_many(sample))

    def without_nan(found):
        return [tuple(None if pandas.isna(value) else value for value in row) for row in found]

    assert len(table) == len(expected)
    assert without_nan(zip(*dict(table).values(), strict=True)) == expected
    assert without_nan(pandas.DataFrame(table).itertuples(index=False)) == expected
    assert without_nan(table.to_pandas().itertuples(index=False)) == expected
    assert table.to_polars().rows() == expected
    assert [tuple(row.values()) for row in pyarrow.table(table).to_pylist()] == expected


@pytest.mark.parametrize("sample", [[], [""], ["xyzzy"]])
def test_a_table_without_senses_keeps_its_columns(sample):
    table = Tagger().table(sample)
    shape = (len("".join(sample).split()), 9)
    assert table.to_pandas().shape == table.to_polars().shape == table.to_arrow().shape == shape
    assert repr(table).startswith("text")


def test_empty_cells_of_a_column_keep_their_place():
    tagger, cells = Tagger(), ["fil", None, "band"]
    columns = [
        [*cells[:1], math.nan, *cells[2:]],
        pandas.Series(cells),
        pandas.Series(cells, dtype="string"),
        polars.Series(cells),
    ]
    for column in columns:
        assert tagger.table(column)["text"].tolist() == [0, 2]
        assert list(map(len, tagger.tag_many(column))) == [1, 0, 1]


def test_tokens_go_into_a_data_frame():
    frame = pandas.DataFrame(Tagger().tag(SENTENCES[0]))
    assert frame["lemma"][1] == "spela" and list(frame) == list(entydig.Token._fields)


def test_text_stays_text_in_a_notebook():
    tagger, words = Tagger(), ["<script>", "$x$", ('"><b>', "fil", "nn")]
    for shown in [tagger.tag_tokens(words), tagger.table([words])]:
        html = shown._repr_html_()
        assert "&lt;script&gt;" in html and "&quot;&gt;&lt;b&gt;" in html and "fil.." in html
        assert "<script>" not in html and "$" not in html
    assert "<td" in tagger.model.lookup("fil")._repr_html_()
    assert len(tagger.table(texts(2000))._repr_html_()) < 20_000


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: Tagger(method="best"), entydig.Error, "choose among auto"),
        (lambda: Tagger(method="ppr"), entydig.Error, "entydig setup"),
        (lambda: Tagger("full"), entydig.Error, "entydig setup"),
        (lambda: Tagger("absent.model"), FileNotFoundError, "absent.model"),
        (lambda: Tagger(threshold=80), entydig.Error, "from 0 to 1"),
        (lambda: Tagger(threshold=math.nan), entydig.Error, "from 0 to 1"),
        (lambda: Tagger(threads=0), entydig.Error, "threads"),
        (lambda: Tagger().tag(SENTENCES), TypeError, "tag_many"),
        (lambda: Tagger().tag("\ud800"), UnicodeError, "surrogate"),
        (lambda: Tagger().tag_tokens("en fil"), TypeError, "list of tokens"),
        (lambda: Tagger().tag_tokens([1]), TypeError, "not int"),
        (lambda: Tagger().tag_tokens([("fil", 2)]), TypeError, "not int"),
        (lambda: Tagger().tag_many("en fil"), TypeError, "several texts"),
        (lambda: Tagger().table([b"fil"]), TypeError, "not bytes"),
        (lambda: Tagger().table(pandas.DataFrame({"text": ["fil"]})), TypeError, "a column"),
        (lambda: Tagger().disambiguate("fil", 1, 9), entydig.Error, "mark no word"),
    ],
)
def test_mistakes_are_exceptions_that_name_the_cause(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_a_document_gets_what_the_command_writes():
    tagger, text = Tagger(), " ".join(texts(3000))
    conllu = tagger.tag_document(text, "text")
    assert conllu == cli("tag", stdin=text)
    assert tagger.tag_document(conllu, "conllu", "key") == cli(
        "tag", "--format=conllu", "--to=key", stdin=conllu
    )
    with pytest.raises(entydig.Error, match="document:2: expected 10 columns"):
        tagger.tag_document("# text\n1 fil\n", "conllu")


def test_spaces_around_a_target_are_not_part_of_it():
    tagger, text = Tagger(), "Hon åt fil med flingor."
    assert tagger.disambiguate(text, 6, 11) == tagger.disambiguate(text, 7, 10) != []
