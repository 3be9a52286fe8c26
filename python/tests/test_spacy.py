import subprocess
import sys

import entydig
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from support import SENTENCES, cli_conllu, texts


def pipeline(**config):
    nlp = spacy.blank("sv")
    nlp.add_pipe("entydig", config=config)
    return nlp


def senses(doc):
    return [token._.senses for token in doc]


def test_spacy_gets_what_the_command_and_python_get(tagger):
    sentences = [[(t.form, t.lemma, t.pos) for t in tagger.tag(text)] for text in SENTENCES]
    # Only a given lemma and tag lead to these senses.
    sentences.append([("Xyz", "fil", "NN"), ("sparade", "spara", "VB")])
    words, lemmas, tags = map(list, zip(*sum(sentences, []), strict=True))
    starts = [at == 0 for sentence in sentences for at in range(len(sentence))]
    nlp = pipeline()
    doc = nlp(Doc(nlp.vocab, words, lemmas=lemmas, tags=tags, sent_starts=starts))
    assert [found[0] if found else None for found in senses(doc)] == cli_conllu(sentences)
    assert senses(doc) == [token.senses for s in tagger.tag_many(sentences) for token in s]
    assert doc[-2]._.sense.startswith("fil..")


def test_white_space_and_other_sentences_are_no_context():
    nlp = pipeline()
    alone = nlp("Hon sparade filen.")[2]._.senses
    doc = nlp("Vi åt flingor med mjölk och yoghurt.  Hon sparade\n  filen.")
    assert alone[0].id == "fil..4" and doc[-2]._.senses == alone
    assert not doc.has_annotation("SENT_START")
    assert senses(nlp("")) == [] and senses(nlp(" \n")) == [[]]


def test_senses_are_saved_merged_and_sent_between_processes():
    nlp, sample = pipeline(), texts(12)
    docs = [nlp(text) for text in sample]
    expected = list(map(senses, docs))
    assert list(map(senses, nlp.pipe(sample, n_process=2, batch_size=5))) == expected
    saved = DocBin(docs=docs, store_user_data=True).to_bytes()
    restored = DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab)
    assert list(map(senses, restored)) == expected
    assert senses(Doc.from_docs(docs)) == sum(expected, [])
    assert senses(docs[0][1:].as_doc(copy_user_data=True)) == expected[0][1:]


def test_tagging_again_replaces_the_senses():
    doc = pipeline()("En fil.")
    assert doc[1]._.sense
    assert pipeline(options={"threshold": 1})(doc)[1]._.sense is None


def test_a_saved_pipeline_loads_without_importing_entydig():
    pipeline(method="first").to_disk("saved")
    program = "import spacy; print(spacy.load('saved')('Hon sparade filen')[2]._.sense)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "fil..1\n"


def test_a_missing_model_is_named():
    with pytest.raises(entydig.Error, match="no model full"):
        pipeline(model="full")
