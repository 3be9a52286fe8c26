"""Pickles, Ctrl-C, the GIL, and the command."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import entydig
import pytest
from entydig import Tagger
from support import GOLD, SENTENCES, cli, texts

SCRIPT = Path(sys.executable).with_name("entydig")


def test_a_pickle_is_small_and_keeps_the_settings(tagger):
    tagger = Tagger(tagger.model, threshold=0.5, window=2, explain=True)
    data, text = pickle.dumps(tagger), " ".join(SENTENCES)
    assert len(data) < 500
    assert pickle.loads(data).tag(text) == tagger.tag(text) != Tagger().tag(text)


@pytest.mark.parametrize("start", ["spawn", "fork"])
def test_a_tagger_and_its_results_cross_processes(start):
    tagger = Tagger()
    tagger.table(texts(1000))
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map(tagger.tag, SENTENCES) == list(tagger.tag_many(SENTENCES))
        assert len(pool.apply(tagger.table, [SENTENCES])) == len(tagger.table(SENTENCES))
        with pytest.raises(entydig.Error, match="no method"):
            pool.apply(Tagger, [None, "best"])


def test_a_pickle_never_falls_back_to_another_model(full, monkeypatch):
    data = pickle.dumps(Tagger())
    entydig.setup(from_="saldo", no_vectors=True)
    with pytest.raises(entydig.Error, match="not the one that was pickled"):
        pickle.loads(data)
    monkeypatch.setenv("ENTYDIG_HOME", "elsewhere")
    with pytest.raises(entydig.Error, match="there is no model full"):
        pickle.loads(data)


def test_a_pickle_notices_added_examples():
    data = pickle.dumps(entydig.add(GOLD[:1], name="mine"))
    entydig.add(GOLD[1:], name="mine")
    with pytest.raises(entydig.Error, match="not the one that was pickled"):
        pickle.loads(data)


def test_a_model_given_by_path_is_found_from_another_folder(full, monkeypatch):
    shutil.move("home/full.model", "moved.model")
    data = pickle.dumps(Tagger(Path("moved.model")))
    monkeypatch.chdir("saldo")
    assert pickle.loads(data).tag("ost")[0].sense == "ost..1"


# Each would take minutes, in one call.
SLOW = "entydig.Tagger(explain=True, window=25)"
LONG_CALLS = [
    f"{SLOW}.tag(text * 3000)",
    f"{SLOW}.table([text * 3000])",
    f"list({SLOW}.tag_many([text] * 3000))",
    f"{SLOW}.tag_document(text * 3000, 'text')",
    "entydig.evaluate([record] * 30_000, explain=True, window=25)",
    "entydig.add('pipe.jsonl', name='mine')",
]


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_stops_a_long_call(call):
    os.mkfifo("pipe.jsonl")
    program = f"""
import entydig, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
text = "Han " + "spelar band i fil " * 40 + "nu. "
record = dict(text=text, start=11, end=15, sense="band..3")
text *= 10
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(entydig.Tagger().tag("stoppad")[0].form)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=40)
    assert done.stdout == b"stoppad\n", done.stderr
    assert not os.path.exists("home/mine.model")


def test_other_threads_run_while_a_text_is_tagged():
    tagger, text = Tagger(threads=1), " ".join(texts(20_000))
    columns, ticks = entydig._native.Columns(tagger._native), 0
    worker = threading.Thread(target=columns.add, args=[[text]])
    worker.start()
    while worker.is_alive():
        ticks += 1
        time.sleep(0.0005)
    # With the GIL held, this thread would wake once or twice.
    assert ticks > 10


def test_importing_and_tagging_load_no_large_package():
    program = "import entydig, sys; entydig.Tagger().tag('fil'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "entydig" in loaded and not {"numpy", "pandas", "spacy", "subprocess"} & set(loaded)


@pytest.mark.parametrize("command", [[SCRIPT], [sys.executable, "-m", "entydig"]])
def test_the_command_comes_with_the_package(command):
    def run(*arguments):
        return subprocess.run([*command, *arguments], capture_output=True, encoding="utf-8")

    assert run("tag", "--text", SENTENCES[3]).stdout == cli("tag", "--text", SENTENCES[3])
    assert run("--version").stdout == f"entydig {entydig.__version__}\n"
    assert run("tag", "absent.txt").returncode == 1
    assert run("nonsense").returncode == 2


def test_ctrl_c_stops_the_command():
    with subprocess.Popen(
        [SCRIPT, "tag", "--format", "lines"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write(b"En fil.\n")
        child.stdin.flush()
        assert child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(20) == -signal.SIGINT
