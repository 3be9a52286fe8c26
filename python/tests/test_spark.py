"""The recipe in docs/spark.md, on local Spark with several worker processes."""

import os
import subprocess
import sys
from pathlib import Path

import entydig
import polars
import pyspark
from support import blocks, texts

# Notes each process that opens the tagger.
SPY = """
import os, entydig._model as module
reopen = module._reopen
def noted(*arguments):
    open(os.path.join({folder!r}, str(os.getpid())), "w").close()
    return reopen(*arguments)
module._reopen = noted
"""


def test_the_recipe_gives_what_one_process_gives(full, sandbox):
    sample = [*texts(600), None, ""]
    corpus = polars.DataFrame({"id": [f"d{n}" for n in range(len(sample))], "text": sample})
    for folder in ["corpus.parquet", "workers", "spy", "conf"]:
        os.mkdir(folder)
    for number, part in enumerate(corpus.iter_slices(101)):
        part.write_parquet(f"corpus.parquet/{number}.parquet")
    Path("spy/sitecustomize.py").write_text(SPY.format(folder=str(sandbox / "workers")))
    Path("conf/spark-defaults.conf").write_text(
        "spark.master local[3]\n"
        "spark.ui.enabled false\n"
        "spark.driver.host 127.0.0.1\n"
        "spark.driver.bindAddress 127.0.0.1\n"
        "spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n"
        "spark.sql.execution.arrow.maxRecordsPerBatch 70\n"
    )
    [recipe], [command] = blocks("spark.md", "python"), blocks("spark.md", "sh")
    Path("tag_corpus.py").write_text(recipe, "utf-8")
    spark = Path(pyspark.__file__).parent
    environment = os.environ | {
        "PATH": f"{spark / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(sandbox / "spy"),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(spark),
        "SPARK_CONF_DIR": str(sandbox / "conf"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_DIRS": str(sandbox / "scratch"),
    }
    done = subprocess.run(["sh", "-ec", command], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-4000:]

    table = entydig.Tagger().table(sample).to_polars()
    expected = table.select(corpus["id"].gather(table["text"]), polars.exclude("text"))
    found = polars.read_parquet("tagged.parquet/*.parquet")
    assert "ost..1" in found["sense"]
    assert found.sort("id", "start").rows() == expected.sort("id", "start").rows()
    assert len(os.listdir("workers")) > 1
