"""The examples in docs/python.md. Those of the other pages are in test_sparv and test_spark."""

import doctest
import json
from pathlib import Path

import entydig
from support import GOLD, ROOT, THESAURUS, blocks, write_saldo


def test_the_examples_run_in_order_and_print_what_is_shown():
    write_saldo(Path("saldo"))
    Path("saldo/vectors.txt").rename("vectors.txt")
    Path("thesaurus.tsv").write_text(THESAURUS, "utf-8")
    Path("gold.jsonl").write_text("".join(json.dumps(record) + "\n" for record in GOLD))
    examples = "\n".join(blocks("python.md", "pycon"))
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted == examples.count(">>> ") > 0 and not result.failed


def test_the_package_s_own_example():
    assert doctest.testmod(entydig)[:2] == (0, 2)


def test_the_page_names_all_that_is_public():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    classes = [entydig.Tagger, entydig.Model, entydig.Table]
    methods = [name for kind in classes for name in vars(kind) if name[0] != "_"]
    assert [name for name in entydig.__all__ + methods if name not in page] == []
