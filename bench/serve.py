"""The server's speed: tagging requests, and decisions in a thesaurus of Bring's size.

Needs wrk and the full model, and for the page's own timing `npm ci` in crates/entydig-server.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from common import DATA, ENTYDIG, ROOT, output, peer, table

BRING_ENTRIES, BRING_CLASSES = 127_000, 1_000
DECISIONS = 150
PAGE = ROOT / "crates" / "entydig-server"

WRK_SCRIPT = """
local requests, at = {}, 0
init = function(args)
  for line in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, nil, line)
  end
end
request = function() at = at % #requests + 1; return requests[at] end
done = function(summary, latency)
  local e = summary.errors
  print(string.format("RESULT %f %f %d", 1e6 * summary.requests / summary.duration,
    latency:percentile(99) / 1000, e.connect + e.read + e.write + e.status + e.timeout))
end
"""
WRK_PAUSE = "delay = function() return 1 end"


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.pid, self.address = process.pid, process.stdout.readline().strip()
        self.host = self.address.split("/")[2]

    def timed(self, path: str, body: object = None) -> tuple[float, bytes]:
        """The milliseconds that a request takes, and its answer."""
        connection, sent = HTTPConnection(self.host), json.dumps(body).encode()
        start = time.perf_counter()
        connection.request("POST" if body else "GET", f"/api/{path}", sent if body else None)
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            sys.exit(f"{path}: {answer.decode()}")
        return 1000 * (time.perf_counter() - start), answer

    def call(self, path: str, body: object = None) -> tuple[float, Any]:
        milliseconds, answer = self.timed(path, body)
        return milliseconds, json.loads(answer)

    def memory(self) -> str:
        return f"{int(output(['ps', '-o', 'rss=', '-p', self.pid])) / 1024:.0f} MiB"


@contextmanager
def serving(folder: Path, *arguments: str | Path) -> Iterator[Server]:
    command = [
        str(ENTYDIG),
        "serve",
        "--port",
        "0",
        "--decisions",
        str(folder / "decisions.sqlite"),
    ]
    with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def tagging(folder: Path) -> None:
    lines = (DATA / "wsd" / "dev.jsonl").read_text("utf-8").splitlines()
    records = [{"text": json.loads(line)["text"]} for line in lines]
    bodies, script = folder / "bodies.jsonl", folder / "post.lua"
    bodies.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    wrk, rows = peer("wrk"), []

    def load(server: Server, seconds: int, pause: str = "") -> tuple[str, str]:
        """The requests a second from 28 connections, and their 99th percentile."""
        script.write_text(WRK_SCRIPT + pause)
        options = ["-t1", "-c28", f"-d{seconds}", "-s", str(script), f"{server.address}api/tag"]
        report = output([str(wrk), *options, "--", bodies])
        rate, slow, errors = map(float, re.findall(r"RESULT (.*)", report)[0].split())
        if errors:
            sys.exit(report)
        return f"{rate:,.0f}", f"{slow:.1f} ms"

    for model in ["embedded", "full"] if wrk else []:
        with serving(folder, "--model", model) as server:
            load(server, 1)
            warm = server.memory()
            paced, most = load(server, 4, WRK_PAUSE), load(server, 3)[0]
            memory = f"{warm} → {server.memory()}"
            batch = min(server.timed("tag", records * 10)[0] for _ in range(3))
            rows.append([model, most, *paced, memory, f"{10_000 * len(records) / batch:,.0f}"])
    header = ["Model", "Most requests/s", "Paced requests/s", "Their 99th percentile"]
    table([*header, "Memory after 1 s → 8 s", "Sentences/s in a batch"], rows)


def large_thesaurus(path: Path) -> None:
    """The stand-in's classes, repeated under other names and grown to the size of Bring's."""
    header, *lines = (DATA / "thesaurus" / "stand-in.tsv").read_text("utf-8").splitlines()
    classes: dict[str, list[str]] = {}
    for line in lines:
        name, rest = line.split("\t", 1)
        classes.setdefault(name, []).append(rest)
    names, rows = list(classes), [header]
    for number in range(BRING_CLASSES):
        name, following = names[number % len(names)], names[(number + 1) % len(names)]
        size = round(len(classes[name]) * BRING_ENTRIES * len(names) / BRING_CLASSES / len(lines))
        rows += [f"{name} {number}\t{rest}" for rest in (classes[name] + classes[following])[:size]]
    path.write_text("\n".join(rows) + "\n", "utf-8")


def review(folder: Path) -> None:
    large_thesaurus(folder / "large.tsv")
    start = time.perf_counter()
    with serving(folder, folder / "large.tsv") as server:
        desk = server.call("review")[1]
        entries, ambiguous = desk["thesaurus"]["entries"], desk["progress"]["total"]
        rows = [[f"Open {entries:,} entries, {ambiguous:,} ambiguous", seconds_since(start)]]
        times = []
        for _ in range(DECISIONS):
            item = desk["current"]
            decision = {"item": item["item"], "version": item["version"], "verdict": "chosen"}
            decision["choices"] = [item["candidates"][0]["id"]]
            milliseconds, desk = server.call("review/decisions", decision)
            times.append(milliseconds)
        rows.append(["Store a decision, re-rank its class and answer", spread(times)])
        if (PAGE / "node_modules").exists():
            script = PAGE / "browser" / "latency.js"
            times = json.loads(output(["node", script, server.address, DECISIONS]))
            rows.append(["From the key to the next entry, painted in Chromium", spread(times)])
        count, start = (
            server.call("review/threshold?threshold=0.95")[1]["count"],
            time.perf_counter(),
        )
        server.call("review/threshold", {"threshold": 0.95, "count": count})
        rows.append([f"Accept {count:,} at once", seconds_since(start)])
        rows.append(["Export", f"{server.timed('review/export')[0] / 1000:.1f} s"])
        table(["Step", "Cost"], [*rows, ["Memory", server.memory()]])


def spread(times: list[float]) -> str:
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"median {median:.0f} ms, 95% within {slow:.0f}, worst {max(times):.0f}"


def seconds_since(start: float) -> str:
    return f"{time.perf_counter() - start:.1f} s"


if __name__ == "__main__":
    # Beside the code, since a temporary folder may be in memory, where syncing costs nothing.
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as scratch:
        tagging(Path(scratch))
        review(Path(scratch))
